"""A category's weight in `overall` follows the number of documents that have it, and the entry's `weights`."""

import pytest

from parseproof.analysis.intervals import index_documents
from parseproof.analysis.slices import compute_slices
from parseproof.analysis.summary_fields import compute_summary_fields
from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import PageScore
from parseproof.planning.config import load_config
from parseproof.planning.plan import Plan
from parseproof.suites.truth.scorer import make_scorer

TEXT = "# Fees\n\nShips pay by the day."


def compute_weighted_summary(weights):
    """Score seven documents that are read correctly, apart from the only formula."""
    entry = {"suite": "truth", "path": ".", "options": {"weights": weights}}
    options = Plan(load_config({"benchmarks": {"mine": entry}})).get_benchmark("mine")["options"]
    scorer, pages = make_scorer(options, "official", None), []
    scorer.prove([])
    for index, key in enumerate("abcdefg"):
        verdict = scorer.score(TEXT + "\n\n$$x^2$$" * (index == 0), Prediction(key=key, markdown=TEXT))
        fields = {"measures": verdict.measures, "metrics": verdict.metrics, "attributes": {"folder": [str(index // 2)]}}
        pages.append(PageScore(key=key, source=key, document=key, status="scored", **fields))
    official = scorer.summarise(pages)
    return compute_summary_fields(pages, compute_slices(pages, index_documents(pages)), official), official.details


@pytest.mark.parametrize(
    ("weights", "formula_weight", "slice_score"),
    [({}, 1 / 22, 600 / 7), ({"formulas": 0}, 0, 100), ({"formulas": 3, "headings": 0.5}, 3 / 20.5, 62.5)],
)
def test_overall_interval_and_slices_use_the_same_weights(weights, formula_weight, slice_score):
    summary_fields, details = compute_weighted_summary(weights)
    assert summary_fields["overall"] == pytest.approx(100 * (1 - formula_weight)) == summary_fields["overall_all_pages"]
    assert details["weight_formulas"] == pytest.approx(formula_weight)
    assert summary_fields["slices"]["folder"]["0"].score == pytest.approx(slice_score)
    assert (summary_fields["categories"]["formulas"].score, summary_fields["categories"]["headings"].score) == (0, 100)
    low, high = summary_fields["intervals"].overall
    assert low < summary_fields["overall"] <= high
    assert high > 99  # a sample without the one formula scores 100


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"formula": 1}, "formula"),
        ({"tables": -1}, "tables"),
        (dict.fromkeys(["text", "reading_order", "tables", "formulas", "headings"], 0), "at least one above 0"),
    ],
)
def test_invalid_weights_are_rejected(weights, message):
    with pytest.raises(UserError, match=message):
        compute_weighted_summary(weights)
