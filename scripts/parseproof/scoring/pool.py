"""Score pages in resource-limited workers, slowest first, reusing cached results.

A `Verdict` is a scorer's result for one page, and `rules` are the page's annotations. The "official" engine runs the
benchmark's scorer unmodified; the "fast" engine replaces its slowest functions, and is audited: a sample of
the pages is scored with both. A suite is the package that implements a benchmark.
"""

import logging
import random
import shutil
import time
from collections.abc import Iterable
from concurrent.futures import wait
from functools import cache
from math import ceil, isclose
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

import msgspec
from msgspec import Struct

from parseproof.errors import UserError, format_names
from parseproof.execution.progress import create_progress_bar
from parseproof.execution.workers import ResourceLimits, TaskFailure, WorkerPool, map_with_limits
from parseproof.formats.pages import Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import CachedVerdict, ScorerIdentity, Verdict
from parseproof.scoring.identity import build_cache_identity
from parseproof.storage import open_atomic, read_text
from parseproof.storage.hashes import hash_bytes
from parseproof.storage.journal import append_entry, read_entries
from parseproof.suites import Scorer, load_suite_module

logger = logging.getLogger(__name__)

AUDIT_FRACTION = 0.02  # of the pages
MIN_AUDIT_PAGE_COUNT = 2
MIN_AUDIT_TIMEOUT_SECONDS = 2.0
TOLERANCE = 1e-9  # the maximum absolute difference between two scores that count as equal


class ScorerConfig(Struct):
    suite: str
    options: dict[str, Any]
    engine: str  # "auto", "fast" or "official"
    checkout: Source | None = None  # a git checkout of the official scorer's source


class ScoreCacheConfig(NamedTuple):
    root: Path
    # The file that this job appends to, relative to a scorer's cache directory. Its sibling files are read too.
    verdict_file: Path
    is_readable: bool  # if False, cached verdicts are ignored, and new ones are still written


class _Task(NamedTuple):
    engine: str
    prediction: Prediction
    cache_directory: Path | None


# Set before the workers are forked, so that the rules are not sent with each task.
_config: ScorerConfig
_rules: dict[str, Any]


class ScorePool:
    """Scores predictions. Create only one per process: the workers inherit its configuration from globals.

    `engine` is the engine in use. It changes from "fast" to "official" if the fast engine fails a check, and
    `fallback_reason` then says why.
    """

    def __init__(self, config: ScorerConfig, rules: dict[str, Any], worker_count: int, limits: ResourceLimits) -> None:
        global _config, _rules
        _config, _rules = config, rules
        _get_scorer.cache_clear()
        self.scorer = _get_scorer("official")
        self.stats: dict[str, Any] = {"scored": 0, "from_cache": 0}  # for the job's receipt
        self.fallback_reason: str | None = None
        self.rule_digests = {key: _compute_digest(page_rules) for key, page_rules in rules.items()}
        self._worker_count, self._limits = worker_count, limits
        self._scoring_seconds = 0.0
        self._cache: ScoreCacheConfig | None = None
        self._set_engine(_resolve_engine(config, self.scorer.identity))

    def use_cache(self, cache_config: ScoreCacheConfig) -> None:
        """Cache the verdicts. If the fast engine has failed an audit in this cache, use the official engine."""
        self._cache = cache_config
        if (marker := self._get_mismatch_marker(cache_config)).exists():
            self._fall_back(read_text(marker))
        else:
            self._set_engine(self.engine)

    def run_self_test(self, limits: ResourceLimits) -> None:
        """Raise `UserError` if the scorer fails its self-test. Engine "auto" first retries with the official engine."""
        ((_, result),) = map_with_limits(_run_self_test, [self.engine], worker_count=1, limits=limits)
        if not isinstance(result, TaskFailure):
            return
        if (_config.engine, self.engine) != ("auto", "fast"):
            raise UserError(f"The scorer failed its self-test: {result.cause}")
        self._fall_back(f"it failed its self-test: {result.cause}")
        self.run_self_test(limits)

    def score(self, predictions: Iterable[Prediction]) -> dict[str, Verdict | TaskFailure]:
        """Return the result for each prediction, by page key."""
        rows = list(predictions)
        cache_keys = {row.key: self._compute_cache_key(row) for row in rows}
        uncached = {cache_keys[row.key]: row for row in rows if cache_keys[row.key] not in self._results}
        self.stats["scored"] += len(uncached)
        self.stats["from_cache"] += len(cache_keys) - len(uncached)
        for prediction, result in create_progress_bar("Scoring", self._run_tasks(uncached.values()), len(uncached)):
            cache_key = cache_keys[prediction.key]
            self._results[cache_key] = result
            if self._cache and _is_deterministic(result):
                append_entry(self._get_verdict_file(self._cache), CachedVerdict(cache_key=cache_key, verdict=result))
        return {key: self._results[cache_key] for key, cache_key in cache_keys.items()}

    def audit_fast_engine(self, predictions: list[Prediction]) -> None:
        """Compare the fast verdicts of a seeded sample of `predictions` with the official engine's, in new workers.

        On a mismatch, delete the fast engine's cache and switch to the official engine; the caller must score again.
        The timeout is the time spent scoring so far. The quickest pages run first, so that a slow one cannot use it up.
        """
        sample_size = max(MIN_AUDIT_PAGE_COUNT, ceil(AUDIT_FRACTION * len(predictions)))
        sample = random.Random(0).sample(predictions, min(sample_size, len(predictions)))
        # Include the quickest page that has content to score, so that one is likely to finish before the timeout.
        nonempty_rows = [row for row in predictions if row.markdown.strip() and self._estimate_scoring_time(row)]
        if nonempty_rows and (quickest := min(nonempty_rows, key=self._estimate_scoring_time)) not in sample:
            sample[-1] = quickest
        sample.sort(key=self._estimate_scoring_time)
        started = time.monotonic()
        with WorkerPool(min(self._worker_count, len(sample)), self._limits) as pool:
            futures = [pool.submit(_score_task, self._build_task("official", row)) for row in sample]
            done, _ = wait(futures, max(MIN_AUDIT_TIMEOUT_SECONDS, self._scoring_seconds))

        equal_keys, differing_keys = set[str](), set[str]()
        for row, future in zip(sample, futures, strict=True):
            fast = self._results[self._compute_cache_key(row)]
            if future in done and _is_deterministic(official := future.result()) and _is_deterministic(fast):
                (equal_keys if _has_equal_measures(official, fast) else differing_keys).add(row.key)
        self.stats["audit"] = {
            "equal": sorted(equal_keys),
            "different": sorted(differing_keys),
            "unfinished": sorted({row.key for row in sample} - equal_keys - differing_keys),
            "seconds": round(time.monotonic() - started, 3),
        }
        if differing_keys:
            reason = f"its scores differed from the official engine's on {format_names(sorted(differing_keys))}."
            if self._cache:
                with open_atomic(self._get_mismatch_marker(self._cache)) as file:
                    file.write(reason.encode())
                shutil.rmtree(self._get_cache_directory(self._cache), ignore_errors=True)  # other jobs may write to it
            self._fall_back(reason)
        elif sample and not equal_keys:
            logger.warning("The official engine finished no page before the audit's timeout: no page was audited.")

    def _fall_back(self, reason: str) -> None:
        self.fallback_reason = reason
        self._set_engine("official")

    def _set_engine(self, engine: str) -> None:
        """Select `engine`, and replace the results in memory with its cached verdicts."""
        self.engine = self.stats["engine"] = engine
        self._scorer_digest = _compute_digest(
            [build_cache_identity(_config.suite, self.scorer.identity), _config.options, engine]
        )
        self._results: dict[str, Verdict | TaskFailure] = {}
        if self._cache and self._cache.is_readable:
            for path in self._get_verdict_file(self._cache).parent.glob("*.jsonl"):
                self._results |= {entry.cache_key: entry.verdict for entry in read_entries(path, CachedVerdict)}

    def _get_cache_directory(self, cache_config: ScoreCacheConfig) -> Path:
        """Return the directory of everything that is cached for the scorer, its options and the current engine."""
        return cache_config.root.absolute() / "by_scorer" / self._scorer_digest[:16]

    def _get_verdict_file(self, cache_config: ScoreCacheConfig) -> Path:
        return self._get_cache_directory(cache_config) / "verdicts" / cache_config.verdict_file

    def _get_mismatch_marker(self, cache_config: ScoreCacheConfig) -> Path:
        """Return the file that records why the fast engine failed an audit."""
        return self._get_cache_directory(cache_config).with_suffix(".mismatch")

    def _run_tasks(self, predictions: Iterable[Prediction]) -> Iterable[tuple[Prediction, Verdict | TaskFailure]]:
        tasks = [
            self._build_task(self.engine, row)
            for row in sorted(predictions, key=self._estimate_scoring_time, reverse=True)
        ]
        worker_count, started = min(self._worker_count, len(tasks)), time.monotonic()
        for task, result in map_with_limits(_score_task, tasks, worker_count, self._limits, backlog=len(tasks)):
            yield task.prediction, result
        self._scoring_seconds += time.monotonic() - started

    def _build_task(self, engine: str, prediction: Prediction) -> _Task:
        # Each engine has a separate directory, so that the audit cannot reuse the fast engine's results.
        if self._cache and self._cache.is_readable:
            return _Task(engine, prediction, self._get_cache_directory(self._cache) / engine)
        return _Task(engine, prediction, None)

    def _estimate_scoring_time(self, row: Prediction) -> float:
        """Return the scorer's estimate, in arbitrary units."""
        return self.scorer.effort(_rules[row.key], row)

    def _compute_cache_key(self, row: Prediction) -> str:
        # These are all the fields of a prediction that a scorer may read.
        content = [row.markdown, row.blocks, row.repeats, None if row.native is msgspec.UNSET else row.native]
        geometry = [row.image_size or None, row.rotations or None]
        return _compute_digest([self._scorer_digest, self.rule_digests[row.key], *content, *geometry])


def _resolve_engine(config: ScorerConfig, identity: ScorerIdentity) -> str:
    """Resolve "auto" to "fast" if tests show equal scores for this version of the scorer, or else to "official"."""
    if config.engine != "auto":
        return config.engine
    tested_sources = getattr(load_suite_module(config.suite, "scorer"), "FAST_ENGINE_SOURCES", ())
    return "fast" if identity.sha256 in tested_sources else "official"


@cache
def _get_scorer(engine: str) -> Scorer:
    scorer: Scorer = load_suite_module(_config.suite, "scorer").make_scorer(_config.options, engine, _config.checkout)
    return scorer


def _run_self_test(engine: str) -> None:
    """Call the scorer's self-test, `prove`, which raises if it fails."""
    _get_scorer(engine).prove(list(_rules.values()))


def _score_task(task: _Task) -> Verdict:
    scorer = _get_scorer(task.engine)
    # The optional `use_folder` method gives the scorer a directory for its own cache.
    if task.cache_directory and hasattr(scorer, "use_folder"):
        scorer.use_folder(task.cache_directory)
    verdict = scorer.score(_rules[task.prediction.key], task.prediction)
    # A JSON round trip makes a new verdict identical to a cached one.
    return msgspec.json.decode(msgspec.json.encode(verdict), type=Verdict)


def _is_deterministic(result: Verdict | TaskFailure) -> TypeGuard[Verdict]:
    """Return whether `result` is a verdict whose `unsteady` (why its score may vary by run) is empty."""
    return isinstance(result, Verdict) and not result.unsteady


def _compute_digest(value: Any) -> str:
    return hash_bytes(msgspec.json.encode(value, order="deterministic"))


def _has_equal_measures(first: Verdict, second: Verdict) -> bool:
    """Compare the earned and possible points per category and `term` (the position in the overall score's formula)."""
    return len(first.measures) == len(second.measures) and all(
        (left.category, left.term, left.possible) == (right.category, right.term, right.possible)
        and isclose(left.earned, right.earned, rel_tol=0, abs_tol=TOLERANCE)
        for left, right in zip(first.measures, second.measures, strict=True)
    )
