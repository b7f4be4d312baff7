"""Compare with the official scorers' saved verdicts on public pages."""

import json

import pytest

from tests.olmocr.support import score_directory


def collect_verdicts(pages, is_selected):
    return {
        test["id"]: test["repeats"] for page in pages for test in page.metrics["tests"] if is_selected(test["type"])
    }


@pytest.mark.parametrize("name", ["sample_data", "prerelease"])
def test_saved_official_verdicts_are_reproduced(shared, maths_scorer, name):
    data = shared / "data/olmocr"
    evalscope = json.loads((data / f"results/{name}.evalscope_1.14.1.json").read_text())
    olmocr = json.loads((data / f"results/{name}.olmocr_0.4.27.json").read_text())
    for candidate, expected in evalscope.items():
        pages = score_directory(maths_scorer, data / name, data / name / candidate)
        maths = {test: repeats for test, repeats in olmocr[candidate].items() if test not in expected}
        assert collect_verdicts(pages, lambda kind: kind != "math") == expected
        assert collect_verdicts(pages, lambda kind: kind == "math") == maths


def test_olmocr_pipeline_score_matches_official(shared, maths_scorer):
    data = shared / "data/olmocr/sample_data"
    result = maths_scorer.summarise(score_directory(maths_scorer, data, data / "olmocr_pipeline"))
    assert round(result.overall, 1) == 94.3
    assert result.details["pass_rate_by_source"] == pytest.approx({"baseline": 95, "blanks": 100, "dataset": 8700 / 99})
