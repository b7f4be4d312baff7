"""The scoring job, with a stub scorer whose behaviour each prediction's text selects."""

import os
import sys
import time
from types import SimpleNamespace

import pytest
from msgspec import structs

from parseproof.errors import UserError
from parseproof.execution.workers import ResourceLimits
from parseproof.formats.pages import CatalogPage, Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import (
    CachedVerdict,
    Measure,
    OfficialResult,
    PageScore,
    ScorerIdentity,
    Scoring,
    Verdict,
)
from parseproof.scoring import pool
from parseproof.scoring.aggregate import compute_overall
from parseproof.scoring.job import CoverageRequirements, score_pages
from parseproof.scoring.pool import ScorerConfig
from parseproof.storage import read_json, read_rows, write_json, write_rows


class ToyScorer:
    identity = ScorerIdentity(name="toy", version="1", origin="test", sha256="tested", revision=1)
    error = 0
    cache_directory = None

    def __init__(self, options, engine, checkout):
        self.options, self.engine = options, engine
        self.is_stalled = engine == "official" and options.get("official_stalls")
        if engine == "fast":  # patches the whole process, as a suite may; the audit must still detect the error
            ToyScorer.error = options.get("fast_error", 0)

    def prove(self, rules):
        if self.engine in self.options.get("broken_engines", ()):
            raise UserError("The known case scored 0. Reinstall it.")

    def effort(self, rules, prediction):
        return len(prediction.markdown)

    def score(self, rules, prediction):
        if self.is_stalled:
            time.sleep(600)
        failures = {
            "hang": lambda: time.sleep(600),
            "crash": lambda: os._exit(9),
            "allocate": lambda: bytearray(1 << 36),
        }
        failures.get(prediction.markdown, int)()
        earned = (prediction.markdown == rules) - self.error
        return Verdict(
            measures=[Measure(category="text", term=("text",), earned=earned)],
            metrics={"value": earned, "cache_directory": self.cache_directory},
            unsteady="a timeout" if prediction.markdown == "slow" else None,
        )

    def use_folder(self, cache_directory):
        self.cache_directory = str(cache_directory)

    def summarise(self, pages):
        values = [page.metrics["value"] for page in pages if page.status == "scored"]
        return OfficialResult(overall=100 * sum(values) / len(values) + self.options.get("sum_error", 0))


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "MIN_AUDIT_TIMEOUT_SECONDS", 120)

    def score(
        *predictions, rescore=False, engine="official", ground_truth="right", options=None, sources=None, **requirements
    ):
        module = SimpleNamespace(
            make_scorer=ToyScorer, load_rules=lambda _, pages: {row.key: ground_truth + row.key for row in pages}
        )
        if sources is not None:
            module.FAST_ENGINE_SOURCES = sources
        monkeypatch.setitem(sys.modules, "parseproof.suites.toy.scorer", module)
        paths = {
            name: tmp_path / "run" / "files" / name
            for name in ("source", "catalog", "predictions", "page_scores", "scoring")
        }
        keys = "abc"[: len(predictions)]
        write_json(paths["source"], Source(root=".", origin="test"))
        write_rows(paths["catalog"], [CatalogPage(key=key, source=f"{key}.pdf", document=key) for key in keys])
        texts = {
            key: prediction + key if prediction == "right" else prediction
            for key, prediction in zip(keys, predictions, strict=True)
        }
        write_rows(paths["predictions"], [Prediction(key=key, markdown=text) for key, text in texts.items() if text])
        scorer_config = ScorerConfig("toy", options or {}, engine)
        limits = ResourceLimits(2 if "hang" in predictions else 60, 16384)
        stats = score_pages(
            **paths,
            scorer=scorer_config,
            limits=limits,
            rescore=rescore,
            requirements=CoverageRequirements(**requirements),
            worker_count=2,
        )
        return SimpleNamespace(
            stats=stats,
            pages=list(read_rows(paths["page_scores"], PageScore)),
            scoring=read_json(paths["scoring"], Scoring),
        )

    return score


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ("hang", "time limit of 2 s"),
        ("crash", "crashed with status 9"),
        ("allocate", "memory limit"),
        (None, "no prediction"),
    ],
)
def test_failed_page_is_reported_and_other_scores_are_cached(score, failure, cause):
    with pytest.raises(UserError, match=rf"1 of 3 pages have no score:\s+b \(b.pdf, page 1\): .*{cause}"):
        score("right", failure, "right")
    rerun = score("right", "right", "right")
    assert (rerun.stats["scored"], rerun.stats["from_cache"]) == (1, 2)


def test_failed_page_scores_zero_and_is_not_cached(score):
    for _ in range(2):
        run = score("right", "crash", "right", allow_partial=True)
        assert [page.status for page in run.pages] == ["scored", "failed", "scored"]
        assert (run.scoring.official.overall, compute_overall(run.pages)) == (100, pytest.approx(200 / 3))
    assert run.stats["scored"] == 1


def test_nondeterministic_verdict_is_reported_and_not_cached(score):
    for scored_count in (2, 1):
        run = score("right", "slow")
        assert run.stats["scored"] == scored_count
        assert run.scoring.notes == ["These pages' scores are nondeterministic, and are not cached: b (a timeout)."]
    assert score("slow", engine="fast", options={"fast_error": 0.5}).stats["audit"]["unfinished"] == ["a"]


def test_equal_scorers_share_cache_directory(score):
    def get_cache_directory(prediction, **change):
        return score(prediction, **change).pages[0].metrics["cache_directory"]

    assert get_cache_directory("one") == get_cache_directory("two") != get_cache_directory("one", engine="fast")
    assert get_cache_directory("one", rescore=True) is None


def test_allow_absent_accepts_missing_page_and_rejects_failed_page(score):
    assert score("right", None, allow_absent=True).pages[1].status == "missing"
    with pytest.raises(UserError, match="crashed"):
        score("right", "crash", allow_absent=True)


@pytest.mark.parametrize("change", [{"rescore": True}, {"ground_truth": "other"}, {"options": {"strict": True}}])
def test_cache_is_bypassed_when_inputs_change(score, change):
    score("right", "wrong")
    assert score("right", "wrong").stats["scored"] == 0
    assert score("right", "wrong", **change).stats["scored"] == 2


@pytest.mark.parametrize(
    ("change", "scored_count"), [({"origin": "moved"}, 0), ({"revision": 2}, 2), ({"libraries": {"a": "2"}}, 2)]
)
def test_cache_key_depends_on_scorer_identity(score, monkeypatch, change, scored_count):
    score("right", "wrong")
    monkeypatch.setattr(ToyScorer, "identity", structs.replace(ToyScorer.identity, **change))
    assert score("right", "wrong").stats["scored"] == scored_count


def test_scorer_self_test_failure_aborts_job(score):
    with pytest.raises(UserError, match="failed its self-test: The known case scored 0"):
        score("right", options={"broken_engines": ["official"]})


def test_aggregate_mismatch_raises(score):
    with pytest.raises(ArithmeticError):
        score("right", options={"sum_error": 1e-6})


def test_full_set_requires_expected_counts(score):
    assert score("right", "wrong", full_set_pages=2, full_set_counts={"text": 2}).scoring.official.overall == 50
    with pytest.raises(UserError, match=r"the benchmark has \{'text': 1\}"):
        score("right", "wrong", full_set_pages=2, full_set_counts={"text": 1})


@pytest.mark.parametrize(
    ("engine", "sources", "expected"),
    [
        ("auto", {"tested"}, "fast"),
        ("auto", {"other"}, "official"),
        ("auto", None, "official"),
        ("fast", None, "fast"),
        ("official", {"tested"}, "official"),
    ],
)
def test_engine_is_resolved_recorded_and_audited(score, engine, sources, expected):
    run = score("right", "wrong", engine=engine, sources=sources)
    assert (run.scoring.engine, run.stats["engine"], run.scoring.notes) == (expected, expected, [])
    assert run.stats.get("audit", {}).get("equal") == (["a", "b"] if expected == "fast" else None)


@pytest.mark.parametrize("engine", ["auto", "fast"])
def test_audit_mismatch_rescores_officially_and_deletes_fast_verdicts(score, engine, tmp_path):
    settings = {"engine": engine, "sources": {"tested"}, "options": {"fast_error": 1e-6}}
    run = score("right", "wrong", "other", **settings)
    assert len(run.stats["audit"]["different"]) == 2
    assert (run.scoring.engine, [page.measures[0].earned for page in run.pages]) == ("official", [1, 0, 0])
    assert "differed from the official engine's" in run.scoring.notes[0]
    cached = [entry for path in tmp_path.glob("run/score_cache/**/*.jsonl") for entry in read_rows(path, CachedVerdict)]
    assert sorted(entry.verdict.measures[0].earned for entry in cached) == [0, 0, 1]

    rerun = score("right", "wrong", "new", **settings)
    assert (rerun.scoring.engine, rerun.scoring.notes, rerun.stats["scored"]) == ("official", run.scoring.notes, 1)


def test_fast_engine_self_test_failure_falls_back_only_with_auto(score):
    settings = {"sources": {"tested"}, "options": {"broken_engines": ["fast"]}}
    run = score("right", engine="auto", **settings)
    assert (run.scoring.engine, run.scoring.official.overall) == ("official", 100)
    assert "failed its self-test" in run.scoring.notes[0]
    with pytest.raises(UserError, match="failed its self-test"):
        score("right", engine="fast", **settings)
    with pytest.raises(UserError, match="failed its self-test"):
        score("right", engine="auto", sources={"tested"}, options={"broken_engines": ["fast", "official"]})


def test_audit_timeout_reports_unfinished_pages(score, monkeypatch, caplog):
    monkeypatch.setattr(pool, "MIN_AUDIT_TIMEOUT_SECONDS", 0.05)
    run = score("right", engine="fast", options={"official_stalls": True})
    assert (run.scoring.official.overall, run.stats["audit"]["unfinished"]) == (100, ["a"])
    assert run.stats["audit"]["seconds"] < 59, "the audit waited for the page's timeout"
    assert "no page was audited" in caplog.text
