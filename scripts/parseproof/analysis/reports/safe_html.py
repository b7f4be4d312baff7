"""Renders model output as sanitized HTML that cannot run scripts or load URLs. Formulas become MathML."""

import re
from html import escape, unescape

import nh3
import pyromark
from math_core import LatexError, LatexToMathML

from parseproof.formats.response_text import strip_outer_fence

MAX_CHARACTERS = 100_000  # displayed per text
MAX_NESTABLE_TAGS = 5000  # the HTML parser is quadratic in depth, and a model that repeats itself can nest deeply
MAX_FORMULA_CHARACTERS = 2000  # the typesetter's recursion depth grows with a formula's nesting

_ALLOWED_TAGS = (
    "p div span br hr h1 h2 h3 h4 h5 h6 blockquote pre code ul ol li dl dt dd b strong i em u s del ins mark sub sup "
    "table caption thead tbody tfoot tr th td"
)
_ALLOWED_MATHML_TAGS = (
    "math mi mo mn mtext mspace mrow mfrac msqrt mroot msub msup msubsup munder mover munderover mmultiscripts "
    "mprescripts mtable mtr mtd mpadded mphantom mstyle"
)
_ALLOWED_MATHML_ATTRIBUTES = (
    "display displaystyle scriptlevel mathvariant stretchy symmetric form lspace rspace minsize maxsize movablelimits "
    "accent accentunder linethickness width"
)
_sanitizer = nh3.Cleaner(
    tags={*_ALLOWED_TAGS.split(), *_ALLOWED_MATHML_TAGS.split()},
    attributes={"*": set(), "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}, "ol": {"start"}}
    | {tag: set(_ALLOWED_MATHML_ATTRIBUTES.split()) for tag in _ALLOWED_MATHML_TAGS.split()},
    allowed_classes={"span": {"math"}},
)
_typesetter = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
_MARKDOWN_OPTIONS = (
    pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH | pyromark.Options.ENABLE_MATH
)
# Matches any opening tag except those that HTML closes implicitly.
_NESTABLE_TAG = re.compile(r"<(?!(?:t[dhr]|p|li|br)[\s/>])[a-z]", re.IGNORECASE)
# An HTML parser reopens each unclosed formatting tag in every later paragraph, but at most three identical ones. Moving
# the attributes to a `<wbr>` tag, which the sanitizer drops, makes the tags identical, so the output size stays linear.
_FORMATTING_TAG = re.compile(r"<(a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/])", re.IGNORECASE)

# Matches `\(...\)` or `\[...\]` with no other such delimiter, closing tag or code fence inside.
_BRACKETED_MATH = re.compile(r"\\(?<!\\\\)[(\[](?:\\\\|(?!\\[()\[\]]|</|```).)*+\\[)\]]", re.DOTALL)
_FORMULA_PLACEHOLDER = re.compile("\ufdd0([0-9]+)\ufdd1")  # a formula's index between two Unicode noncharacters
# Matches, in HTML: a code element; a dollar formula that the Markdown parser marked; a dollar formula inside raw HTML,
# which must contain `\`, `^` or `_` to tell it from prices; or a placeholder.
_MATH_OR_CODE = re.compile(
    r"(?P<code><code\b(?:(?!</?code\b).)*+</code>)"
    r'|<span class="math math-(?P<style>inline|display)">(?P<dollars>[^<]*)</span>'
    r"|\$(?=[^\s$][^$<\n]*[\\^_])(?P<in_html>[^$<\n]+)(?<!\s)\$"
    f"|{_FORMULA_PLACEHOLDER.pattern}",
    re.DOTALL,
)
# A formula that defines a macro is not typeset, because its expansion can be unbounded.
_MACRO_DEFINITION = re.compile(r"\\(?:[a-z]*command|[egx]?def|(?:future)?let)(?![a-zA-Z])")
# Matches an equation number, `\tag{label}`. The starred form omits the parentheses around the label.
_EQUATION_TAG = re.compile(r"\\tag(?P<star>\*?)\s*\{(?P<label>(?:[^{}]|\{[^{}]*\})*)\}")
_NUMBERED_ENVIRONMENT = re.compile(r"\\begin\{(?:align|equation|gather|multline)\*?\}")
# The groups are a Markdown table's header row, delimiter row and body.
_PIPE_TABLE = re.compile(r"^((?=.*\|).*+)\n((?=.*\|)[ \t|:]*+-[ \t|:-]*+)$((?:\n[ \t]*+.++)*)", re.MULTILINE)
_TABLE_START = re.compile(r"<table\b|\\begin\{tabular", re.IGNORECASE)
_FORMULA_START = re.compile(r'<span class="math |<math\b')
_CODE_BLOCK = re.compile(r"(^ {0,3}```.*?(?:^ {0,3}```|\Z))", re.MULTILINE | re.DOTALL)
_UNESCAPED_PIPE = re.compile(r"(?<!\\)\|")


def truncate_text(text: str) -> str:
    omitted_count = len(text) - MAX_CHARACTERS
    return (
        text if omitted_count <= 0 else f"{text[:MAX_CHARACTERS]}\n\n[{omitted_count:,} more characters are not shown]"
    )


def render_html(html: str) -> str:
    return _typeset_and_sanitize(*_extract_formulas(html))


def render_markdown(markdown: str) -> str:
    masked_markdown, formulas = _extract_formulas(strip_outer_fence(markdown.strip()).replace("\r\n", "\n"))
    parts = _CODE_BLOCK.split(masked_markdown)
    # The even-indexed parts are outside code blocks.
    parts[::2] = [_PIPE_TABLE.sub(_pad_table_header, part) if "|" in part else part for part in parts[::2]]
    return _typeset_and_sanitize(pyromark.html("".join(parts), options=_MARKDOWN_OPTIONS), formulas)


def count_tables_and_formulas(markdown: str) -> tuple[int, int]:
    """Return the numbers of tables and formulas in `markdown`, whichever syntax they use."""
    masked_markdown, formulas = _extract_formulas(strip_outer_fence(markdown.strip()))
    html = pyromark.html(masked_markdown, options=_MARKDOWN_OPTIONS)
    return len(_TABLE_START.findall(html)), len(formulas) + len(_FORMULA_START.findall(html))


def render_formula(tex: str) -> str:
    return _sanitizer.clean(_typeset_formula(tex, display=True))


def _extract_formulas(text: str) -> tuple[str, list[str]]:
    """Hide bracket-delimited formulas from the Markdown parser. Return the masked text, and the formulas."""
    formulas: list[str] = []

    def store_formula(match: re.Match[str]) -> str:
        formulas.append(match[0])
        return f"\ufdd0{len(formulas) - 1}\ufdd1"

    return _BRACKETED_MATH.sub(store_formula, text.replace("\ufdd0", "")), formulas


def _typeset_and_sanitize(html: str, formulas: list[str]) -> str:
    """Convert the formulas in `html` to MathML, and sanitize it. Its placeholders are indexes into `formulas`."""
    if len(_NESTABLE_TAG.findall(html)) > MAX_NESTABLE_TAGS:
        return f"<p>[Not rendered: it has more than {MAX_NESTABLE_TAGS:,} tags that can nest.]</p>"
    # Insert each formula only once, because the model's text can imitate a placeholder with HTML character references.
    unused_formulas = dict(enumerate(formulas))

    def pop_formula(placeholder: str) -> str:
        # Strip the two delimiters. Only an imitated index has over 9 digits, and `int` rejects very long ones.
        return unused_formulas.pop(int(placeholder[1:-1][:9]), "")

    def replace_match(match: re.Match[str]) -> str:
        if match["code"]:
            return _FORMULA_PLACEHOLDER.sub(lambda placeholder: escape(pop_formula(placeholder[0])), match[0])
        if tex := match["dollars"] or match["in_html"]:
            return _typeset_formula(
                _FORMULA_PLACEHOLDER.sub(lambda placeholder: pop_formula(placeholder[0]), _unescape_entities(tex)),
                display=match["style"] == "display",
            )
        formula = pop_formula(match[0]) if _FORMULA_PLACEHOLDER.match(match[0]) else ""
        return formula and _typeset_formula(_unescape_entities(formula[2:-2]), display=formula.startswith(r"\["))

    if any(marker in html for marker in ("$", "math", "\ufdd0")):  # the search is slow, and most pages have none
        html = _MATH_OR_CODE.sub(replace_match, html)
    return _sanitizer.clean(_FORMATTING_TAG.sub(r"<\1><wbr", html))


def _unescape_entities(tex: str) -> str:
    """Decode only HTML entities that end in `;`, because a bare `&` separates matrix columns."""
    return re.sub(r"&#?\w{1,8};", lambda entity: unescape(entity[0]), tex)


def _typeset_formula(tex: str, display: bool) -> str:
    """Convert `tex` to MathML, or return it as escaped text if conversion fails."""
    try:
        if len(tex) <= MAX_FORMULA_CHARACTERS and not _MACRO_DEFINITION.search(tex):
            return _typesetter.convert_with_local_state(_expand_equation_tags(tex), displaystyle=display)
    except LatexError:
        pass
    return f'<span class="math">{escape(tex)}</span>'


def _expand_equation_tags(tex: str) -> str:
    """Replace each `\\tag` with its label, because the typesetter accepts `\\tag` only in a numbered environment."""
    if _NUMBERED_ENVIRONMENT.search(tex):
        return tex
    return _EQUATION_TAG.sub(lambda tag: rf"\qquad\text{{{tag['label'] if tag['star'] else f'({tag["label"]})'}}}", tex)


def _pad_table_header(table: re.Match[str]) -> str:
    """Pad the header to the longest row, because Markdown drops cells beyond the header's width."""
    header, _delimiter_row, body = table.groups()
    rows = [
        _UNESCAPED_PIPE.split(row.strip().removeprefix("|").removesuffix("|"))
        for row in (header, *body.split("\n")[1:])
    ]
    column_count = max(map(len, rows))
    if column_count == len(rows[0]):
        return table[0]
    return f"|{'|'.join(rows[0])}{'| ' * (column_count - len(rows[0]))}|\n{'|-' * column_count}|{body}"
