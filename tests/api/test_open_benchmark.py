import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import parseproof
from parseproof.api import resources
from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.storage import write_json
from parseproof.suites.pulsebench.dataset import read_ground_truth
from parseproof.suites.pulsebench.sample import write_sample
from tests.support.hub import Hub

SUITE_FILES = {
    "suite.yaml": "title: Toy\nprompt: Read.\nenvironments: {pages: core, scorer: core}",
    "pages.py": """
from parseproof.formats.pages import CatalogPage
def list_pages(root):
    return [CatalogPage(key="a", source="a", document="a")]
""",
    "scorer.py": """
import os
from parseproof.formats.scores import Measure, Verdict
def load_rules(root, pages):
    return {"a": "right"}
class make_scorer:
    def __init__(self, *_): pass
    def prove(self, rules): pass
    def score(self, rules, prediction):
        if prediction.markdown == "crash":
            os._exit(7)
        return Verdict(measures=[Measure(category="c", term=("c",), earned=float(prediction.markdown == rules))])
""",
}


@pytest.fixture
def current_interpreter(monkeypatch):
    monkeypatch.setattr(resources, "ensure_environment_python", lambda _: Path(sys.executable))


@pytest.mark.workflow
def test_pages_are_scored_in_scorer_environment(tmp_path):
    (tmp_path / "a.pdf.md").write_text("one two three four")
    with parseproof.open_benchmark("truth", tmp_path) as benchmark:
        assert benchmark.pages == ["a.pdf"]
        assert benchmark.score("a.pdf", "one two three four") == (100, [])
        assert benchmark.score("a.pdf", "").score == 0
        assert benchmark.score("a.pdf", "one two three").failed_rules == ["text: 1 missing, such as: four"]
        with pytest.raises(UserError, match=r"such as 'a\.pdf'"):
            benchmark.score("b.pdf", "")


def test_previous_download_is_reused_and_absent_prediction_scores_zero(current_interpreter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sample(root := tmp_path / "resources/sources/tables")
    write_json(root.with_suffix(".json"), Source(root="resources/sources/tables", origin="a/b", revision="1"))
    monkeypatch.setattr(resources, "_download", None)
    entry = {"suite": "pulsebench", "repo": "a/b", "revision": "1"}
    with parseproof.open_benchmark("tables", config={"benchmarks": {"tables": entry}}) as benchmark:
        assert {benchmark.score(*page).score for page in read_ground_truth(root).items()} == {100}
        assert benchmark.score(benchmark.pages[0], "").score == 0


def test_dataset_is_downloaded_once(current_interpreter, tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "DOWNLOAD_DIRECTORY", tmp_path / "downloads")
    entry, suite = {"repo": "org/set", "revision": "1" * 40}, {"download": ["*.jsonl"]}
    with Hub() as hub:
        hub.add("dataset", "org/set", "1" * 40, {"table.jsonl": b"{}"})
        for name, value in {"HF_ENDPOINT": hub.url, "HF_HOME": tmp_path / "hub", "HF_HUB_DISABLE_TELEMETRY": 1}.items():
            monkeypatch.setenv(name, str(value))
        for name in ("HF_TOKEN", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
        source = resources.resolve_dataset("set", entry, suite, tmp_path)
    assert Path(source.root, "table.jsonl").read_text() == "{}"
    monkeypatch.setattr(resources, "run_step_in_environment", None)
    assert resources.resolve_dataset("set", entry, suite, tmp_path) == source


def test_scoring_survives_crash_and_supports_threads_and_forks(current_interpreter, tmp_path):
    for name, text in SUITE_FILES.items():
        (tmp_path / name).write_text(text)
    with parseproof.open_benchmark(str(tmp_path), tmp_path, workers=2) as benchmark:
        with pytest.raises(UserError, match="a could not be scored: its worker crashed with status 7"):
            benchmark.score("a", "crash")
        with ThreadPoolExecutor(4) as threads:
            assert [page.score for page in threads.map(benchmark.score, "a" * 20, ["right", ""] * 10)] == [100, 0] * 10
        child_process = multiprocessing.get_context("fork").Process(
            target=lambda: sys.exit(int(benchmark.score("a", "right")[0]))
        )
        child_process.start()
        child_process.join()
        assert (child_process.exitcode, benchmark.score("a", "right").score) == (100, 100)
