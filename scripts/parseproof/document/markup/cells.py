"""Convert the LaTeX and Markdown styles in a table cell to HTML.

The public mappings contain only the markup that the Nemotron Parse model is trained to write, for use by its parser.
`read_cell` uses the `_LENIENT_*` mappings, which add the variants that other models write.
"""

import re
from collections import Counter
from html import escape

from parseproof.document.markup.patterns import MATHS_PATTERN

# The LaTeX source for each character that is special in a cell.
LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_*{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "\n": r"\linebreak{}",
}
# The HTML for each literal: a token that stands for fixed text, as opposed to a style marker.
HTML_BY_LITERAL = {
    **{source: escape(character) for character, source in LATEX_ESCAPES.items()},
    **dict.fromkeys([r"\linebreak{}", "<br>", "\n"], "<br>"),
    r"\mbox{}": "",
}
HTML_TAG_BY_LATEX_COMMAND = {
    "textbf": "b",
    "textstrong": "b",
    "textit": "i",
    "textem": "i",
    "underline": "u",
    "sout": "s",
    "textsuperscript": "sup",
    "textsubscript": "sub",
    "hl": "mark",
    "colorbox": "mark",
}
# Maps the opening marker of a style to its HTML tag and closing marker.
STYLE_BY_OPENING_MARKER = {
    "**": ("b", "**"),
    "_": ("i", "_"),
    "~~": ("s", "~~"),
    **{f"<{tag}>": (tag, f"</{tag}>") for tag in ("b", "i", "u", "s", "sup", "sub", "mark")},
    **{f"\\{command}{{": (tag, "}") for command, tag in HTML_TAG_BY_LATEX_COMMAND.items()},
}

_LENIENT_HTML_BY_LITERAL = {
    **HTML_BY_LITERAL,
    **{source.removesuffix("{}"): html for source, html in HTML_BY_LITERAL.items() if source.endswith("{}")},
    **dict.fromkeys([r"\newline", r"\newline{}", "\\\\", "<br/>", "<br />"], "<br>"),
    "\\|": "|",
    "\r": "",
    r"\end{tabular}": "",
}
_LENIENT_STYLE_BY_OPENING_MARKER = {
    **STYLE_BY_OPENING_MARKER,
    "<strong>": ("b", "</strong>"),
    "<em>": ("i", "</em>"),
    "\\emph{": ("i", "}"),
    # These have no HTML tag: only their argument is kept.
    **{f"\\{command}{{": ("", "}") for command in ("thead", "mbox", "text", "makecell", "shortstack")},
}

SPECIAL_CHARACTER = re.compile(r"[\\&%$#_*{}~^<>\n\r]")
# The `{red}` of `\colorbox{red}{text}`. It is removed, so that the command has one argument like the others.
COLORBOX_COLOR = re.compile(r"(?<=\\colorbox)\{[^{}]*+\}(?=\{)")
# A LaTeX command with any opening brace, a LaTeX escape, a Markdown bold or strikethrough marker, or an HTML tag.
MARKUP_TOKEN = r"\\end\{tabular\}|\\[a-zA-Z]++(?:\{\}?)?|\\.|\*\*|~~|</?[a-z]{1,6}(?: ?/)?>"
# Named groups: `maths`; an HTML `entity`; `plain` underscores, as in snake_case; `emphasis`, as in *this*; and
# `layout`, the start of a nested `tabular`, `\multirow` or `\multicolumn`, which is dropped.
_LENIENT_TOKEN = re.compile(
    rf"{MATHS_PATTERN}|(?P<entity>&#?\w{{2,8}};)|(?P<plain>(?<=[^\W_])_++(?=[^\W_])|__++)"
    r"|(?<![\w*])\*(?P<emphasis>[^\W_][\w .,'-]*+)(?<! )\*(?![\w*])"
    r"|(?P<layout>\\begin\{tabular\}(?:\[\w\])?\{(?:[^{}]|\{\})*+\}|\\multi(?:row|column)(?:\{[^{}]*+\}){2}(?=\{))"
    rf"|{MARKUP_TOKEN}|{SPECIAL_CHARACTER.pattern}"
)


# Text whose only special characters are escaped with a backslash.
_TEXT_WITH_ESCAPES = re.compile(r"(?:[^\\&%$#_*{}~^<>\n\r]++|\\[%$#_*{}])*+")


def unescape_plain_cell(cell: str) -> str | None:
    """Unescape a cell such as `5\\%` without tokenizing it. Return None if `cell` has any other markup."""
    return cell.replace("\\", "") if _TEXT_WITH_ESCAPES.fullmatch(cell) else None


class StylePairer:
    """Match the opening and closing style markers of one cell, and collect its HTML in `parts`.

    `literals` maps a token to its HTML. `styles` maps an opening marker to its HTML tag and closing marker; with an
    empty tag, the markers are dropped. An unclosed marker remains text, unless it is a LaTeX command in `styles`.
    """

    def __init__(self, literals: dict[str, str], styles: dict[str, tuple[str, str]]) -> None:
        self.literals, self.styles = literals, styles
        self.parts: list[str] = []
        self.open_styles: list[tuple[str | None, str, int]] = []  # tag, closing marker, index in `parts`
        self.pending_closings: Counter[str] = Counter()  # how many open styles each closing marker would close
        self.is_well_formed = True  # False after an unknown token, or after overlapping styles

    def add(self, token: str) -> None:
        """Process the next markup `token` of the cell."""
        if token in self.literals:
            self.parts.append(self.literals[token])
        elif self.pending_closings.get(token):
            self._close_style(token)
        elif token in self.styles:
            self._open_style(*self.styles[token], fallback_text="" if token[0] == "\\" else token)
        elif token.endswith("{}") and token[:-1] in self.styles:
            pass  # an empty command, such as `\textbf{}`
        else:
            self.is_well_formed = False
            if token.endswith("{"):
                self._open_style(tag=None, closing="}", fallback_text=token)
            else:
                self.parts.append(escape(token, quote=False))

    def _open_style(self, tag: str | None, closing: str, fallback_text: str) -> None:
        """Append `fallback_text`, which `_close_style` replaces with `tag`. `tag` is None for an unknown command."""
        self.open_styles.append((tag, closing, len(self.parts)))
        self.pending_closings[closing] += 1
        self.parts.append(escape(fallback_text, quote=False))

    def _close_style(self, marker: str) -> None:
        while True:
            tag, closing, part_index = self.open_styles.pop()
            self.pending_closings[closing] -= 1
            if closing == marker:
                break
            self.is_well_formed = False
        if tag is None:  # an unknown command keeps its braces
            self.parts.append(marker)
        elif tag:
            self.parts[part_index] = f"<{tag}>"
            self.parts.append(f"</{tag}>")


def read_cell(cell: str) -> str:
    """Convert `cell` to inline HTML (`Markup.HTML`). Unrecognized markup is preserved as text."""
    if not SPECIAL_CHARACTER.search(cell):
        return cell
    cell, pairer, position = (
        COLORBOX_COLOR.sub("", cell),
        StylePairer(_LENIENT_HTML_BY_LITERAL, _LENIENT_STYLE_BY_OPENING_MARKER),
        0,
    )
    for token in _LENIENT_TOKEN.finditer(cell):
        pairer.parts.append(cell[position : token.start()])
        position = token.end()
        if token["maths"]:
            pairer.parts.append(f"<math>{escape(' '.join(token[0].split()), quote=False)}</math>")
        elif token["entity"] or token["plain"]:
            pairer.parts.append(token[0])
        elif token["emphasis"]:
            pairer.parts.append(f"<i>{token['emphasis']}</i>")
        elif not token["layout"]:
            pairer.add(token[0])
    return "".join(pairer.parts) + cell[position:]
