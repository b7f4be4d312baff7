"""Extract the paragraphs, headings, tables and formulas of a Markdown document, whatever syntax it uses for them."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml import etree

from parseproof.formats.predictions import PAGE_BREAK
from parseproof.suites.pulsebench.graph import NULL_TEXT, Edge, read_graph
from parseproof.suites.truth.markup import parse_markdown
from parseproof.suites.truth.maths import FORMULA_PLACEHOLDER, extract_formulas, normalize_formula
from parseproof.suites.truth.words import build_cell_key, normalize_text, split_words

INCOMPLETE_NOTICE = re.compile(r"^> \*\*Incomplete\.\*\* .*", re.MULTILINE)  # `convert` writes this for a failed page

_PICTURE_LABEL = re.compile(r"^> (?:Description of|Text in) the picture:", re.MULTILINE)  # added by `convert`
_INLINE_TAGS = {"a", "b", "code", "del", "em", "font", "i", "input", "ins", "mark", "s", "small", "span", "strike"}
_INLINE_TAGS |= {"strong", "sub", "sup", "u"}
_ROW_GROUP_ORDER = {"thead": -1, "tfoot": 1}  # as a browser renders them, whatever their order in the source
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
# Chat models often wrap the whole page in a code fence.
_FENCED_PAGE = re.compile(r"```(?:markdown|md)[ \t]*\n(.*?)(?:```)?", re.DOTALL)
# Three or more dots, with or without spaces between them, as in a table of contents.
_DOT_LEADER = re.compile(r"[.·]{3,}|[.·](?: [.·](?![.·\d])){2,}")
# A bold marker, or a backslash before ASCII punctuation. Markdown removes these, but not inside an HTML table.
_CELL_MARKUP = re.compile(r"\*\*|\\(?=[!-/:-@\[-`{-~])")


@dataclass(frozen=True)
class Heading:
    level: int
    words: str  # the normalized words, concatenated; used for matching
    text: str = field(compare=False)  # for messages


class ContentTable(NamedTuple):
    """A table and its edges, the pairs of neighbouring cells' texts. T-LAG, the table metric, compares edges."""

    html: str
    text: str  # of all cells
    right: list[Edge]  # from each cell to its right neighbour
    below: list[Edge]  # from each cell to the neighbour below it


@dataclass
class DocumentContent:
    paragraphs: list[str] = field(default_factory=list)  # all text outside tables and formulas, headings included
    headings: list[Heading] = field(default_factory=list)
    tables: list[ContentTable] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)  # outside tables


def read_content(markdown: str) -> DocumentContent:
    """Parse `markdown` page by page, so that unclosed markup on one page does not affect the next."""
    content = DocumentContent()
    markdown = re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff"))
    for page in _PICTURE_LABEL.sub(">", INCOMPLETE_NOTICE.sub("", markdown)).split(PAGE_BREAK.strip("\n")):
        text, formulas = extract_formulas(fenced[1] if (fenced := _FENCED_PAGE.fullmatch(page.strip())) else page)
        _ContentReader(content, formulas).read(parse_markdown(text))
    return content


class _ContentReader:
    """Appends the content of one page's HTML tree to `content`. Formula placeholders index `formulas`."""

    def __init__(self, content: DocumentContent, formulas: list[str]) -> None:
        self._content, self._formulas = content, formulas
        self._fragments: list[str] = []  # the text of the current paragraph

    def read(self, root: Any) -> None:
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if element.tag == "br":
                self._fragments.append(" ")
            elif element.tag not in _INLINE_TAGS:
                self._end_paragraph(_HEADING_LEVELS.get(element.tag) if event == "end" else None)
            if event == "end":
                self._fragments.append(element.tail or "")
            elif element.tag == "table":
                self._read_table(element)
                walk.skip_subtree()
            else:
                self._fragments.append(element.text or "")

    def _end_paragraph(self, heading_level: int | None = None) -> None:
        text, self._fragments = "".join(self._fragments), []
        self._content.formulas += filter(normalize_formula, map(self._get_formula, FORMULA_PLACEHOLDER.finditer(text)))
        if plain_text := " ".join(FORMULA_PLACEHOLDER.sub(" ", text).split()):
            self._content.paragraphs.append(plain_text)
            if heading_level:
                self._content.headings.append(Heading(heading_level, "".join(split_words(plain_text)), plain_text))

    def _read_table(self, element: Any) -> None:
        table_copy, texts = etree.Element("table"), []
        for row in sorted(element.xpath("tr | */tr"), key=lambda row: _ROW_GROUP_ORDER.get(row.getparent().tag, 0)):
            cells = [(cell, self._get_cell_text(cell)) for cell in row.iterchildren("td", "th")]
            # Skip empty leading rows: a pipe table needs a header row, so a table without one gets an empty row.
            if len(table_copy) or any(text or cell.get("rowspan", "1") != "1" for cell, text in cells):
                row_copy = etree.SubElement(table_copy, "tr")
                for cell, text in cells:
                    spans = {name: cell.get(name) for name in ("rowspan", "colspan") if cell.get(name, "").isdecimal()}
                    etree.SubElement(row_copy, cell.tag, spans).text = text
                    texts.append(text)
            for cell, _ in cells:
                cell.clear(keep_tail=True)
        self._fragments.append(" ".join(element.itertext()))  # a caption, or text that is in no cell
        self._end_paragraph()
        if any(texts):
            html = etree.tostring(table_copy, encoding="unicode", method="html")
            for cell in table_copy.iter("td", "th"):
                cell.text = build_cell_key(cell.text)  # the canonical form in which cells are compared
            graph = read_graph(etree.tostring(table_copy, encoding="unicode", method="html"))
            # A single-cell table has no edge to compare, so add the edge (empty cell, that cell).
            right = graph.right if graph.edge_count else [(NULL_TEXT, graph.first_cell_text)]
            self._content.tables.append(ContentTable(html, " ".join(texts), right, graph.below))

    def _get_cell_text(self, cell: Any) -> str:
        fragments = []
        for event, element in etree.iterwalk(cell, events=("start", "end")):
            fragment = element.text if event == "start" else None if element is cell else element.tail
            fragments += ["" if element.tag in _INLINE_TAGS else " ", fragment or ""]
        text = _CELL_MARKUP.sub("", "".join(fragments))
        text = FORMULA_PLACEHOLDER.sub(lambda match: "".join(normalize_formula(self._get_formula(match))), text)
        return "".join(filter(str.isprintable, _DOT_LEADER.sub(_drop_dot_leader, normalize_text(text)))).strip()

    def _get_formula(self, placeholder: re.Match[str]) -> str:
        """Return the formula for `placeholder`, or "" if its index is out of range, as in a forged placeholder."""
        return self._formulas[index] if (index := int(placeholder[1])) < len(self._formulas) else ""


def _drop_dot_leader(dots: re.Match[str]) -> str:
    """Replace `dots` in a cell with a space, unless they are an ellipsis inside the text, as in `1...5`."""
    is_inside = dots.start() > 0 and dots.end() < len(dots.string)
    return dots[0] if is_inside and len(dots[0].replace(" ", "")) == 3 else " "
