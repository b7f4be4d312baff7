"""Score ParseBench 2 pages with the official scorer from a git checkout, and aggregate the page scores.

Each page is in one subset (directory) of the dataset, and contributes to one or two of the leaderboard's six scores,
which are called dimensions, such as `text` and `tables`.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from types import ModuleType
from typing import Any, TypedDict

from msgspec import structs

from parseproof.errors import UserError, format_names
from parseproof.formats.pages import CatalogPage, Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import Measure, OfficialResult, PageScore, ScorerIdentity, Verdict
from parseproof.storage import read_json, read_text
from parseproof.suites import get_library_versions
from parseproof.suites.parsebench.evaluator import require_fast_engine_support, select_scorer
from parseproof.suites.parsebench.self_test import require_self_test_scores
from parseproof.suites.parsebench_2.annotations import (
    DIMENSIONS,
    SIDECAR_SUFFIX,
    SidecarSummary,
    get_dimensions,
    get_sidecar_name,
    get_subset,
)
from parseproof.suites.parsebench_2.evidence import add_evidence
from parseproof.suites.parsebench_2.self_test import SELF_TEST_CASES, SELF_TEST_PREDICTION

REVISION = 1  # increment it when a change in this package changes scores
# The scorer releases, keyed by source hash, for which tests/parsebench_2/ shows that the fast engine (the scorer with
# speed patches) gives the same results as the official engine (the unpatched scorer).
FAST_ENGINE_SOURCES = {"cd33c14aa3b20a802ebbbb2b2e2276c9c765454a933af0fa3b78127e3919f56e": "v2.4.0"}
_ANNOTATION_SUFFIXES = (SIDECAR_SUFFIX, ".md", ".csv")  # the files that the official loader reads next to a document


class Rules(TypedDict):
    """The annotations of one page, which the `Scorer` interface calls its rules."""

    subset: str
    files: dict[str, str]  # the text of each annotation file, by suffix


def load_rules(root: Path, pages: list[CatalogPage]) -> dict[str, Rules]:
    """Return the subset and the annotation files of each of `pages`, by page key."""
    return {
        page.key: Rules(subset=get_subset(page.source), files=_read_annotation_files(root / page.source))
        for page in pages
    }


def _read_annotation_files(source: Path) -> dict[str, str]:
    paths = {suffix: source.with_name(f"{source.stem}{suffix}") for suffix in _ANNOTATION_SUFFIXES}
    return {suffix: read_text(path) for suffix, path in paths.items() if path.is_file()}


def dataset_notes(root: Path, pages: list[CatalogPage]) -> list[str]:
    """Return a note for the summary if ParseBench's own command line would skip any of `pages`."""
    sources = [
        page.source
        for page in pages
        if not (sidecar := read_json(root / get_sidecar_name(page.source), SidecarSummary)).test_rules
        and sidecar.expected_markdown is None
        and not (root / page.source).with_suffix(".md").is_file()
    ]
    note = "The official command skips pages with neither `test_rules` nor `expected_markdown`, which are scored here"
    return [f"{note}: {format_names(sources)}."] if sources else []


@dataclass(frozen=True)
class ParseBench2Scorer:
    """Implements `suites.Scorer`. `official` is the sibling module that calls ParseBench's loader and scorer."""

    identity: ScorerIdentity
    source_hashes: dict[str, str]  # the SHA-256 of each of the official scorer's files
    official: ModuleType
    use_engine: Callable[[str], AbstractContextManager[Any]]  # applies the engine's patches for a subset, if any

    def prove(self, rules: list[Any]) -> None:
        """Run the self-test: score built-in pages, and raise `UserError` if a score is wrong. `rules` is unused."""
        for subset, sidecar, expected_scores in SELF_TEST_CASES:
            page_rules = Rules(subset=subset, files={SIDECAR_SUFFIX: json.dumps(sidecar)})
            verdict = self.score(page_rules, SELF_TEST_PREDICTION)
            require_self_test_scores(self.identity, verdict, expected_scores, release="2.4.0")

    def effort(self, rules: Rules, prediction: Prediction) -> float:
        """Estimate the relative scoring time: the predicted text's length, plus a tenth of the annotations'."""
        return len(prediction.markdown) + sum(map(len, rules["files"].values())) / 10

    def score(self, rules: Rules, prediction: Prediction) -> Verdict:
        """Score `prediction` in each dimension that the page's subset contributes to."""
        subset = rules["subset"]
        # `native` is an imported record in ParseBench's own format, which the scorer gets instead of `blocks`.
        if subset == "layout" and prediction.blocks and not (prediction.image_size or prediction.native):
            raise UserError(
                "the layout score depends on the page's size, but the prediction has no `image_size`. "
                "Add `image_size: [width, height]` to its row, or add the page's source to the dataset."
            )
        case = self._load_validated_case(rules)
        with self.use_engine(subset):
            metrics = self.official.evaluate(case, prediction)
        verdict = Verdict(measures=[])
        # The scorer also computes metrics that the subset does not count, such as `table_next` for a text page.
        for name, (metric_name, subset_weights) in get_dimensions(subset).items():
            if metric := metrics.get(metric_name):
                verdict.measures.append(
                    Measure(category=name, term=(name, subset), earned=metric.value, weight=subset_weights[subset])
                )
                verdict.metrics |= {key: float(metrics[key].value) for key in metrics if key.startswith(metric_name)}
                add_evidence(verdict, name, metric, case)  # the errors behind the score
        return verdict

    def summarise(self, pages: list[PageScore]) -> OfficialResult:
        """Combine the subset means with the official scorer's weights. A missing or failed page counts as zero."""
        page_scores = defaultdict(list)
        for page in pages:
            for measure in page.measures:
                page_scores[measure.term].append(measure.earned)
        subset_means: dict[str, dict[str, float]] = defaultdict(dict)
        for (name, subset), scores in page_scores.items():
            subset_means[subset][f"avg_{DIMENSIONS[name].metric}"] = 100 * fmean(scores)
        combined_score = self.official.combine_next_score(subset_means)  # "next" means ParseBench 2

        details: dict[str, float] = {}
        dimension_means, missing_subsets = [], []
        for name, dimension in combined_score["dimensions"].items():
            missing_subsets += dimension["missing_subsets"]
            # The scorer's "slots" are the dimension's subsets, each with its weight and its mean score.
            if subsets := [row for row in dimension["slots"] if row["score"] is not None]:
                dimension_means.append(fmean([row["score"] for row in subsets], [row["weight"] for row in subsets]))
                details |= {f"{name}/{row['subset']}": row["score"] for row in subsets}
        notes = []
        if missing_subsets:
            notes.append(
                f"The official overall score needs all 13 subsets. This one lacks scores in "
                f"{', '.join(dict.fromkeys(missing_subsets))}, and is the weighted mean of the others."
            )
        if details.get("layout/layout") == 0:
            notes.append("Layout is zero, as for any parser without boxes. It still counts in the overall score.")
        overall = fmean(dimension_means) if dimension_means else None
        return OfficialResult(overall=overall, counts_all_pages=True, details=details, notes=notes)

    def _load_validated_case(self, rules: Rules) -> Any:
        try:
            return self.official.load_case(rules["files"])
        except (ValueError, TypeError) as error:
            cause = " ".join(str(error).split())[:300]
            raise UserError(f"the scorer rejects the page's {SIDECAR_SUFFIX} file ({cause}). Correct it.") from error


def make_scorer(options: dict[str, Any], engine: str, checkout: Source | None) -> ParseBench2Scorer:
    """Import the scorer from `checkout`. `engine` is "official" or "fast", and this suite has no `options`."""
    if checkout is None:
        raise UserError(
            "ParseBench 2 needs a checkout of run-llama/ParseBench. Set the benchmark's `scorer.repo` and "
            "`scorer.revision`, or its `scorer.path`."
        )
    identity, hashes = select_scorer(checkout, expected_file_count=None)
    libraries = identity.libraries | get_library_versions("regex")
    identity = structs.replace(identity, name="parse-bench-2", revision=REVISION, libraries=libraries)
    if engine == "fast":
        require_fast_engine_support(identity, FAST_ENGINE_SOURCES)
    try:
        from parseproof.suites.parsebench_2 import official
    except ImportError as error:
        raise UserError(
            f"The scorer from {identity.origin} ({identity.version}) cannot be imported: {error}. "
            "Set `scorer.revision` to a commit that has ParseBench 2's scorers, such as release 2.4.0."
        ) from error
    if engine == "fast":
        from parseproof.suites.parsebench_2.fast import use_fast_functions

        return ParseBench2Scorer(identity, hashes, official, use_fast_functions)
    return ParseBench2Scorer(identity, hashes, official, nullcontext)
