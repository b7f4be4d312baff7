"""The scoring step: score every page of the catalog (a run's list of pages), and report those that have no score.

A `Verdict` is the scorer's result for one page: its `measures` are the earned and possible points. `rules` are a page's
annotations. The "official" engine is the benchmark's unmodified scorer, and the "fast" one an optimized equivalent.
"""

import logging
from collections import Counter
from math import isclose
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from parseproof.errors import UserError, format_errors
from parseproof.execution.workers import ResourceLimits, TaskFailure
from parseproof.formats.pages import CatalogPage, InputPage, Source
from parseproof.formats.predictions import Prediction, Unmatched, merge_page_predictions
from parseproof.formats.scores import OfficialResult, PageScore, Scoring, Verdict
from parseproof.scoring.aggregate import compute_overall
from parseproof.scoring.pool import TOLERANCE, ScoreCacheConfig, ScorePool, ScorerConfig
from parseproof.storage import read_json, read_rows, write_json, write_rows
from parseproof.storage.hashes import hash_value
from parseproof.suites import load_suite_module

logger = logging.getLogger(__name__)

_SELF_TEST_LIMITS = ResourceLimits(timeout_seconds=600, memory_mb=8192)


class CoverageRequirements(Struct):
    """The pages that must have a score for a run to succeed."""

    allow_partial: bool = False  # the user accepts missing and failed pages
    allow_absent: bool = False  # the benchmark itself allows a missing prediction
    full_set_pages: int | None = None  # the page count of the published dataset
    full_set_counts: dict[str, int] | None = None  # its page count by category


def check_scorer(source: Path, catalog: Path, scorer: ScorerConfig, checkout: Path | None = None) -> None:
    """Load the annotations and run the scorer's self-test, so that a broken scorer fails before inference."""
    _create_tested_pool(source, read_catalog(catalog)[0], scorer, checkout, worker_count=1, limits=_SELF_TEST_LIMITS)


def score_pages(
    source: Path,
    catalog: Path,
    predictions: Path,
    page_scores: Path,
    scoring: Path,
    scorer: ScorerConfig,
    limits: ResourceLimits,
    rescore: bool,
    requirements: CoverageRequirements,
    worker_count: int,
    checkout: Path | None = None,
    duplicate_free: Path | None = None,
    unmatched: Path | None = None,
    inputs: Path | None = None,
) -> dict[str, Any]:
    """Score `predictions`, and write each page's score to `page_scores` and the aggregate to `scoring`.

    The JSON files `source` and `checkout` locate the dataset and the scorer's code. `rescore` ignores cached scores.
    `duplicate_free` is a variant of `predictions` with only one copy of each table that was parsed from both the page
    and a crop; it gets a second overall score. `unmatched` lists the user's prediction files or rows that match no
    page, and `inputs` the size of each page image.
    """
    pages, continuation_keys = read_catalog(catalog)
    pool = _create_tested_pool(source, pages, scorer, checkout, worker_count, limits)
    verdict_file = Path(catalog.stem, f"{hash_value(str(page_scores))[:16]}.jsonl")
    pool.use_cache(ScoreCacheConfig(catalog.parents[1] / "score_cache", verdict_file, is_readable=not rescore))

    unmatched_files = read_json(unmatched, Unmatched) if unmatched else Unmatched(names=[])
    notes = (
        [f"These saved predictions match no page: {', '.join(unmatched_files.names)}."] if unmatched_files.names else []
    )
    if requirements.full_set_pages not in (None, len(pages)):
        notes.append(
            f"This copy of the data has {len(pages)} pages, and the published set has {requirements.full_set_pages}: "
            "its score is not comparable with published scores."
        )
    notes += _get_dataset_notes(scorer.suite, source, pages)
    image_sizes = read_image_sizes(inputs)
    rows = read_predictions(predictions, continuation_keys, image_sizes)
    scores = _score_catalog(pool, pages, rows)
    if pool.engine == "fast":
        # If a sample of pages scores differently with the official engine, the pool falls back to that engine.
        pool.audit_fast_engine([row for row in rows if row.status != "failed"])
        if pool.fallback_reason:
            scores = _score_catalog(pool, pages, rows)
    if pool.fallback_reason:
        notes.append(
            f"The official engine scored every page. The fast engine was disabled because {pool.fallback_reason}"
        )
    scores = [structs.replace(page, further_pages=continuation_keys[page.key]) for page in scores]
    _check_coverage(scores, requirements, unmatched_files)
    # `unsteady` is the reason why a page's score may differ between runs, such as a timeout.
    if nondeterministic := [f"{page.key} ({page.unsteady})" for page in scores if page.unsteady]:
        notes.append(f"These pages' scores are nondeterministic, and are not cached: {', '.join(nondeterministic)}.")

    without_duplicates = None
    if duplicate_free:
        deduplicated_scores = _score_catalog(
            pool, pages, read_predictions(duplicate_free, continuation_keys, image_sizes)
        )
        _check_coverage(deduplicated_scores, requirements, unmatched_files)
        without_duplicates = compute_overall(deduplicated_scores)

    write_rows(page_scores, scores)
    write_json(
        scoring,
        Scoring(
            scorer=pool.scorer.identity,
            engine=pool.engine,
            options=scorer.options,
            annotations_sha256=hash_value(pool.rule_digests),
            official=_compute_verified_aggregate(pool, scores),
            duplicate_free=without_duplicates,
            notes=notes,
        ),
    )
    return pool.stats | {"scorer_source": getattr(pool.scorer, "source_hashes", None)}


def read_catalog(catalog: Path) -> tuple[list[CatalogPage], dict[str, list[str]]]:
    """Return the pages that get a score, and for each the keys of the later pages that are scored as part of it."""
    rows = list(read_rows(catalog, CatalogPage))
    continuation_keys: dict[str, list[str]] = {page.key: [] for page in rows if not page.part_of}
    for page in sorted(rows, key=lambda page: page.page):
        if page.part_of:
            continuation_keys[page.part_of].append(page.key)
    return [page for page in rows if not page.part_of], continuation_keys


def read_image_sizes(inputs: Path | None) -> dict[str, tuple[int, int]]:
    return {page.key: (page.width, page.height) for page in read_rows(inputs, InputPage)} if inputs else {}


def read_predictions(
    path: Path, continuation_keys: dict[str, list[str]], image_sizes: dict[str, tuple[int, int]]
) -> list[Prediction]:
    """Return one prediction per key of `continuation_keys` that has any, merged with those of its later pages."""
    rows = {row.key: row for row in read_rows(path, Prediction)}
    for key, prediction in rows.items():
        if prediction.blocks and all(image_sizes.get(key, (0, 0))):  # a page that was not rendered has size 0
            prediction.image_size = image_sizes[key]
    return [
        row
        for key, later_keys in continuation_keys.items()
        if (row := merge_page_predictions([key, *later_keys], rows))
    ]


def _get_dataset_notes(suite: str, source: Path, pages: list[CatalogPage]) -> list[str]:
    """Return the notes for the summary from the suite's optional `dataset_notes` function."""
    get_notes = getattr(load_suite_module(suite, "scorer"), "dataset_notes", None)
    return list(get_notes(Path(read_json(source, Source).root), pages)) if get_notes else []


def _create_tested_pool(
    source: Path,
    pages: list[CatalogPage],
    scorer_config: ScorerConfig,
    checkout: Path | None,
    worker_count: int,
    limits: ResourceLimits,
) -> ScorePool:
    rules = load_suite_module(scorer_config.suite, "scorer").load_rules(Path(read_json(source, Source).root), pages)
    scorer_config = structs.replace(scorer_config, checkout=read_json(checkout, Source) if checkout else None)
    pool = ScorePool(scorer_config, rules, worker_count, limits)
    pool.run_self_test(_SELF_TEST_LIMITS)
    return pool


def _score_catalog(pool: ScorePool, pages: list[CatalogPage], predictions: list[Prediction]) -> list[PageScore]:
    prediction_errors = {row.key: "; ".join(row.errors) for row in predictions if row.status == "failed"}
    results = pool.score(row for row in predictions if row.status != "failed")
    unscored = [page.key for page in pages if not isinstance(results.get(page.key), Verdict)]
    # Scoring an empty prediction gives the maximum points of each unscored page.
    empty_results = pool.score(Prediction(key=key, markdown="") for key in unscored)

    scores = []
    for page in pages:
        page_fields: dict[str, Any] = {
            "key": page.key,
            "source": page.source,
            "page": page.page,
            "document": page.document,
        }
        page_fields |= {"attributes": page.attributes, "annotations_sha256": pool.rule_digests[page.key]}
        match results.get(page.key):
            case Verdict(missing=False) as verdict:
                verdict_fields = {name: value for name, value in structs.asdict(verdict).items() if name != "missing"}
                scores.append(PageScore(**page_fields, status="scored", **verdict_fields))
            case Verdict() as verdict:
                cause = "the benchmark counts its prediction as absent"
                scores.append(
                    PageScore(**page_fields, status="missing", cause=cause, **_build_zero_score_fields(verdict))
                )
            case TaskFailure(cause=cause):
                scores.append(
                    PageScore(
                        **page_fields, status="failed", cause=cause, **_build_zero_score_fields(empty_results[page.key])
                    )
                )
            case None:
                status: Any = "failed" if page.key in prediction_errors else "missing"
                cause = prediction_errors.get(page.key) or "it has no prediction"
                scores.append(
                    PageScore(
                        **page_fields, status=status, cause=cause, **_build_zero_score_fields(empty_results[page.key])
                    )
                )
    # The optional `settle` method adjusts page scores that depend on the results of other pages.
    return pool.scorer.settle(scores) if hasattr(pool.scorer, "settle") else scores


def _build_zero_score_fields(result: Verdict | TaskFailure) -> dict[str, Any]:
    """Return the `PageScore` fields of an unscored page: the possible points of `result`, with none earned."""
    if isinstance(result, TaskFailure):  # with no measures, the page would be omitted instead of scoring zero
        raise UserError(f"Scoring an empty prediction failed: {result.cause}. Check the dataset's annotations.")
    measures = [structs.replace(measure, earned=0.0) for measure in result.measures]
    tests = [structs.replace(test, score=0.0, reason="the page was not scored") for test in result.tests]
    return {
        "measures": measures,
        "tests": tests,
        "expected_html": result.expected_html,
    }


def _check_coverage(scores: list[PageScore], requirements: CoverageRequirements, unmatched_files: Unmatched) -> None:
    """Raise `UserError` unless the pages that have a score satisfy `requirements`."""
    allowed = ("scored", "missing") if requirements.allow_absent else ("scored",)
    page_errors = {
        f"{page.key} ({page.source}, page {page.page})": page.cause or ""
        for page in scores
        if page.status not in allowed
    }
    for name, cause in page_errors.items():
        logger.info("%s: %s", name, cause)
    if page_errors and not requirements.allow_partial:
        unused = dict.fromkeys(unmatched_files.names, "matches no page")
        unmatched = f"These saved predictions were not used:{format_errors(unused)}" if unused else ""
        expected = f"Expected, for example, {unmatched_files.expected}. " if unmatched_files.expected else ""
        raise UserError(
            f"{len(page_errors)} of {len(scores)} pages have no score:{format_errors(page_errors)}{unmatched}{expected}"
            "Fix them, or continue without them with `allow_partial: true` (--allow-partial)."
        )
    if requirements.full_set_counts and len(scores) == requirements.full_set_pages and not page_errors:
        counts = Counter(name for page in scores for name in {measure.category for measure in page.measures})
        if counts != Counter(requirements.full_set_counts):
            raise UserError(
                f"The scored page counts by category are {dict(counts)}, "
                f"but the benchmark has {requirements.full_set_counts}. "
                "Check the dataset's and the scorer's revisions, or change `expected_counts`."
            )


def _compute_verified_aggregate(pool: ScorePool, scores: list[PageScore]) -> OfficialResult:
    """Return the suite's official aggregate, after checking it against `compute_overall`."""
    official = pool.scorer.summarise(scores)
    recomputed = compute_overall(page for page in scores if page.status == "scored" or official.counts_all_pages)
    if official.overall is not None and (
        recomputed is None or not isclose(recomputed, official.overall, abs_tol=TOLERANCE)
    ):
        raise ArithmeticError(f"the suite's overall score is {official.overall}, but its measures give {recomputed}")
    return official
