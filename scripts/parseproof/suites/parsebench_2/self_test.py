"""ParseBench 2's scorer self-test: one prediction with deliberate errors, and annotations to score it against.

The expected scores are those that ParseBench 2.4.0 gives.
"""

from typing import Any, NamedTuple

from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.formats.predictions import Prediction


class SelfTestCase(NamedTuple):
    subset: str  # the dataset directory, which determines the dimensions that are scored
    sidecar: dict[str, Any]  # the annotations: the content of a `.test.json` file
    expected_scores: dict[str, float]  # by dimension: one of the leaderboard's six scores


_TABLE = (
    "<table><tr><th>Port</th><th>Ships</th></tr><tr><td>North</td><td>41</td></tr>"
    "<tr><td>South</td><td>78</td></tr></table>"
)
_MARKDOWN = "# Harbour report\n\nThe seas were **very calm** today.\n\nPilot name: Lind\n\nBerth number: 12"

# The prediction omits the bold markup and the "Tides" box, and has a wrong berth number and a wrong table cell.
SELF_TEST_PREDICTION = Prediction(
    key="self-test-page",
    markdown=f"{_MARKDOWN.replace('**', '').replace('12', '17')}\n\n{_TABLE.replace('78', '19')}",
    blocks=[Block("Title", Box(0.1, 0.1, 0.5, 0.2), "Harbour")],
    image_size=(600, 800),
)


def _build_layout_rules(text: str, top: float) -> list[dict[str, Any]]:
    """Return the two test rules (expected boxes) of a one-word title: one for its region, and one for the word."""
    # `bbox` is [x, y, width, height].
    rule: dict[str, Any] = {"type": "layout", "page": 1, "bbox": [0.1, top, 0.4, 0.1], "canonical_class": "Title"}
    rule["content"] = {"type": "text", "text": text}
    return [rule | {"id": text}, rule | {"granularity": "word", "parent_test_id": text}]


SELF_TEST_CASES = [
    SelfTestCase("text", {"expected_markdown": f"{_MARKDOWN}\n\n{_TABLE}"}, {"text": 0.6, "formatting": 0.96}),
    SelfTestCase("tables", {"expected_markdown": _TABLE}, {"tables": 0.5}),
    SelfTestCase(
        "charts",
        {
            "test_rules": [
                {"type": "chart_data_point", "value": "41", "labels": ["North", "Ships"]},
                {"type": "chart_data_point", "value": "78", "labels": ["South", "Ships"]},
            ]
        },
        {"charts": 0.5},
    ),
    SelfTestCase(
        "layout",
        {"test_rules": _build_layout_rules("Harbour", top=0.1) + _build_layout_rules("Tides", top=0.5)},
        {"layout": 0.5},
    ),
    SelfTestCase(
        "forms",
        {
            "test_rules": [
                {"type": "form_field", "label": "Pilot name", "value": "Lind"},
                {"type": "form_field", "label": "Berth number", "value": "12"},
            ]
        },
        {"forms": 0.8},
    ),
]
