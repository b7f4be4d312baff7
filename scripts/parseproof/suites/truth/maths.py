"""Extract formulas with any of the common delimiters, and normalize their TeX."""

import re
from html.entities import html5

# A formula's placeholder is its index between two private-use characters, which Markdown and HTML do not alter.
FORMULA_PLACEHOLDER = re.compile("\ue000([0-9]{1,9})\ue001")

# Fails at a blank line or the end of a cell, which limits a stray delimiter's effect to one paragraph or cell.
_NOT_BLOCK_END = r"(?!\n[ \t]*\n|</t[dh]>)"
# In order: a code block; a code span; `$$...$$`; `$...$`; `\[...\]`; `\(...\)`; an equation environment; and any
# escaped character. Code and escapes are matched only so that they are skipped.
_CODE_OR_FORMULA = re.compile(
    r"^[ ]*(?P<fence>`{3,}|~{3,})[^`\n]*$.*?(?:^[ ]*(?P=fence)|\Z)"
    rf"|(?<!`)(?P<ticks>`+)(?!`)(?:{_NOT_BLOCK_END}.){{1,2000}}?(?P=ticks)"
    rf"|\$\$(?P<display>(?:{_NOT_BLOCK_END}(?!\$\$)(?:\\.|[^\\]))*+)\$\$"
    rf"|\$(?P<dollars>(?:{_NOT_BLOCK_END}(?:\\.|[^\\$]))++)\$(?!\d)"
    rf"|\\\[(?P<brackets>(?:{_NOT_BLOCK_END}(?:\\[^\[\]]|[^\\]))*+)\\\]"
    rf"|\\\((?P<parentheses>(?:{_NOT_BLOCK_END}(?:\\[^()]|[^\\]))*+)\\\)"
    r"|\\begin\{(?P<kind>(?:equation|align|gather|multline)\*?)\}"
    rf"(?P<environment>(?:{_NOT_BLOCK_END}(?!\\(?:begin|end)\{{(?P=kind)\}}).)*+)\\end\{{(?P=kind)\}}"
    r"|\\.",
    re.DOTALL | re.MULTILINE,
)
_MATHS_SYNTAX = re.compile(r"\\[A-Za-z]|[=^]|(?<!\\)_")  # a TeX command, `=`, `^` or an unescaped `_`
_TEX_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S", re.DOTALL)
# These affect only size and spacing.
_IGNORED_TOKENS = {r"\left", r"\right", r"\displaystyle", r"\textstyle", r"\quad", r"\qquad", "~", "\\"}
_IGNORED_TOKENS |= {f"\\{mark}" for mark in ",;:! \n"}
# Most HTML entity names equal the TeX command for the same symbol.
_TOKEN_SYNONYMS = {f"\\{name[:-1]}": symbol for name, symbol in html5.items() if name.endswith(";")} | {
    r"\dfrac": r"\frac",
    r"\tfrac": r"\frac",
    r"\neq": "≠",
    r"\to": "→",
    r"\infty": "∞",
    r"\cdot": "·",
    r"\%": "%",
    "−": "-",
    r"\|": "|",  # inside a Markdown table, `|` must be escaped
}

Formula = tuple[str, ...]  # normalized TeX tokens


def extract_formulas(markdown: str) -> tuple[str, list[str]]:
    """Return `markdown` with a placeholder for each formula, and the formulas' TeX."""
    text = markdown.replace("\ue000", "")
    parts: list[str] = []
    formulas: list[str] = []
    copied_offset = search_offset = 0
    while match := _CODE_OR_FORMULA.search(text, search_offset):
        search_offset = match.end()
        if match.lastgroup in (None, "fence", "ticks"):
            continue
        if _is_formula(match):
            parts += [text[copied_offset : match.start()], f"\ue000{len(formulas)}\ue001"]
            formulas.append(match[match.lastgroup].strip())
            copied_offset = search_offset
        elif match.lastgroup == "dollars":
            search_offset -= 1  # the second dollar sign may open a formula
    return "".join([*parts, text[copied_offset:]]), formulas


def normalize_formula(tex: str) -> Formula:
    """Tokenize `tex`, replacing commands with symbols, and dropping spacing and braces around a single token."""
    tokens: list[str] = []
    for token in _TEX_TOKEN.findall(tex.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")):
        # Unwrap `{x}` to `x`: delete the `{` that precedes the last token, and omit this `}`.
        if token == "}" and tokens[-2:-1] == ["{"]:
            del tokens[-2]
        elif token not in _IGNORED_TOKENS:
            tokens.append(_TOKEN_SYNONYMS.get(token, token))
    return tuple(tokens)


def _is_formula(match: re.Match[str]) -> bool:
    """Distinguish a formula from currency amounts, and from `\\[` used as an escaped bracket."""
    tex = match[match.lastgroup or 0]
    if match.lastgroup == "brackets":
        previous_character, next_character = (
            match.string[max(match.start() - 1, 0) : match.start()],
            match.string[match.end() : match.end() + 1],
        )
        # A match without maths syntax must fill whole lines. At an end of the text, the character is "", which passes.
        return bool(_MATHS_SYNTAX.search(tex)) or (previous_character in "\n" and next_character in "\n")
    if match.lastgroup != "dollars":
        return True
    if not tex.strip() or (re.search(r"(?<!\\)\|", tex) and _is_in_pipe_table(match)):
        return False
    # `$x$` is a formula and `$5 or $` is not. `$ x $` is one if it has maths syntax or no three adjacent letters.
    is_padded = tex[0].isspace(), tex[-1].isspace()
    return not any(is_padded) or (
        all(is_padded) and bool(_MATHS_SYNTAX.search(tex) or not re.search(r"[^\W\d]{3}", tex))
    )


def _is_in_pipe_table(match: re.Match[str]) -> bool:
    line_start = match.string.rfind("\n", 0, match.start()) + 1
    return match.string[line_start : line_start + 4].lstrip().startswith("|")  # up to three spaces of indentation
