"""Compare scores with `opb grade` on the sample set, which has every test type."""

import io
import json
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from omni_parse_bench import data, vocab
from omni_parse_bench.harness.providers import llm
from omni_parse_bench.scorers import unit_tests
from PIL import Image

from parseproof.errors import UserError
from parseproof.execution.workers import ResourceLimits
from parseproof.formats.pages import Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import PageScore, Scoring
from parseproof.sample.pages import build_sample_pages
from parseproof.scoring.aggregate import compute_category_scores, compute_overall
from parseproof.scoring.job import CoverageRequirements, score_pages
from parseproof.scoring.pool import ScorerConfig
from parseproof.storage import read_json, read_rows, write_json, write_rows
from parseproof.suites.omni_parse_bench import scorer
from parseproof.suites.omni_parse_bench.pages import list_pages, render_page
from parseproof.suites.omni_parse_bench.sample import FORM_LINES, write_sample
from parseproof.suites.omni_parse_bench.saved import export_omni_parse_bench, read_saved
from tests.scoring.test_revisions import generate_noisy_prediction

OPB_EXECUTABLE = Path(sys.executable).with_name("opb")


@pytest.fixture(scope="module")
def sample_root(tmp_path_factory):
    write_sample(directory := tmp_path_factory.mktemp("sample"))
    return directory


def build_predictions(has_boxes=True):
    rows = [generate_noisy_prediction(page.name, page.elements) for page in build_sample_pages()]
    rows += [Prediction(key="blank", markdown=""), Prediction(key="form", markdown="\n\n".join(FORM_LINES))]
    return rows if has_boxes else [Prediction(key=row.key, markdown=row.markdown) for row in rows]


def score_with_parseproof(sample_root, directory, rows):
    paths = {name: directory / "a/b" / name for name in ("source", "catalog", "predictions", "page_scores", "scoring")}
    write_json(paths["source"], Source(root=str(sample_root), origin="generated"))
    write_rows(paths["catalog"], list_pages(sample_root))
    write_rows(paths["predictions"], rows)
    scorer_config, requirements = (
        ScorerConfig("omni_parse_bench", {}, "official"),
        CoverageRequirements(allow_partial=True),
    )
    score_pages(
        **paths,
        scorer=scorer_config,
        limits=ResourceLimits(300, 0),
        rescore=False,
        requirements=requirements,
        worker_count=1,
    )
    pages = list(read_rows(paths["page_scores"], PageScore))
    verdicts = {test.id: "pass" if test.score else "fail" for page in pages for test in page.tests}
    return SimpleNamespace(pages=pages, verdicts=verdicts, official=read_json(paths["scoring"], Scoring).official)


def export_run(directory, rows):
    write_rows(directory / "rows.jsonl", rows)
    export_omni_parse_bench(directory / "rows.jsonl", directory / "run")
    return directory / "run"


def score_with_opb(sample_root, run, *options):
    subprocess.run([OPB_EXECUTABLE, "grade", run, "--dataset", sample_root, *options], check=True, capture_output=True)
    (results_directory,) = run.glob("unit_tests*")
    lines = [json.loads(line) for path in results_directory.glob("details/*") for line in path.read_text().splitlines()]
    verdicts = {line["test_id"]: line["result"] for line in lines if line["result"] != "unsupported"}
    summary = json.loads((results_directory / "summary.json").read_bytes())
    families = {name: 100 * family["score"] for name, family in summary["families"].items()}
    families["text + tables"] = (families["text"] + families["tables"]) / 2
    return SimpleNamespace(verdicts=verdicts, score=summary["score"], families=families)


def test_sample_has_every_test_type_and_passes_official_check(sample_root):
    assert {test.test_type for test in unit_tests.check(data.read_manifest(sample_root)[1])} == set(vocab.FAMILIES)
    assert list_pages(sample_root)[0].attributes == {"suite": ["table"], "language": ["eng"], "tag": ["table"]}


@pytest.mark.long
def test_run_and_saved_copy_match_opb_grade(sample_root, tmp_path):
    run = export_run(tmp_path, build_predictions())
    direct = score_with_parseproof(sample_root, tmp_path, build_predictions())
    invalid_outputs = {
        "bee-article": {"pages": [{"html": "<p>**Not** Markdown:\n\n# bees</p>"}]},
        "energy-mix": {"pages": [{"html": 7, "blocks": [{"label": "picture", "bbox": [0, 0, 1, 1]}]}]},
        "trail-guide": {"pages": []},
    }
    for key, content in invalid_outputs.items():
        write_json(run / "predictions" / f"{key}.json", content)
    write_json(run / "records/river-survey.json", {"error": {"type": "Timeout", "message": "900 s"}})
    (run / "predictions/spring-notes.json").unlink()

    expected, saved = (
        score_with_opb(sample_root, run, "--partial"),
        score_with_parseproof(sample_root, tmp_path, read_saved(run, list_pages(sample_root))[0]),
    )
    assert saved.verdicts == expected.verdicts
    assert saved.official.overall == pytest.approx(100 * expected.score, abs=1e-9)
    assert compute_category_scores(saved.pages) == pytest.approx(expected.families)
    unscored = {page.key: page.status for page in saved.pages if page.status != "scored"}
    assert unscored == {"river-survey": "failed", "spring-notes": "missing", "trail-guide": "failed"}
    unchanged_tests = [
        (page.tests, direct.pages[index].tests)
        for index, page in enumerate(saved.pages)
        if page.key not in unscored | invalid_outputs
    ]
    assert all(saved_tests == direct_tests for saved_tests, direct_tests in unchanged_tests)
    assert 50 < direct.official.overall < 95


@pytest.mark.long
def test_parser_without_boxes_gets_text_and_tables_but_no_overall_score(sample_root, tmp_path):
    run, expected = (
        score_with_parseproof(sample_root, tmp_path, build_predictions(has_boxes=False)),
        score_with_opb(sample_root, export_run(tmp_path, build_predictions(has_boxes=False)), "--outputs", "html"),
    )
    assert run.verdicts == expected.verdicts
    assert (run.official.overall, compute_overall(run.pages), expected.score) == (None, None, None)
    assert compute_category_scores(run.pages) == pytest.approx(expected.families)
    assert 100 * run.official.details["text_tables"] == pytest.approx(expected.families["text + tables"])
    assert run.official.notes == [scorer.NO_BOXES_NOTE]


def test_render_page_matches_official_harness(sample_root):
    page = list_pages(sample_root)[0]
    images = render_page(sample_root, page).data, llm.image(sample_root / "pages" / f"{page.key}.pdf")
    actual, expected = (Image.open(io.BytesIO(image)) for image in images)
    assert (actual.size, actual.convert("RGB").tobytes()) == (expected.size, expected.tobytes())


def test_corrupt_dataset_or_package_is_rejected(sample_root, tmp_path, monkeypatch):
    shutil.copytree(sample_root, tmp_path / "copy")
    (tmp_path / "copy/manifest.parquet").write_text("page_id\n")
    with pytest.raises(UserError, match=r"copy/manifest\.parquet cannot be used"):
        list_pages(tmp_path / "copy")
    with pytest.raises(UserError, match=r"gold file is invalid: p: test 't' lacks"):
        scorer.OmniParseBenchScorer("official").score(
            {"page_id": "p", "gold": {"tests": [{"id": "t"}]}}, Prediction(key="", markdown="")
        )
    monkeypatch.setattr(scorer, "RELEASE_SHA256", "0")
    with pytest.raises(UserError, match=r"is not omni-parse-bench 1\.14\.0 as it was released"):
        scorer.OmniParseBenchScorer("official")
