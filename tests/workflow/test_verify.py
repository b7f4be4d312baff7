import pytest

from parseproof.formats.scores import OfficialResult
from parseproof.runs.verify import verify_directory
from tests.analysis.runs import make_page, make_score


@pytest.mark.parametrize(
    ("official", "is_valid"),
    [
        (OfficialResult(overall=100), True),
        (OfficialResult(overall=50, counts_all_pages=True), True),
        (OfficialResult(overall=50), False),
        (OfficialResult(overall=70, counts_all_pages=True), False),
    ],
)
def test_partial_summary_is_checked_by_benchmark_aggregation_rule(tmp_path, official, is_valid):
    score = make_score(
        tmp_path, [make_page("a", 1), make_page("b", 0, status="missing")], scoring={"official": official}
    )
    assert (verify_directory(score).errors[score / "summary.json"] == "has no receipt") == is_valid
