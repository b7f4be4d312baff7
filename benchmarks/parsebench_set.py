"""Generate a seeded dataset of any size in ParseBench's layout, and noisy predictions for it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from random import Random

import pymupdf

from parseproof.document.block import Block
from parseproof.document.box import WHOLE_IMAGE, Box
from parseproof.formats.predictions import Prediction
from parseproof.sample.charts import extract_points
from parseproof.sample.ground_truth import SampleElement
from parseproof.sample.tables import SampleCell, build_table
from parseproof.sample.typesetting import strip_markdown
from parseproof.storage import open_atomic, write_rows
from parseproof.suites.parsebench.annotations import AnnotationRow
from parseproof.suites.parsebench.sample_rules import build_annotation_rows

# The real dataset's page count in each category.
OFFICIAL_COUNTS = {"table": 503, "chart": 568, "text_content": 506, "text_formatting": 456, "layout": 500}


@dataclass(frozen=True)
class PageComposition:
    """The amount of content on each generated page."""

    table_shapes: Sequence[tuple[int, int]]  # (row count, column count); the table pages cycle through them
    chart_row_count: int  # each row has three values
    text_paragraph_count: int
    layout_paragraph_count: int


SMALL = PageComposition(table_shapes=[(3, 3)], chart_row_count=1, text_paragraph_count=1, layout_paragraph_count=1)
# Near the dataset's mean numbers of rules on a page: 9 for charts, 279 for content and 31 for layout.
TYPICAL = PageComposition(
    table_shapes=[(10, 5), (10, 5), (25, 8)], chart_row_count=3, text_paragraph_count=8, layout_paragraph_count=25
)


def _generate_vocabulary(word_count: int) -> list[str]:
    rng = Random(0)
    syllables = [consonant + vowel for consonant in [*"bcdfghlmnprstvw", "st", "tr", "ch"] for vowel in "aeiou"]
    return ["".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(word_count)]


_WORDS = _generate_vocabulary(20_000)
_ZIPF_CUMULATIVE_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def write_dataset(
    root: Path, counts: Mapping[str, int] = OFFICIAL_COUNTS, composition: PageComposition = SMALL, seed: int = 0
) -> dict[str, list[SampleElement]]:
    """Write a dataset with `counts` pages per category to `root`. Return each source's ground truth elements.

    The official counts give 2,078 sources. Each PDF shows only its own name, so no two page images are equal.
    """
    rows: dict[str, list[AnnotationRow]] = defaultdict(list)
    ground_truth = {}
    for directory_name, index, categories in _list_pages(counts):
        source = f"docs/{directory_name}/{directory_name} report {index // 4:04d}_p{index % 4 + 1}.pdf"
        ground_truth[source] = generate_elements(directory_name, index, composition, Random(f"{seed} {source}"))
        with pymupdf.open() as document, open_atomic(root / source) as file:
            document.new_page(width=200, height=100).insert_text((10, 50), Path(source).stem)
            file.write(document.tobytes(no_new_id=True))
        for category in categories:
            rows[category] += build_annotation_rows(category, source, ground_truth[source])
    for category, category_rows in rows.items():
        write_rows(root / f"{category}.jsonl", category_rows)
    return ground_truth


def generate_noisy_prediction(
    key: str, elements: Sequence[SampleElement], rng: Random, error_rate: float = 0.03
) -> Prediction:
    """Build a prediction in which about `error_rate` of the words, table rows and elements are wrong or dropped."""

    def corrupt_word(word: re.Match[str]) -> str:
        is_tag = word[0].startswith("<")
        return word[0] if is_tag or rng.random() >= error_rate else word[0][:-1] + rng.choice("aeo7")

    def drop_row_randomly(row: re.Match[str]) -> str:
        return "" if rng.random() < error_rate else row[0]

    blocks = []
    for element in elements:
        if element.label in ("Table", "Chart") or rng.random() >= error_rate:
            text = re.sub(r"<tr><td>.*?</tr>", drop_row_randomly, element.markdown)
            blocks.append(Block(element.label, element.box, re.sub(r"<[^>]*>|\w+", corrupt_word, text)))
    return Prediction(key=key, markdown="\n\n".join(block.text for block in blocks), blocks=blocks)


def _list_pages(counts: Mapping[str, int]) -> Iterator[tuple[str, int, list[str]]]:
    """Yield each page's directory name, its index in that directory, and its categories."""
    for directory_name in ("chart", "layout", "table"):
        yield from ((directory_name, index, [directory_name]) for index in range(counts.get(directory_name, 0)))
    content_count, formatting_count = counts.get("text_content", 0), counts.get("text_formatting", 0)
    # As in the dataset, one page has only formatting rules.
    total_count = max(content_count + 1, formatting_count) if formatting_count else content_count
    for index in range(total_count):
        yield (
            "text",
            index,
            ["text_content"] * (index < content_count)
            + ["text_formatting"] * (total_count - index <= formatting_count),
        )


def generate_elements(
    directory_name: str, index: int, composition: PageComposition, rng: Random
) -> list[SampleElement]:
    """Generate the ground truth of page `index` in `directory_name`: "text", "table", "chart" or "layout"."""
    elements = [
        _build_text_element("Page-header", generate_phrase(rng, 4)),
        _build_text_element("Title", generate_phrase(rng, 5), "# "),
    ]
    paragraph_count = {"text": composition.text_paragraph_count, "layout": composition.layout_paragraph_count}.get(
        directory_name, 1
    )
    for element_index in range(paragraph_count):
        if element_index % 6 == 0:
            elements.append(_build_text_element("Section-header", generate_phrase(rng, 4), "## "))
        first_sentence = (
            f"{generate_phrase(rng, 5)} **{generate_phrase(rng, 2).lower()}** {rng.randint(2, 2030)} times."
        )
        other_sentences = [
            f"{generate_phrase(rng, rng.randint(6, 16))}." for _ in range(3 if directory_name == "text" else 1)
        ]
        elements.append(_build_text_element("Text", " ".join([first_sentence, *other_sentences])))
    if directory_name == "table":
        elements.append(_generate_table(rng, *composition.table_shapes[index % len(composition.table_shapes)]))
    if directory_name == "chart":
        elements.append(_generate_chart(rng, composition.chart_row_count))
    # Stack the elements in one column, between margins of 5% of the page height.
    spacing = 0.9 / len(elements)
    return [
        replace(
            element,
            box=Box(
                0.1, round(0.05 + element_index * spacing, 4), 0.9, round(0.05 + (element_index + 0.8) * spacing, 4)
            ),
        )
        for element_index, element in enumerate(elements)
    ]


def generate_phrase(rng: Random, word_count: int) -> str:
    return " ".join(rng.choices(_WORDS, cum_weights=_ZIPF_CUMULATIVE_WEIGHTS, k=word_count)).capitalize()


def _build_text_element(label: str, markdown: str, prefix: str = "") -> SampleElement:
    return SampleElement(label, WHOLE_IMAGE, strip_markdown(markdown), prefix + markdown)


def _generate_table(rng: Random, row_count: int, column_count: int) -> SampleElement:
    """Generate a table with labels in its first row and column, and mostly distinct numbers elsewhere."""

    def generate_cell_text(row: int, column: int) -> str:
        return f"{rng.lognormvariate(6, 2):,.1f}" if row and column else generate_phrase(rng, 3)

    cells = [
        SampleCell(generate_cell_text(row, column), row, column, 1, 1)
        for row in range(row_count)
        for column in range(column_count)
    ]
    table = build_table(cells, header_rows=1)
    return SampleElement("Table", WHOLE_IMAGE, " ".join(cell.text for cell in cells), table.html, table=table)


def _generate_chart(rng: Random, row_count: int) -> SampleElement:
    table_element = _generate_table(rng, row_count + 1, 4)
    assert table_element.table
    return replace(table_element, label="Chart", table=None, points=extract_points(table_element.table.grid))
