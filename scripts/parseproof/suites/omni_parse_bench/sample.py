"""Write the generated sample pages as an Omni Parse Bench dataset, with tests of every type from their ground truth.

A test is one of the benchmark's checks on a prediction. The types and their argument names are the benchmark's own,
and its "gold" file for a page lists that page's tests.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pymupdf
from omni_parse_bench import vocab
from pyarrow import parquet

from parseproof.document.page import Kind
from parseproof.sample.ground_truth import SampleElement, SamplePage, SampleTable
from parseproof.sample.pages import HEIGHT, WIDTH, build_sample_pages
from parseproof.storage import open_atomic, write_json
from parseproof.suites.omni_parse_bench.outputs import LABEL_BY_KIND

FORM_LINES = ("Visitor name:", "Date of visit:", "Purpose of visit: school trip")
_PHRASE_WORD_COUNT = 6  # a test identifies a paragraph by this many opening words

TestSpec = tuple[str, dict[str, Any]]  # a test's type and arguments


def write_sample(root: Path) -> None:
    """Write the sample pages under `root`, plus a blank page and a form for the test types that need them."""
    absent_kinds = {"kinds": {"value": ["heading", "table", "list"]}}
    # Each page's name, dataset subset, PDF and tests.
    pages: list[tuple[str, str, bytes, list[TestSpec]]] = [
        *((page.name, page.kind, page.pdf, list(_generate_tests(page))) for page in build_sample_pages()),
        (
            "blank",
            "text",
            _build_text_pdf(),
            [("page_near_empty", {"max": {"value": 0}}), ("layout_absent", absent_kinds)],
        ),
        (
            "form",
            "text",
            _build_text_pdf(*FORM_LINES),
            [
                (
                    "blank_field",  # no value may appear between `label` and the next label in `stops`
                    {"label": _build_text_argument(FORM_LINES[0]), "stops": [_build_text_argument(FORM_LINES[1])]},
                )
            ],
        ),
    ]
    manifest = []
    for name, subset, pdf, tests in pages:
        row = {"page_id": name, "document": name, "suite": subset}
        row |= {"doc_path": f"pages/{name}.pdf", "gt_path": f"gold/{name}.json"}
        with open_atomic(root / row["doc_path"]) as file:
            file.write(pdf)
        distinct_tests = {str(test): test for test in tests}.values()
        gold = [_build_gold_entry(f"{name}-{number}", *test) for number, test in enumerate(distinct_tests, 1)]
        write_json(root / row["gt_path"], {"tests": gold})
        manifest.append({**row, "outputs": sorted({test["output_type"] for test in gold})})
    parquet.write_table(pa.Table.from_pylist(manifest), root / "manifest.parquet")


def _build_text_pdf(*lines: str) -> bytes:
    with pymupdf.open() as document:
        page = document.new_page(width=WIDTH, height=HEIGHT)
        for number, line in enumerate(lines):
            page.insert_text((40, 80 + 30 * number), line)
        return bytes(document.tobytes(no_new_id=True))


def _build_gold_entry(test_id: str, test_type: str, arguments: dict[str, Any]) -> dict[str, Any]:
    tags = ["eng", "table"] if vocab.FAMILIES[test_type] == "tables" else ["eng"]
    metadata = {
        "id": test_id,
        "test_type": test_type,
        "output_type": vocab.READS[test_type],  # the parser output that the test checks, such as "html"
        "derivation": "rendered_source",  # how the ground truth was obtained
    }
    return metadata | {"tags": tags, "args": arguments, "settings": {}}


def _generate_tests(page: SamplePage) -> Iterator[TestSpec]:
    phrases = [_get_opening_words(element) for element in page.elements if element.label == "Text"]
    yield from (("present", {"content": _build_text_argument(phrase, max_edit_count=1)}) for phrase in phrases)
    yield from (
        (
            "order",
            {
                "before": _build_text_argument(before, max_edit_count=1),
                "after": _build_text_argument(after, max_edit_count=1),
            },
        )
        for before, after in pairwise(phrases)
    )
    yield from (("repeat", {"content": _build_text_argument(phrase), "count": {"value": 1}}) for phrase in phrases[:1])
    yield "absent", {"content": _build_text_argument("continued on the next page")}
    full_text = {"content": {"text": "\n".join(element.text for element in page.elements)}}
    yield from (("no_excess_repeats", full_text), ("no_invented_text", full_text))
    yield from _generate_outline_tests(page)
    for element in page.elements:
        yield from _generate_element_tests(element)
    if tables := [element.table for element in page.elements if element.table]:
        yield from (("empty_cell_ratio", {"max": {"value": 0.5}}), ("no_block_in_cell", {}))
        if not any(element.points for element in page.elements):  # a parser may transcribe a chart as a table
            yield "max_tables", {"max": {"value": len(tables)}}
        yield from (test for table in tables for test in _generate_table_tests(table))


def _generate_outline_tests(page: SamplePage) -> Iterator[TestSpec]:
    """Test the markers of numbered list items, and the heading levels if the page has a title and a section header."""
    depths = {"Title": 0, "Section-header": 1}
    headings = [element for element in page.elements if element.label in depths]
    if len({element.label for element in headings}) == len(depths):
        levels = {"value": [depths[element.label] for element in headings]}
        yield (
            "heading_levels",
            {"headings": [_build_text_argument(element.text) for element in headings], "depths": levels},
        )
    if numbered_items := [
        element for element in page.elements if element.label == "List-item" and element.markdown[0].isdigit()
    ]:
        yield (
            "list_markers",
            {"items": [_build_text_argument(_get_opening_words(element)) for element in numbered_items]},
        )


def _generate_element_tests(element: SampleElement) -> Iterator[TestSpec]:
    # `place` is the benchmark's name for the boxes in which a text appears.
    boxes = [[element.box.x1, element.box.y1, element.box.x2, element.box.y2]]
    kind = {"value": LABEL_BY_KIND.get(Kind(element.label), "text")}
    yield "layout_kind", {"content": {"text": _get_opening_words(element), "place": boxes}, "kind": kind}
    if element.latex:
        yield "present", {"content": {"latex": element.latex}}
    if element.points:  # the data points of a chart
        yield from (("figure_text", {"content": _build_text_argument(element.points[0].category)}), ("alt_text", {}))
    if bold_match := re.search(r"\*\*([A-Za-z ]{4,})\*\*", element.markdown):
        yield "format", {"span": {"text": bold_match[1]}, "marks": {"value": {"bold": True}}}


def _generate_table_tests(table: SampleTable) -> Iterator[TestSpec]:
    """Test the table's shape, and that the last cell of each body row is under the last column's heading."""
    heading, body = table.grid[table.header_rows - 1][-1], table.grid[table.header_rows :]
    # Each value is an inclusive range: a parser may merge the header rows into one.
    shape = {"cols": {"value": [len(body[0])] * 2}, "rows": {"value": [len(body) + 1, len(table.grid)]}}
    anchors = [_build_text_argument(heading), _build_text_argument(body[-1][0])]  # cells that identify the table
    yield "table_shape", {"anchors": anchors, **shape}
    yield from (
        ("table_cell", {"cell": _build_text_argument(row[-1]), "top_heading": _build_text_argument(heading)})
        for row in body
    )


def _get_opening_words(element: SampleElement) -> str:
    return " ".join(element.text.split()[:_PHRASE_WORD_COUNT])


def _build_text_argument(text: str, max_edit_count: int = 0) -> dict[str, Any]:
    return {"text": text, "max_diffs": max_edit_count}
