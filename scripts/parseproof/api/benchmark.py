"""`open_benchmark`: score one page at a time, as a training loop does."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec

from parseproof.analysis.page_scores import compute_page_scores
from parseproof.api.resources import build_interpreter, list_pages, resolve_dataset, resolve_scorer_checkout
from parseproof.errors import UserError
from parseproof.execution.workers import ResourceLimits, TaskFailure, WorkerPool
from parseproof.formats.pages import CatalogPage
from parseproof.formats.scores import PageScore, Verdict
from parseproof.planning.config import Config, load_config, read_suite
from parseproof.storage import write_json

_SELF_TEST_TIMEOUT_SECONDS = 600


class ScoredPage(NamedTuple):
    score: float | None  # from 0 to 100, as in `pages.csv`; None if the page has nothing to score
    failed_rules: list[str]  # one readable line for each of the page's tests that failed


class _RemoteScorer:
    """Calls the functions of `api.remote` in the scorer's environment, with one worker pool per calling process.

    `session_path` is the JSON file from which the workers read the scorer's config, the dataset's path and its pages.
    """

    def __init__(self, session_path: Path, start_pool: Callable[[], WorkerPool]) -> None:
        self._session_path, self._start_pool = str(session_path), start_pool
        self._pools_by_pid = {os.getpid(): start_pool()}

    def call_worker(
        self, error_prefix: str, function: str, *arguments: str, timeout_seconds: float | None = None
    ) -> Any:
        if os.getpid() not in self._pools_by_pid:  # a forked process, such as a PyTorch data loader's worker
            self._pools_by_pid[os.getpid()] = self._start_pool()
        call = f"parseproof.api.remote:{function}"
        result = (
            self._pools_by_pid[os.getpid()]
            .submit(call, self._session_path, *arguments, timeout_seconds=timeout_seconds)
            .result()
        )
        if isinstance(result, TaskFailure):
            raise UserError(f"{error_prefix}: {result.cause}")
        return result

    def close(self) -> None:
        if pool := self._pools_by_pid.get(os.getpid()):
            pool.close()


class Benchmark:
    """An open benchmark, which scores the Markdown of one page at a time."""

    pages: list[str]  # the page keys
    catalog: dict[str, CatalogPage]  # each page's `source`, `page` and `categories`, by key
    root: Path  # the dataset's directory

    def __init__(self, root: Path, pages: list[CatalogPage], scorer: _RemoteScorer) -> None:
        self.root, self.pages, self.catalog = root, [page.key for page in pages], {page.key: page for page in pages}
        self._scorer = scorer

    def score(self, key: str, markdown: str) -> ScoredPage:
        """Score `markdown` as the prediction for the page `key`. Thread-safe.

        Raises `UserError` if the scorer fails or exceeds its time or memory limit. The benchmark remains usable.
        """
        if key not in self.catalog:
            raise UserError(f"No page has the key {key!r}. Use a key from `pages`, such as {self.pages[0]!r}.")
        if not isinstance(markdown, str):
            raise TypeError(f"the prediction for {key} must be a str, not {type(markdown).__name__}")
        response = self._scorer.call_worker(f"{key} could not be scored", "score_page", key, markdown)
        verdict = msgspec.json.decode(response, type=Verdict)
        page = PageScore(key=key, source=key, document=key, status="scored", measures=verdict.measures)
        # The scores are by category, and the key None has the overall score.
        return ScoredPage(0.0 if verdict.missing else compute_page_scores(page).get(None), verdict.failed_rules)


@contextmanager
def open_benchmark(
    name: str, data: str | Path | None = None, *, workers: int = 1, config: Config | None = None
) -> Iterator[Benchmark]:
    """Open the benchmark `name` or, with a local dataset in `data`, the suite (benchmark plugin) `name`.

    `config` has the keys of a config file. The scorer runs in a separate environment, in up to `workers` processes.
    The environment is built, and the dataset is downloaded, on first use.
    """
    effective_config = _load_effective_config(str(name), data, config or {})
    entry = effective_config["benchmarks"][effective_config["benchmark"]]
    suite = read_suite(entry["suite"])
    with TemporaryDirectory(prefix="parseproof-") as temporary_directory:
        scratch_directory = Path(temporary_directory)
        source = resolve_dataset(name, entry, suite, scratch_directory)
        pages = list_pages(entry, suite, source, scratch_directory)
        # The fast engine is an accelerated version of the official scorer. A workflow run checks some of its scores
        # against the official ones, and this API does not, so here `engine: auto` selects the official scorer.
        engine = "fast" if effective_config["engine"] == "fast" and suite.get("fast_engine") else "official"
        scorer_config = {"suite": entry["suite"], "options": entry["options"], "engine": engine}
        scorer_config["checkout"] = resolve_scorer_checkout(entry, scratch_directory)
        write_json(scratch_directory / "session.json", {"scorer": scorer_config, "source": source, "pages": pages})

        limits = ResourceLimits(effective_config["score_timeout_seconds"], effective_config["score_memory_mb"])
        start_pool = partial(WorkerPool, workers, limits, build_interpreter(suite["environments"]["scorer"]))
        with closing(_RemoteScorer(scratch_directory / "session.json", start_pool)) as scorer:
            scorer.call_worker(
                "The scorer failed its self-test", "run_self_test", timeout_seconds=_SELF_TEST_TIMEOUT_SECONDS
            )
            yield Benchmark(Path(source.root), pages, scorer)


def _load_effective_config(name: str, data: str | Path | None, config: Config) -> Config:
    if not data:
        return load_config(config, {"benchmark": name})
    entry = {"path": str(data)}
    if name not in load_config(config)["benchmarks"]:
        name, entry["suite"] = "opened-dataset", name  # `name` is a suite: define a benchmark, with an arbitrary name
    return load_config(config, {"benchmark": name, "benchmarks": {name: entry}})
