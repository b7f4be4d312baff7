"""The self-test that runs before scoring: a synthetic page's annotations, a prediction for it, and the expected scores.

The prediction has one error per category, so the scores follow from the metrics' definitions. The ParseBench 2 scorer
also uses `require_self_test_scores`.
"""

from typing import Any

from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import ScorerIdentity, Verdict
from parseproof.suites.parsebench.annotations import AnnotationRow

_PAGE_KEY = "known"  # an arbitrary name for the synthetic page
_PDF_NAME = f"{_PAGE_KEY}.pdf"
_TABLE = "<table><tr><th>Port</th><th>Ships</th></tr><tr><td>North</td><td>41</td></tr></table>"
_OTHER_TABLE = "<table><tr><th>Crop</th><th>Yield</th></tr><tr><td>Barley</td><td>78</td></tr></table>"


def _build_row(category: str, rule_type: str, **rule: Any) -> AnnotationRow:
    return AnnotationRow(
        pdf=_PDF_NAME, category=category, type=rule_type, rule=rule, page=1 if category == "layout" else None
    )


SELF_TEST_ROWS = [
    AnnotationRow(
        pdf=_PDF_NAME, category="table", type="expected_markdown", expected_markdown=f"{_TABLE}\n\n{_OTHER_TABLE}"
    ),
    _build_row("chart", "chart_data_point", value="41", labels=["North", "Ships"]),
    _build_row("chart", "chart_data_point", value="78", labels=["Barley", "Yield"]),
    _build_row("text_content", "missing_word_percent", bag_of_word={"harbour": 1, "calm": 1, "seas": 1, "today": 1}),
    _build_row("text_formatting", "is_title", text="Harbour", level=1),
    _build_row("text_formatting", "is_title", text="Calm seas", level=2),
    # `bbox` is [x, y, width, height] in fractions of the page, and `ro_index` is the position in reading order.
    _build_row("layout", "layout", bbox=[0.1, 0.1, 0.8, 0.1], canonical_class="Title", ro_index=0),
    _build_row("layout", "layout", bbox=[0.1, 0.5, 0.8, 0.3], canonical_class="Table", ro_index=1),
]
# The prediction omits the second table, the word "today", the second heading's `##` and the table's box.
SELF_TEST_PREDICTION = Prediction(
    key=_PAGE_KEY,
    markdown=f"# Harbour\n\nCalm seas\n\n{_TABLE}",
    blocks=[Block("Title", Box(0.1, 0.1, 0.9, 0.2), "Harbour")],
)
SELF_TEST_SCORES = {"chart": 0.5, "layout": 0.5, "table": 0.5, "text_content": 0.75, "text_formatting": 0.5}


def require_self_test_scores(
    identity: ScorerIdentity, verdict: Verdict, expected_scores: dict[str, float], release: str
) -> None:
    """Raise `UserError` unless `verdict`, the scorer's result for the self-test, has `expected_scores` by category.

    `release` is the ParseBench version that the error message recommends.
    """
    scores = {measure.category: round(measure.earned, 9) for measure in verdict.measures}
    if scores != expected_scores:
        raise UserError(
            f"The scorer from {identity.origin} ({identity.version}) scores the self-test page {scores}, "
            f"expected {expected_scores}. Use ParseBench release {release} in a rebuilt environment."
        )
