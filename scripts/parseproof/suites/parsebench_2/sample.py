"""Write the generated sample pages as a ParseBench 2 dataset, with at least one page in each of its 13 subsets."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pymupdf

from parseproof.sample.ground_truth import SamplePage
from parseproof.sample.pages import build_sample_pages
from parseproof.storage import open_atomic, write_json
from parseproof.suites.parsebench.sample_rules import build_layout_rules
from parseproof.suites.parsebench_2.annotations import get_sidecar_name
from parseproof.suites.parsebench_2.sample_pages import FORM_FIELDS, build_extra_pages

# The directory of each page, by page name: its subset, and for `layout` also a subdirectory.
_DIRECTORIES = {
    "bee-article": "text",
    "museum-leaflet": "text",
    "growth-primer": "text",
    "trail-guide": "text",
    "spring-notes": "headings",
    "workshop-rules": "strikeout",
    "allotment-notice": "underline",
    "pump-datasheet": "tables",
    "river-survey": "complex_table_headers",
    "bakery-accounts": "financial_tables",
    "orchard-trial": "insurance_filing_tables",
    "ferry-timetable": "dense_tables",
    "cycling-counts": "charts",
    "energy-mix": "charts",
    "harbour-review": "layout/reports",
    "library-newsletter": "layout/newsletters",
    "mooring-application": "forms",
    "workshop-booking": "fillable_forms",
}
_HEADING_LEVELS = {"Title": 1, "Section-header": 2}


def write_sample(root: Path) -> None:
    for source, page in list_sample_sources().items():
        with open_atomic(root / source) as file:
            file.write(page.pdf)
        write_json(root / get_sidecar_name(source), build_sidecar(source.partition("/")[0], page))


def list_sample_sources() -> dict[str, SamplePage]:
    """Return the sample pages by the path of their PDF, relative to the dataset."""
    pages = {page.name: page for page in [*build_sample_pages(), *build_extra_pages()]}
    return {f"{directory}/{name}.pdf": pages[name] for name, directory in _DIRECTORIES.items()}


def build_sidecar(subset: str, page: SamplePage) -> dict[str, Any]:
    """Return the content of the sidecar of `page` in `subset`: the `.test.json` file with the page's ground truth.

    The JSON keys are ParseBench 2's. A rule is one check on a prediction.
    """
    markdown = "\n\n".join(element.markdown for element in page.elements)
    match subset:
        case "text":
            return {"expected_markdown": markdown}
        case "headings":
            headings = [
                {"text": element.text, "level": _HEADING_LEVELS[element.label]}
                for element in page.elements
                if element.label in _HEADING_LEVELS
            ]
            return {"test_rules": [{"type": "heading_structure", "headings": headings}]}
        case "strikeout" | "underline":
            # `reference_md` is the ground truth Markdown, and `neutral` lists the text that is not scored.
            decorations = {"kind": subset, "reference_md": markdown, "neutral": []}
            return {"expected_markdown": markdown, "metadata": {"decorations": decorations}}
        case "charts":
            rules = [
                {"type": "chart_data_point", "value": point.value, "labels": [point.category, point.series]}
                for element in page.elements
                for point in element.points
            ]
            return {"test_rules": rules}
        case "layout":
            return {"test_rules": list(_build_region_and_word_rules(page))}
        case "forms" | "fillable_forms":
            return {"test_rules": [build_field_rule(label, value) for label, value in FORM_FIELDS[page.name].items()]}
        case _:  # the five table subsets
            return {"expected_markdown": "\n\n".join(element.table.html for element in page.elements if element.table)}


def build_field_rule(label: str, value: str | bool) -> dict[str, Any]:
    value_type = "checkbox" if isinstance(value, bool) else "text"
    return {"type": "form_field", "label": label, "value": value, "value_type": value_type}


def _build_region_and_word_rules(page: SamplePage) -> Iterator[dict[str, Any]]:
    """Yield a rule with the box of each element, and of each word centered in it. `ro_index` is the reading order."""
    with pymupdf.open(stream=page.pdf) as document:
        width, height, words = document[0].rect.width, document[0].rect.height, document[0].get_text("words")
    for rule_type, fields in build_layout_rules(page.elements):
        if rule_type != "layout":
            continue
        region = {"type": "layout", "id": f"region-{fields['ro_index']}", "page": 1, **fields}
        yield region
        x, y, region_width, region_height = region["bbox"]
        for index, (x1, y1, x2, y2, text, *_) in enumerate(words):
            if x <= (x1 + x2) / 2 / width <= x + region_width and y <= (y1 + y2) / 2 / height <= y + region_height:
                box = (x1 / width, y1 / height, (x2 - x1) / width, (y2 - y1) / height)
                yield region | {
                    "id": f"word-{index}",
                    "granularity": "word",
                    "parent_test_id": region["id"],
                    "bbox": [round(value, 4) for value in box],
                    "ro_index": index,
                    "content": {"type": "text", "text": text},
                }
