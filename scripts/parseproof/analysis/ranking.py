"""Ranks runs on the same pages, with Holm-corrected pairwise significance tests."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from parseproof.analysis.comparable import group_comparable, require_comparable
from parseproof.analysis.comparison import compare_overall_scores
from parseproof.analysis.formatting import format_count
from parseproof.analysis.intervals import ALPHA, EPSILON, Estimate, compute_p_value
from parseproof.analysis.score_directory import ScoredRun, build_run_names
from parseproof.analysis.warnings import build_comparison_warnings
from parseproof.errors import UserError
from parseproof.formats.comparison import RankedRun, Ranking, SeriesStep

RunIndexPair = tuple[int, int]  # two indexes into a list of runs


class BenchmarkRanking(NamedTuple):
    """A leaderboard of the user's runs that have the same pages, annotations and scorer, best first."""

    name: str
    ranking: Ranking
    runs: list[ScoredRun]


class ListedRun(NamedTuple):
    """A run in a flat list of results, such as a row of `leaderboard.csv`."""

    benchmark: str  # the name of its leaderboard
    run: ScoredRun
    ranked: RankedRun | None  # None if the run has no overall score


def rank_by_benchmark(runs: Sequence[ScoredRun]) -> tuple[list[BenchmarkRanking], list[ListedRun]]:
    """Rank each group of comparable `runs`. Return the leaderboards, and the runs that have no overall score."""
    groups = group_comparable([run for run in runs if run.overall])
    names = list(map(_name_page_set, groups))
    leaderboards, occurrence_counts = [], Counter[str]()
    for name, group in zip(names, groups, strict=True):
        occurrence_counts[name] += 1
        # Groups with the same name differ in pages, annotations or scorer. A number tells them apart.
        suffix = f" (set-up {occurrence_counts[name]})" * (names.count(name) > 1)
        leaderboards.append(BenchmarkRanking(name + suffix, rank_runs(group), sort_best_first(group)))
    return leaderboards, [ListedRun(_name_page_set([run]), run, None) for run in runs if not run.overall]


def list_runs(leaderboards: Sequence[BenchmarkRanking], unranked: Sequence[ListedRun]) -> list[ListedRun]:
    """Flatten the result of `rank_by_benchmark` into one list, with the `unranked` runs last."""
    ranked_runs = [
        ListedRun(name, run, ranked)
        for name, ranking, runs in leaderboards
        for run, ranked in zip(runs, ranking.runs, strict=True)
    ]
    return [*ranked_runs, *unranked]


def _name_page_set(runs: Sequence[ScoredRun]) -> str:
    """Return the benchmark's name. For smoke runs, which cover a subset of its pages, add that subset's digest."""
    summary = runs[0].summary
    smoke_suffix = f" (smoke run {summary.digests.pages[:6]}, {format_count(runs[0].page_count, 'page')})"
    return summary.benchmark + smoke_suffix * all(run.summary.selection for run in runs)


def sort_best_first(runs: Sequence[ScoredRun]) -> list[ScoredRun]:
    """Sort by descending `overall_all_pages`, the score in which a missing or failed page counts as zero."""
    return sorted(runs, key=lambda run: -(run.summary.overall_all_pages or 0))


def rank_runs(runs: Sequence[ScoredRun], is_series: bool = False) -> Ranking:
    """Rank `runs` by descending score. If `is_series`, also compare each with its predecessor in the given order."""
    for run in runs:
        require_comparable(runs[0], run)
        if run.overall is None:
            raise UserError(
                f"{run.directory} has no overall score to rank by. "
                "Give `compare` only two runs, to compare their category scores."
            )
    series_runs, runs = runs, sort_best_first(runs)
    names, scores = build_run_names(runs), [run.summary.overall_all_pages or 0.0 for run in runs]
    significant_pairs = find_significant_pairs([run.overall for run in runs if run.overall])

    def build_ranked_run(index: int, run: ScoredRun) -> RankedRun:
        summary = run.summary
        worse_runs = [names[worse] for better, worse in significant_pairs if better == index]
        leader_difference = compare_overall_scores(runs[0], run) if index else None
        return RankedRun(
            name=names[index],
            model=summary.model,
            mode=summary.mode,
            score=scores[index],
            interval=summary.intervals.overall_all_pages,
            rank=1 + sum(other_score > scores[index] + EPSILON for other_score in scores),
            best_rank=1 + sum(worse == index for _, worse in significant_pairs),
            worst_rank=len(runs) - len(worse_runs),
            difference_from_leader=scores[index] - scores[0],
            difference_interval=leader_difference.interval if leader_difference else None,
            ahead_of=worse_runs,
            categories={name: category.score_all_pages for name, category in summary.categories.items()},
            slices=summary.slices,
            partial=summary.partial,
            revision=run.revision,
            date=run.date,
            dollars_per_1000_pages=run.cost_summary.dollars_per_1000_pages,
            pages_per_second=run.cost_summary.pages_per_second,
            scored=summary.pages.scored,
            tied_with=[
                name
                for other_index, name in enumerate(names)
                if other_index != index and (min(index, other_index), max(index, other_index)) not in significant_pairs
            ],
            difference_p_value=leader_difference.p_value if leader_difference else None,
            outputs=summary.outputs,
        )

    leader_summary, ranked_runs = runs[0].summary, [build_ranked_run(index, run) for index, run in enumerate(runs)]
    sorted_indexes = {id(run): index for index, run in enumerate(runs)}
    series = [
        SeriesStep(
            name=names[sorted_indexes[id(run)]],
            score=scores[sorted_indexes[id(run)]],
            change=compare_overall_scores(series_runs[position - 1], run) if position else None,
        )
        for position, run in enumerate(series_runs if is_series else ())
    ]
    return Ranking(
        benchmark=leader_summary.benchmark,
        pages=runs[0].page_count,
        documents=leader_summary.pages.documents,
        runs=ranked_runs,
        notes=build_comparison_warnings({name: run.summary for name, run in zip(names, runs, strict=True)}),
        sentence=_describe_lead(ranked_runs),
        total=leader_summary.pages.total,
        overall_categories=leader_summary.overall_categories,
        series=series,
    )


def _describe_lead(runs: Sequence[RankedRun]) -> str:
    """Return one sentence that says whether the first of `runs` is significantly better than the others."""
    leader, *others = runs
    if not others:
        return ""
    if not leader.tied_with:
        return f"{leader.name} is significantly better than every other run."
    if others[0].rank == 1:
        sentence = f"{leader.name} is tied with {', '.join(leader.tied_with)}."
    else:
        sentence = f"{leader.name} leads, but is not significantly better than {', '.join(leader.tied_with)}."
    uncorrected_wins = [
        run.name for run in others if run.name in leader.tied_with and _is_worse_without_correction(run)
    ]
    return sentence + (
        f" Its lead over {', '.join(uncorrected_wins)} is significant as a single comparison, "
        f"but not when Holm-corrected for {len(runs)} runs."
    ) * bool(uncorrected_wins)


def _is_worse_without_correction(run: RankedRun) -> bool:
    """Return whether `run` is significantly worse than the leader, before the Holm correction."""
    return run.difference_p_value is not None and run.difference_p_value <= ALPHA


def find_significant_pairs(scores: Sequence[Estimate]) -> list[RunIndexPair]:
    """Return the index pairs (smaller first) whose `scores` differ significantly, at a family-wise error rate of 5%."""
    pairs = combinations(range(len(scores)), 2)
    return sorted(
        _apply_holm_correction(
            {(first, second): compute_p_value(scores[first], scores[second]) for first, second in pairs}
        )
    )


def _apply_holm_correction(p_values: Mapping[RunIndexPair, float]) -> list[RunIndexPair]:
    """Return the pairs that remain significant under the Holm-Bonferroni step-down procedure."""
    significant_pairs: list[RunIndexPair] = []
    for pair in sorted(p_values, key=p_values.__getitem__):
        if p_values[pair] > ALPHA / (len(p_values) - len(significant_pairs)):
            break
        significant_pairs.append(pair)
    return significant_pairs
