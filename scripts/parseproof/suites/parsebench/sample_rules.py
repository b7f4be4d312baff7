"""Build ParseBench's annotation rows, one per rule, from the ground truth of a generated sample page.

Rule types and field names are the dataset's: a `bag_of_*` field maps each item to its count, `ro_index` is an
element's position in reading order, and `max_diffs` is the maximum edit distance of a text match. The `pdf` field,
here `source`, is the path of the page's file, even for an image.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from parseproof.sample.ground_truth import SampleElement
from parseproof.sample.typesetting import strip_markdown
from parseproof.storage.hashes import hash_value
from parseproof.suites.parsebench.annotations import AnnotationRow, get_layout_class

Rule = tuple[str, dict[str, Any]]  # the rule type, and its fields

# For each rule type, a regular expression for Markdown text in that style.
_STYLE_PATTERNS = {
    "is_bold": r"\*\*(.+?)\*\*",
    "is_strikeout": r"~~(.+?)~~",
    "is_sup": r"<sup>(.+?)</sup>",
    "is_sub": r"<sub>(.+?)</sub>",
}
_HEADING_LEVELS = {"Title": 1, "Section-header": 2}
_HEADER_FOOTER_RULES = {"Page-header": "is_header", "Page-footer": "is_footer"}


def build_annotation_rows(category: str, source: str, elements: Sequence[SampleElement]) -> list[AnnotationRow]:
    rules = {
        "table": _build_table_rules,
        "chart": _build_chart_rules,
        "text_content": _build_content_rules,
        "text_formatting": _build_formatting_rules,
        "layout": build_layout_rules,
    }[category](elements)
    tables = "\n\n".join(element.table.html for element in elements if element.table)
    return [
        AnnotationRow(
            pdf=source,
            category=category,
            id=hash_value([category, source, index])[:16],
            type=rule_type,
            rule=json.dumps(fields),
            page=1 if category == "layout" else None,
            expected_markdown=tables if category == "table" else None,
            tags=[],
        )
        for index, (rule_type, fields) in enumerate(rules)
    ]


def _build_table_rules(_: Sequence[SampleElement]) -> Iterator[Rule]:
    yield "expected_markdown", {}  # the expected tables are in the row's field of that name


def _build_chart_rules(elements: Sequence[SampleElement]) -> Iterator[Rule]:
    for element in elements:
        for point in element.points:
            yield "chart_data_point", {"value": point.value, "labels": [point.category, point.series]}


def _build_content_rules(elements: Sequence[SampleElement]) -> Iterator[Rule]:
    texts = [_get_content_text(element) for element in elements]
    words = Counter(re.findall(r"\w{2,}", " ".join(texts).lower()))
    # A period next to a digit does not end a sentence.
    sentences = [sentence.strip() for text in texts for sentence in re.split(r"(?<!\d)\.(?!\d)", text) if sentence]
    for unit, bag in (("word", words), ("sentence", Counter(sentences))):
        for rule_type in (
            f"missing_{unit}_percent",
            f"unexpected_{unit}_percent",
            f"too_many_{unit}_occurence_percent",  # the dataset's spelling
        ):
            yield rule_type, {f"bag_of_{unit}": bag}
        yield from ((f"missing_specific_{unit}", {unit: item}) for item in bag)
    if digits := Counter(re.findall(r"\d", " ".join(texts))):
        yield "bag_of_digit_percent", {"bag_of_digit": digits}
    yield from _build_order_rules(sentences)
    yield from (
        (_HEADER_FOOTER_RULES[element.label], {"text": element.text})
        for element in elements
        if element.label in _HEADER_FOOTER_RULES
    )


def _get_content_text(element: SampleElement) -> str:
    """Return the text that ParseBench's content rules cover: no superscripts, subscripts or list markers."""
    return strip_markdown(re.sub(r"^(#+|-|\d+\.) |<su[pb]>.*?</su[pb]>", "", element.markdown))


def _build_order_rules(texts: Sequence[str]) -> Iterator[Rule]:
    return (("order", {"before": before, "after": after, "max_diffs": 0}) for before, after in pairwise(texts))


def _build_formatting_rules(elements: Sequence[SampleElement]) -> Iterator[Rule]:
    for element in elements:
        if element.latex:
            yield "is_latex", {"formula": element.latex}
        elif element.label in _HEADING_LEVELS:
            yield "is_title", {"text": element.text, "level": _HEADING_LEVELS[element.label]}
        else:
            for rule_type, pattern in _STYLE_PATTERNS.items():
                yield from ((rule_type, {"text": text}) for text in re.findall(pattern, element.markdown))
    title, *sections = (element.text for element in elements if element.label in _HEADING_LEVELS)
    yield "title_hierarchy_percent", {"title_hierarchy": {title: {section: {} for section in sections}}}


def build_layout_rules(elements: Sequence[SampleElement]) -> Iterator[Rule]:
    for index, element in enumerate(elements):
        box, class_name = element.box, get_layout_class(element.label)
        content = {"type": "text", "text": element.text}
        if element.table:
            content = {"type": "table", "html": element.table.html}
        fields = {
            "bbox": [box.x1, box.y1, round(box.width, 4), round(box.height, 4)],
            "canonical_class": class_name,
            "ro_index": index,
            "attributes": {},
            "content": None if class_name in ("Picture", "Formula") else content,
        }
        yield "layout", fields
    # Some of the real dataset's layout pages also have `order` rules.
    yield from _build_order_rules([element.text for element in elements if element.label == "Section-header"])
