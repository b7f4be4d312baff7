"""Generate a seeded dataset of any size in ParseBench 2's layout, with noisy predictions as official results."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.parsebench_set import TYPICAL, generate_elements, generate_noisy_prediction, generate_phrase
from parseproof.document.box import WHOLE_IMAGE
from parseproof.sample.ground_truth import SampleElement, SamplePage
from parseproof.storage import write_json
from parseproof.suites.parsebench.records import build_record
from parseproof.suites.parsebench_2.sample import build_field_rule, build_sidecar

# Each dimension's total is the dataset's. Its division among subsets is assumed, because it is not published.
SUBSET_COUNTS = {
    "text": 508,
    "headings": 153,
    "strikeout": 100,
    "underline": 100,
    "tables": 877,
    "complex_table_headers": 219,
    "financial_tables": 219,
    "insurance_filing_tables": 219,
    "dense_tables": 219,
    "charts": 568,
    "layout": 535,
    "forms": 525,
    "fillable_forms": 75,
}
PIPELINE_NAME = "parseproof"
_FORM_FIELD_COUNT = 40
# By subset, the replacement for bold text.
_DECORATIONS = {"strikeout": r"~~\1~~", "underline": r"<u>\1</u>"}


def write_dataset(directory: Path, fraction: float, seed: int = 0) -> int:
    """Write `fraction` of each subset to `data`, and its predictions to `saved`. Return the page count."""
    page_ids = [
        (subset, index) for subset, count in SUBSET_COUNTS.items() for index in range(max(1, round(fraction * count)))
    ]
    for subset, index in page_ids:
        rng, example_id = Random(f"{seed} {subset} {index}"), f"{subset}/{subset} report {index // 2:04d}_p{index % 2}"
        elements, sidecar = _generate_page(subset, index, rng)
        write_json(directory / f"data/{example_id}.test.json", sidecar)
        (directory / f"data/{example_id}.pdf").touch()  # the official loader lists sources, and does not read them
        prediction = generate_noisy_prediction("", elements, rng)
        prediction.image_size = (1275, 1650)
        record = build_record(example_id, prediction)
        write_json(directory / "saved" / subset / PIPELINE_NAME / f"{example_id}.result.json", record)
    return len(page_ids)


def _generate_page(subset: str, index: int, rng: Random) -> tuple[Sequence[SampleElement], dict[str, Any]]:
    """Return a page's ground truth elements and its annotations, the content of its `.test.json` file."""
    if subset.endswith("forms"):
        fields = {generate_phrase(rng, 4): _generate_field_value(rng) for _ in range(_FORM_FIELD_COUNT)}
        lines = [
            f"[{'x' if value else ' '}] {label}" if isinstance(value, bool) else f"**{label}**: {value}"
            for label, value in fields.items()
        ]
        rules = [build_field_rule(label, value) for label, value in fields.items()]
        return [SampleElement("Text", WHOLE_IMAGE, line, line) for line in lines], {"test_rules": rules}
    category = "table" if "table" in subset else {"charts": "chart", "layout": "layout"}.get(subset, "text")
    elements = generate_elements(category, index, TYPICAL, rng)
    if subset == "layout":
        return elements, {"test_rules": list(_build_layout_rules(elements))}
    if markup := _DECORATIONS.get(subset):
        elements = [
            SampleElement(element.label, element.box, element.text, re.sub(r"\*\*(.*?)\*\*", markup, element.markdown))
            for element in elements
        ]
    return elements, build_sidecar(subset, SamplePage("", "text", b"", tuple(elements)))


def _generate_field_value(rng: Random) -> str | bool:
    values: list[str | bool] = [True, False, "", generate_phrase(rng, 2), f"{rng.lognormvariate(8, 2):,.2f}"]
    return rng.choice(values)


def _build_layout_rules(elements: Sequence[SampleElement]) -> Iterator[dict[str, Any]]:
    """Yield a rule for each element, and one for each of its words, which are spread evenly over one line."""
    for index, element in enumerate(elements):
        box, words = element.box, element.text.split()
        rule = {"type": "layout", "page": 1, "canonical_class": element.label, "ro_index": index, "id": f"r{index}"}
        yield rule | {
            "bbox": [box.x1, box.y1, box.width, box.height],
            "content": {"type": "text", "text": element.text},
        }
        word_spacing = box.width / len(words)
        for word_index, word in enumerate(words):
            yield rule | {
                "id": f"r{index}w{word_index}",
                "granularity": "word",
                "parent_test_id": f"r{index}",
                "ro_index": word_index,
                "bbox": [box.x1 + word_index * word_spacing, box.y1, 0.95 * word_spacing, box.height],
                "content": {"type": "text", "text": word},
            }
