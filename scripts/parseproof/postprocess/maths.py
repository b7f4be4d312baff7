"""Convert the delimiters of formulas in Markdown, and distinguish `$` as a maths delimiter from `$` as currency."""

import re

from parseproof.document.markup.patterns import CODE_PATTERN, ESCAPED_DELIMITER_PATTERN, MATHS_PATTERN
from parseproof.postprocess.conventions import MathsStyle

_CODE_MATHS_OR_ESCAPE = re.compile(f"{CODE_PATTERN}|{MATHS_PATTERN}|{ESCAPED_DELIMITER_PATTERN}")
_DELIMITED_MATHS = re.compile(MATHS_PATTERN)
_OPENING_DELIMITER = re.compile(r"\$|(?<!\\)\\[(\[]")
# A command, a subscript or a superscript.
_LATEX_SYNTAX = re.compile(r"\\[a-zA-Z]|[_^]\{|\w\^\w")
# By `MathsStyle`. The third style, "verbatim", leaves the delimiters as the model wrote them.
_INLINE_TEMPLATES = {"dollars": "${}$", "brackets": r"\({}\)"}
_DISPLAY_TEMPLATES = {"dollars": "$${}$$", "brackets": r"\[{}\]"}

# Maths that `MATHS_PATTERN` rejects for a space inside the dollar signs or a digit after them: `$ \pm $` and `$\pm$2`.
_LOOSE_MATHS_PATTERN = r"(?P<loose>\$(?:[^$\\\n]++|\\[^(\[\n])++\$)"
_TOKEN_START_PATTERN = r"(?=[`~$\\*_]|(?<![^\n])[ \t])"  # a lookahead for a token's start, for speed
# What `normalize_dollar_maths` examines: code, maths, an escape, a lone `$`, the `*` of `2*3`, or a `__dunder__` name.
_NORMALIZATION_TOKEN = re.compile(
    rf"{_TOKEN_START_PATTERN}(?:{CODE_PATTERN}|{MATHS_PATTERN}|{_LOOSE_MATHS_PATTERN}|{ESCAPED_DELIMITER_PATTERN}"
    r"|\$|(?<=\d)\*(?=\d)|\b__[a-z]++__\b)"
)
# A formula with spaces inside its dollar signs that starts with a one-letter variable, such as `$ x + y $`.
_SPACED_VARIABLE_FORMULA = re.compile(r"\$ ++[a-zA-Z](?![a-zA-Z]).*(?<= )\$")
_MULTIPLICATION = re.compile(r"\*(?<=\d\*)\d")
_MATHS_OPERATOR = re.compile(r"\\[a-zA-Z]|[_^={]")
# Three consecutive letters indicate a word, and so prose instead of variables.
_THREE_LETTERS = re.compile(r"[^\W\d_]{3}")
# A citation whose brackets are escaped, such as `\[12\]` or `\[Smith, 2020\]`. It looks like display maths.
_BRACKETED_CITATION = re.compile(r"\\\[(?:[\d\s,;–-]++|[^\W\d_]{3}[\w .,]*+)\\\]")
_PRICE_RATINGS = re.compile(r"\$\$[,.]?(?: [a-zA-Z]{2,}+[,.]?)++ \$\$")  # as in "a restaurant rated $$ or $$$"
_NUMBER = re.compile(r"[0-9]++(?:\.[0-9]++)?")


def restyle_maths(text: str, style: MathsStyle) -> str:
    """Convert the delimiters of all maths outside code to `style`. The formulas are not changed."""
    if style == "verbatim" or not _OPENING_DELIMITER.search(text):
        return text
    return _CODE_MATHS_OR_ESCAPE.sub(lambda span: restyle_span(span[0], style) if span["maths"] else span[0], text)


def restyle_span(maths: str, style: MathsStyle) -> str:
    """Convert the delimiters of one formula to `style`. Nested delimiters are reduced to one pair."""
    if style == "verbatim":
        return maths
    is_display, formula = _strip_delimiters(maths)
    if _DELIMITED_MATHS.fullmatch(formula.strip()):
        is_inner_display, formula = _strip_delimiters(formula.strip())
        is_display |= is_inner_display
    if not formula.strip():
        return maths
    if is_display:
        return _DISPLAY_TEMPLATES[style].format(formula)
    if style == "dollars" and not formula.rstrip().endswith("\\"):
        formula = formula.strip()  # Markdown renderers treat "$ x $" as two literal dollar signs
    return _INLINE_TEMPLATES[style].format(formula)


def delimit_formula(body: str, style: MathsStyle) -> str:
    """Delimit the `body` of a Formula block as display maths if it is bare LaTeX. Plain Unicode remains text."""
    if (
        style == "verbatim"
        or _OPENING_DELIMITER.search(body)
        or "\\begin{tabular}" in body
        or not _LATEX_SYNTAX.search(body)
    ):
        return body
    return _DISPLAY_TEMPLATES[style].format(body)


def _strip_delimiters(maths: str) -> tuple[bool, str]:
    """Return whether `maths` is display maths, and the formula between its delimiters."""
    is_display = maths.startswith(("$$", "\\["))
    delimiter_length = 2 if is_display or maths[0] == "\\" else 1
    return is_display, maths[delimiter_length:-delimiter_length]


def normalize_dollar_maths(text: str) -> str:
    """Delimit the maths in a model's Markdown with dollar signs, and escape currency that could be parsed as maths.

    A `*` between two digits and a name such as `__init__` are escaped too, since a model means neither as emphasis.
    """
    if not ("$" in text or "\\" in text or "__" in text or _MULTIPLICATION.search(text)):
        return text
    segments: list[str] = []
    currency_indices: list[int] = []
    has_dollar_pair, position = False, 0
    while span := _NORMALIZATION_TOKEN.search(text, position):
        segments.append(text[position : span.start()])
        segment, position = span[0], span.end()
        if (span["maths"] or span["loose"]) and _is_maths(span):
            segment, has_dollar_pair = restyle_span(segment, "dollars"), True
            if segment.endswith("$") and not segment.endswith("$$") and (number := _NUMBER.match(text, position)):
                # A dollar sign before a digit does not close a formula, so the number is moved inside it.
                segment, position = f"{segment[:-1]} {number[0]}$", number.end()
        elif segment.startswith("$"):
            has_dollar_pair |= bool(span["maths"])
            segment = "$$" if segment.startswith("$$") else "$"
            position = span.start() + len(segment)
            currency_indices.append(len(segments))
        segments.append(segment.replace("*", "\\*").replace("_", "\\_") if segment[0] in "*_" else segment)
    # Currency signs need escaping only if a renderer could pair them with other dollar signs.
    for index in currency_indices if has_dollar_pair else ():
        segments[index] = "\\$" * len(segments[index])
    return "".join(segments) + text[position:]


def _is_maths(span: re.Match[str]) -> bool:
    """Return whether `span`, which has maths delimiters, is really a formula.

    Counterexamples are the prices in `US$30 or NZ$ 49` and `2$/day or 9$/week`, and the citation `\\[12\\]`. A
    display formula that is the whole text is always accepted.
    """
    source, text = span[0], span.string  # the delimited span, and the whole text that contains it
    if span["loose"]:
        return bool(
            _LATEX_SYNTAX.search(source)
            or (_SPACED_VARIABLE_FORMULA.fullmatch(source) and not _THREE_LETTERS.search(source))
        )
    if source.startswith("\\["):
        return not _BRACKETED_CITATION.fullmatch(source) or source == text
    if source.startswith("$$"):
        return not _PRICE_RATINGS.fullmatch(source) or source == text
    if not source.startswith("$") or _MATHS_OPERATOR.search(source):
        return True
    follows_word = text[span.start() - 1 : span.start()].isalnum() and text[span.start() - 1].isascii()
    return not (follows_word or (not source[1].isalpha() and _THREE_LETTERS.search(source)))
