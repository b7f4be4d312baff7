"""Describe the ParseBench 2 dataset: 13 subset directories, and the six dimensions that they are scored in.

Each source document has its annotations in a sidecar file, `<stem>.test.json`. The parameter `source` is the
document's path relative to the dataset, and starts with its subset.
"""

from pathlib import PurePosixPath
from typing import Any, NamedTuple

from msgspec import Raw, Struct

SIDECAR_SUFFIX = ".test.json"


class Dimension(NamedTuple):
    """One of the leaderboard's six scores: a weighted mean of the mean page scores of several subsets."""

    metric: str  # the scorer's name for the page score; "next" and "v2" in it mean ParseBench 2
    subset_weights: dict[str, float]


DIMENSIONS = {
    "text": Dimension("text_next", {"text": 1}),
    "formatting": Dimension(
        "formatting_v2", {"text": 3 / 4, "headings": 1 / 8, "strikeout": 1 / 16, "underline": 1 / 16}
    ),
    "tables": Dimension(
        "table_next",
        {
            "tables": 1 / 2,
            "complex_table_headers": 1 / 8,
            "financial_tables": 1 / 8,
            "insurance_filing_tables": 1 / 8,
            "dense_tables": 1 / 8,
        },
    ),
    "charts": Dimension("chart_next", {"charts": 1}),
    "layout": Dimension("layout_grounding_pass_rate", {"layout": 1}),
    "forms": Dimension("forms_v2", {"forms": 7 / 8, "fillable_forms": 1 / 8}),
}
SUBSETS = sorted({subset for dimension in DIMENSIONS.values() for subset in dimension.subset_weights})


class SidecarSummary(Struct):
    """The fields of a sidecar that are read outside the scorer."""

    tags: Any = None  # ignored unless it is a list
    test_rules: list[Raw] = []  # the page's tests, as undecoded JSON
    expected_markdown: str | None = None


def get_dimensions(subset: str) -> dict[str, Dimension]:
    """Return the dimensions that the pages of `subset` contribute to, by name."""
    return {name: dimension for name, dimension in DIMENSIONS.items() if subset in dimension.subset_weights}


def get_subset(source: str) -> str:
    return source.partition("/")[0]


def get_example_id(source: str) -> str:
    """Return the scorer's ID for a page: its parent directory and its stem. It is unique only within a subset."""
    path = PurePosixPath(source)
    return f"{path.parent.name}/{path.stem}"


def get_sidecar_name(source: str) -> str:
    return f"{PurePosixPath(source).with_suffix('')}{SIDECAR_SUFFIX}"
