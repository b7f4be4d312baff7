"""Read ParseBench's annotations: one JSON Lines file per category, with one row per rule (a test of one page)."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct, json

from parseproof.errors import UserError
from parseproof.suites.discovery import find_annotation_files, read_annotation_rows

# For each category, the official scorer's name of the metric that the leaderboard shows.
HEADLINE_METRICS = {
    "table": "grits_trm_composite",  # combines GriTS (grid table similarity) and TRM (table record match)
    "chart": "rule_chart_data_point_pass_rate",
    "text_content": "content_faithfulness",
    "text_formatting": "semantic_formatting",
    "layout": "layout_element_rule_pass_rate",
}

# The layout classes that the scorer accepts. They are the DocLayNet dataset's, in the order of its class indexes.
LAYOUT_CLASSES = (
    "Caption",
    "Footnote",
    "Formula",
    "List-item",
    "Page-footer",
    "Page-header",
    "Picture",
    "Section-header",
    "Table",
    "Text",
    "Title",
)


class AnnotationRow(Struct, kw_only=True, gc=False):
    """One rule. The field names are the dataset's."""

    pdf: str  # the source document's path in the dataset; it may also be a JPEG or a PNG
    category: str | None = None
    id: str | None = None
    type: str  # the rule type, such as "order" or "chart_data_point"
    rule: str | dict[str, Any] = "{}"  # the rule's parameters, which the dataset stores as a JSON string
    page: int | None = None
    expected_markdown: str | None = None  # the ground truth tables, in the `table` category
    tags: list[str] | None = None


def is_rotated(row: AnnotationRow) -> bool:
    """Return whether `row` is a layout rule whose box has a nonzero rotation (the rule parameter `r`)."""
    if row.type != "layout":
        return False
    return bool((json.decode(row.rule) if isinstance(row.rule, str) else row.rule).get("r"))


def read_annotations(root: Path) -> Iterator[tuple[str, AnnotationRow]]:
    """Yield the category and the row of every annotation in `root`."""
    path_by_name = {name.lower(): path for name, path in find_annotation_files(root).items()}
    paths = {category: path_by_name[category] for category in HEADLINE_METRICS if category in path_by_name}
    if not paths:
        names = ", ".join(f"{category}.jsonl" for category in HEADLINE_METRICS)
        raise UserError(f"{root} contains none of {names}. Specify the directory of ParseBench's annotation files.")
    for category, path in paths.items():
        for row in read_annotation_rows(path, AnnotationRow):
            if row.category not in (None, category):
                raise UserError(f"{path} has a row of category {row.category!r}. Move it to that category's file.")
            row.category = category
            yield category, row


def get_category_directory(category: str) -> str:
    """Return the directory of `category`'s sources and predictions. Both `text_` categories use `text`."""
    return category.partition("_")[0]


def get_example_id(category: str, source: str) -> str:
    """Return the scorer's ID for a page, such as `table/report_p3`. Its result file is `<ID>.result.json`."""
    return f"{get_category_directory(category)}/{PurePosixPath(source).stem}"


def get_layout_class(label: str) -> str:
    """Return the one of `LAYOUT_CLASSES` that a predicted box with `label` is scored as."""
    if label in ("Chart", "Figure"):
        return "Picture"
    return label if label in LAYOUT_CLASSES else "Text"
