"""Write parseproof's generated sample pages as a dataset in olmOCR-Bench's Hugging Face directory structure.

The tests are derived from the pages' ground truth. `max_diffs` is the number of character edits that a match allows.
"""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from typing import Any

from parseproof.sample.ground_truth import SampleElement, SamplePage, SampleTable
from parseproof.sample.pages import build_sample_pages
from parseproof.storage import open_atomic, write_rows

_PROSE_LABELS = ("Text", "List-item", "Footnote")
_PHRASE_WORD_COUNT = 8  # the length of each text in an order test
_CHARACTERS_PER_ALLOWED_EDIT = 50  # in a "present" test
_PAGE_EDGE_CHARACTERS = 200  # how many first or last characters are searched for a header or footer

TestFields = dict[str, Any]  # without its `pdf`, `page` and `id`


def write_sample(root: Path) -> None:
    """Write the PDFs and annotations under `root`.

    No baseline tests (sanity checks) are written, because reading the dataset adds one to each page that has none.
    """
    tests_by_group = defaultdict(list)
    for page in build_sample_pages():
        pdf = f"{page.kind}/{page.name}.pdf"
        with open_atomic(root / "bench_data" / "pdfs" / pdf) as file:
            file.write(page.pdf)
        for number, (group, test) in enumerate(_generate_tests(page), 1):
            tests_by_group[group].append({"pdf": pdf, "page": 1, "id": f"{page.name}_{number:02d}", **test})
    for group, tests in tests_by_group.items():
        write_rows(root / "bench_data" / f"{group}.jsonl", tests)


def _generate_tests(page: SamplePage) -> Iterator[tuple[str, TestFields]]:
    """Yield each test of `page`, with its group: the stem of the annotation file that it belongs in."""
    prose = [_find_longest_plain_text(element) for element in page.elements if element.label in _PROSE_LABELS]
    for text in prose:
        yield "text", {"type": "present", "text": text, "max_diffs": len(text) // _CHARACTERS_PER_ALLOWED_EDIT}
    for before, after in pairwise(" ".join(text.split()[:_PHRASE_WORD_COUNT]) for text in prose):
        yield "reading_order", {"type": "order", "before": before, "after": after, "max_diffs": 2}
    for element in page.elements:
        if element.label in ("Page-header", "Page-footer"):
            limit_field = "first_n" if element.label == "Page-header" else "last_n"
            yield (
                "headers_footers",
                {"type": "absent", "text": element.text, "case_sensitive": False, limit_field: _PAGE_EDGE_CHARACTERS},
            )
        elif element.latex:
            yield "maths", {"type": "math", "math": element.latex}
        elif element.table:
            yield from (("tables", test) for test in _generate_table_tests(element.table))


def _find_longest_plain_text(element: SampleElement) -> str:
    """Return the longest substring of `element.text` that no markup interrupts, so that any parser can match it."""
    start, _, size = SequenceMatcher(None, element.text, element.markdown, autojunk=False).find_longest_match()
    return element.text[start : start + size].strip()


def _generate_table_tests(table: SampleTable) -> Iterator[TestFields]:
    """Test each row's last cell: its column heading, and each upper or left neighbour whose text is not the cell's."""
    heading = table.grid[table.header_rows - 1][-1]
    for above, row in pairwise(table.grid[table.header_rows - 1 :]):
        neighbours = {direction: text for direction, text in (("up", above[-1]), ("left", row[-2])) if text != row[-1]}
        yield {"type": "table", "cell": row[-1], "top_heading": heading, **neighbours}
