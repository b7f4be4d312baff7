"""Lays out the ranking report's plots. Coordinates are percentages from the top left corner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor

from parseproof.analysis.formatting import format_measurement
from parseproof.analysis.score_directory import ScoredRun
from parseproof.formats.comparison import RankedRun, Ranking

_LABEL_HEIGHT, _LABEL_WIDTH = 6, 35  # the space that a point's label is assumed to occupy, in percent of the plot
_SCORE_STEP_COUNT = 4  # the number of intervals that the ticks divide the score axis into


@dataclass(frozen=True)
class PlotPoint:
    name: str
    x: float
    y: float
    interval: tuple[float, float]  # the y coordinates of the confidence interval's top and bottom
    label_y: float  # `y`, or lower to avoid another point's label
    is_pareto_optimal: bool = False  # no other run is as good in score and cost, and better in one


@dataclass(frozen=True)
class Plot:
    """Overall scores with their intervals, against another quantity."""

    x_title: str
    points: list[PlotPoint]
    x_ticks: list[tuple[float, str]]  # each tick's position and label
    score_ticks: list[tuple[float, float]]  # each tick's y coordinate and score
    omitted_runs: Sequence[str] = ()  # the names of the runs whose x value is unknown


class _ScoreAxis:
    """The vertical axis, which spans the confidence intervals of `runs`."""

    def __init__(self, runs: Sequence[RankedRun]) -> None:
        bounds = [bound for run in runs for bound in run.interval or (run.score,)]
        # The limits are multiples of the step count, so that every tick is an integer. The 99 keeps `_low` below 100.
        self._low = _SCORE_STEP_COUNT * floor(min(min(bounds), 99) / _SCORE_STEP_COUNT)
        self._high = max(self._low + _SCORE_STEP_COUNT, _SCORE_STEP_COUNT * ceil(max(bounds) / _SCORE_STEP_COUNT))
        fractions = [step / _SCORE_STEP_COUNT for step in range(_SCORE_STEP_COUNT + 1)]
        self.ticks = [(100 * fraction, self._high - (self._high - self._low) * fraction) for fraction in fractions]

    def locate_run(self, run: RankedRun, x: float) -> PlotPoint:
        scores = (run.score, *(run.interval or (run.score, run.score)))
        y, bottom, top = (100 * (self._high - score) / (self._high - self._low) for score in scores)
        return PlotPoint(run.name, x, y, interval=(top, bottom), label_y=y)


def plot_series(ranking: Ranking) -> Plot:
    """Lay out the scores in the order in which the runs were given, such as successive checkpoints."""
    runs_by_name, axis = {run.name: run for run in ranking.runs}, _ScoreAxis(ranking.runs)
    points = [
        axis.locate_run(runs_by_name[step.name], 100 * (index + 0.5) / len(ranking.series))
        for index, step in enumerate(ranking.series)
    ]
    ticks = [(point.x, str(number)) for number, point in enumerate(points, 1)]
    return Plot("Position in the order given", points, ticks, axis.ticks)


def _compute_tokens_per_page(run: ScoredRun) -> float | None:
    usage = run.summary.usage
    return usage.completion_tokens / run.page_count if usage and usage.completion_tokens else None


_COST_GETTERS: dict[str, Callable[[ScoredRun], float | None]] = {
    "dollars per 1,000 pages": lambda run: run.cost_summary.dollars_per_1000_pages,
    "seconds per page": lambda run: run.cost_summary.pages_per_second and 1 / run.cost_summary.pages_per_second,
    "generated tokens per page": _compute_tokens_per_page,
}


def plot_cost(runs: Sequence[ScoredRun], ranked: Sequence[RankedRun]) -> Plot | None:
    """Lay out score against cost, in the first unit of `_COST_GETTERS` known for two or more runs, or return None.

    `runs` and `ranked` describe the same runs, best first.
    """
    for unit, get_cost in _COST_GETTERS.items():
        costs = list(zip(ranked, map(get_cost, runs), strict=True))
        if len(known_costs := [(run, cost) for run, cost in costs if cost is not None]) > 1:
            return _build_cost_plot(unit, known_costs, [run.name for run, cost in costs if cost is None])
    return None


def _build_cost_plot(unit: str, runs: list[tuple[RankedRun, float]], omitted_runs: list[str]) -> Plot:
    axis, max_cost = _ScoreAxis([run for run, _ in runs]), max(cost for _, cost in runs) or 1
    points: list[PlotPoint] = []
    for run, cost in runs:  # in descending order of score, so an overlapping label shifts down
        point = axis.locate_run(run, 100 * cost / max_cost)
        label_y = max(
            [point.y, *(other.label_y + _LABEL_HEIGHT for other in points if abs(other.x - point.x) < _LABEL_WIDTH)]
        )
        is_pareto_optimal = not any(
            other.score >= run.score and other_cost <= cost and (other.score, other_cost) != (run.score, cost)
            for other, other_cost in runs
        )
        points.append(replace(point, label_y=label_y, is_pareto_optimal=is_pareto_optimal))
    cost_ticks = [(100 * fraction, format_measurement(max_cost * fraction)) for fraction in (0.0, 0.5, 1.0)]
    return Plot(unit.capitalize(), points, cost_ticks, axis.ticks, omitted_runs)
