"""Formats scores, comparisons and rankings for the terminal.

A slice is a subset of a benchmark that is scored separately, such as one test type or one language. A mode is one way
of running a model: `single` sends one request per page, and others add requests, such as for crops of its tables.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabulate import tabulate

from parseproof.analysis.comparison import list_differences
from parseproof.analysis.formatting import (
    format_count,
    format_dataset_size,
    format_interval,
    format_measurement,
    format_output_totals,
    format_overall_categories,
    format_p_value,
    format_page_title,
    format_points,
    format_signed,
    group_settings,
)
from parseproof.analysis.leaderboard import ROW_HEADINGS, build_nearest_rows, format_origin, format_position
from parseproof.analysis.ranking import rank_by_benchmark
from parseproof.analysis.ranking_tables import (
    RANKING_LEGEND,
    Columns,
    build_category_columns,
    build_rank_columns,
    build_series_columns,
)
from parseproof.analysis.score_directory import ScoredRun, read_score
from parseproof.analysis.slices import MAX_INFORMATIVE_WIDTH, flatten_slices, is_informative
from parseproof.analysis.warnings import has_separate_official_score
from parseproof.errors import escape_control_characters
from parseproof.formats.comparison import Comparison, RankedRun, Ranking, ScoreDifference
from parseproof.formats.run_files import PUBLISHED_PREFIX
from parseproof.formats.summary import OutputTotals, SliceScore

_MAX_LISTED_SETTINGS = 12
_WEAKEST_SLICE_COUNT = 2
_BAR_WIDTH = 25  # in characters, for a score of 100
_MAX_SLICE_TABLE_RUNS = 6  # limits the table's width
_MAX_CELL_CHARACTERS = 60


def format_score_tables(directories: list[Path], brief: bool = True) -> str:
    """Format the scores in `directories`: for each benchmark a ranking, or a score table if it has only one model.

    `brief` omits the tables of slices.
    """
    local_rankings, unranked = rank_by_benchmark(list(map(read_score, directories)))
    sections = [
        format_ranking(ranking, brief)
        if len({run.summary.model for run in runs}) > 1
        else format_model_scores(sorted(runs, key=lambda run: directories.index(run.directory)), brief)
        for _name, ranking, runs in local_rankings
    ]
    sections += [format_model_scores([listed_run.run], brief) for listed_run in unranked]
    sections += [format_leaderboard_position(run) for _name, _ranking, runs in local_rankings for run in runs]
    sections += [format_leaderboard_position(listed_run.run) for listed_run in unranked]
    return "\n" + "\n\n".join(filter(None, sections))


def format_leaderboard_position(run: ScoredRun) -> str:
    """Format the position of `run` on the public leaderboard, with the adjacent rows, or "" without a position."""
    summary = run.summary
    # A model with `PUBLISHED_PREFIX` is itself a leaderboard row, whose published predictions were scored again.
    if not (position := summary.leaderboard) or summary.model.startswith(PUBLISHED_PREFIX):
        return ""
    rows = build_nearest_rows(summary, run.cost_summary.dollars_per_1000_pages)
    return join_paragraphs(
        [f"{summary.model} ({summary.mode}) on the leaderboard of {summary.benchmark}: {format_position(position)}"],
        [*format_table(ROW_HEADINGS, rows, label_count=3), f"Published scores: {format_origin(position)}."],
    )


def format_model_scores(runs: Sequence[ScoredRun], brief: bool) -> str:
    """Format one model's runs with a column per mode, followed by the slices of the last run."""
    last_summary = runs[-1].summary
    columns = [_build_score_column(run) for run in runs]
    row_labels = dict.fromkeys(label for column in reversed(columns) for label in column)
    score_rows = [(label, *(column.get(label, "") for column in columns)) for label in row_labels]
    all_slices = flatten_slices(last_summary.slices)
    informative_slices = [(title, slice_score) for title, slice_score in all_slices if is_informative(slice_score)]
    slice_rows = [
        (title, format_points(slice_score.score), format_interval(slice_score.interval), f"{slice_score.count:,}")
        for title, slice_score in informative_slices
    ]
    weakest_slices = [
        f"{title} {_format_slice_score(slice_score)}"
        for title, slice_score in sorted(informative_slices, key=_get_upper_bound)[:_WEAKEST_SLICE_COUNT]
    ]
    counts, notes = last_summary.pages, dict.fromkeys(note for run in runs for note in run.summary.notes)
    partial_tag = " (partial)" * any(run.summary.partial for run in runs)
    size = format_dataset_size(runs[-1].page_count, counts.documents)
    slice_table = format_table(("Slice", last_summary.mode, "95% interval", f"{counts.unit.title()}s"), slice_rows)
    return join_paragraphs(
        [f"{last_summary.model} on {last_summary.benchmark}{partial_tag}: {size}"],
        format_table(("", *(run.summary.mode for run in runs)), score_rows),
        []
        if brief
        else slice_table + _describe_omitted_slices(len(all_slices) - len(informative_slices), "slices.csv"),
        [
            format_overall_categories(last_summary.overall_categories, last_summary.categories),
            *([f"Weakest slices: {'; '.join(weakest_slices)}."] if brief and weakest_slices else []),
            *notes,
            *(f"Report: {run.directory / 'report.html'}" for run in runs),
        ],
    )


def format_comparison(comparison: Comparison, unit: str) -> str:
    """Format `comparison`. `unit` is what the benchmark scores: "page" or "document"."""
    a, b = comparison.a, comparison.b
    findings = [comparison.sentence]
    if comparison.min_detectable_difference and comparison.verdict == "undecided":
        findings.append(
            f"The minimum detectable difference is about {format_points(comparison.min_detectable_difference)} points."
        )
    if comparison.output_changes:
        findings.append(f"Outputs, A to B: {'; '.join(comparison.output_changes)}.")
    findings.append(f"{unit.title()}s: {comparison.pages_better:,} better in B, {comparison.pages_worse:,} worse.")
    changed_rows = [
        (
            format_page_title(page.source, page.page),
            format_points(page.a),
            format_points(page.b),
            format_signed(page.difference),
        )
        for page in comparison.largest_changes
    ]
    cost_rows = [
        (name.replace("_", " "), f"{getattr(a.usage, name):,}", f"{getattr(b.usage, name):,}")
        for name in (a.usage.__struct_fields__ if a.usage and b.usage else ())
        if getattr(a.usage, name) or getattr(b.usage, name)
    ]
    rates = {
        "dollars per 1,000 pages": (a.dollars_per_1000_pages, b.dollars_per_1000_pages),
        "pages per second": (a.pages_per_second, b.pages_per_second),
    }
    cost_rows += [
        (name, format_measurement(rate_a), format_measurement(rate_b))
        for name, (rate_a, rate_b) in rates.items()
        if rate_a is not None or rate_b is not None
    ]
    settings, slices = group_settings(comparison.settings), flatten_slices(comparison.slices)
    significant_slices = [(title, change) for title, change in slices if change.verdict != "undecided"]
    omitted_count = len(slices) - len(significant_slices)
    return join_paragraphs(
        [f"A: {a.model}, {a.mode}    B: {b.model}, {b.mode}", _format_dataset_size(comparison)],
        [*findings, *comparison.notes],
        [
            *_format_difference_table("Score", list_differences(comparison)),
            format_overall_categories(comparison.overall_categories, comparison.categories),
        ],
        _format_output_table({"A": a.outputs, "B": b.outputs}, comparison.pages),
        _format_difference_table("Slice", significant_slices)
        + [f"Not shown: {format_count(omitted_count, 'slice')} with no significant difference. --json lists them all."]
        * bool(omitted_count),
        format_table(("Largest changes", "A", "B", "B - A"), changed_rows),
        format_table(("Cost", "A", "B"), cost_rows),
        format_table(("Differing setting", "A", "B"), settings[:_MAX_LISTED_SETTINGS], align="left"),
        [f"{len(settings):,} settings differ; --json lists them all."] * (len(settings) > _MAX_LISTED_SETTINGS),
    )


def format_ranking(ranking: Ranking, brief: bool = False) -> str:
    """Format `ranking`, best first, and then its `series`: the runs in the order given to `compare`, if any."""
    runs = ranking.runs
    ties = [
        f"{run.name} is tied with {', '.join(names)}."
        for index, run in enumerate(runs)
        if (names := [other.name for other in runs[index + 1 :] if other.name in run.tied_with])
    ]
    ties_below_leader = ties[1:] if runs[0].tied_with else ties  # `ranking.sentence` names the leader's ties
    series_bars = {
        "0 to 100": [("#" * round(step.score / 100 * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".") for step in ranking.series]
    }
    outputs = {run.name: run.outputs for run in runs}
    series_outputs = {step.name: outputs[step.name] for step in ranking.series}
    return join_paragraphs(
        [_format_dataset_size(ranking)],
        _format_columns(build_rank_columns(ranking), label_count=2),
        [ranking.sentence, *ties_below_leader, RANKING_LEGEND * bool(ties)],
        [
            *_format_columns(build_category_columns(ranking)),
            format_overall_categories(ranking.overall_categories, runs[0].categories),
        ],
        [] if brief else _format_slice_table(runs),
        ranking.notes,
        _format_columns(build_series_columns(ranking) | series_bars),
        _format_output_table(series_outputs, ranking.pages),
    )


def format_table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], align: str = "right", label_count: int = 1
) -> list[str]:
    """Format a table whose first `label_count` columns are left-aligned, and whose others have `align`."""
    if not rows:
        return []
    header_cells, *cells = (
        [_truncate_cell(escape_control_characters(cell)) for cell in row] for row in (headings, *rows)
    )
    alignments = ["left"] * label_count + [align] * (len(header_cells) - label_count)
    return str(tabulate(cells, header_cells, disable_numparse=True, colalign=alignments)).split("\n")


def join_paragraphs(*groups: Sequence[str]) -> str:
    """Join each of `groups` into a paragraph, skipping empty lines."""
    paragraphs = ("\n".join(escape_control_characters(line) for line in lines if line) for lines in groups)
    return "\n\n".join(filter(None, paragraphs))


def _format_columns(columns: Columns, label_count: int = 1) -> list[str]:
    return format_table(list(columns), list(zip(*columns.values(), strict=True)), label_count=label_count)


def _format_output_table(outputs: Mapping[str, OutputTotals | None], page_count: int) -> list[str]:
    if not any(outputs.values()):
        return []
    rows = [(name, *format_output_totals(totals, page_count).values()) for name, totals in outputs.items()]
    return format_table(("Outputs", *format_output_totals(None, page_count)), rows)


def _build_score_column(run: ScoredRun) -> Mapping[str, str]:
    """Return the cells of `run` by row label, with each interval directly below its score."""
    summary, counts = run.summary, run.summary.pages
    # The `*_all_pages` scores count a missing or failed page as zero. `summary.overall` is the official score.
    column = {name: format_points(category.score_all_pages) for name, category in summary.categories.items()}
    column |= {
        "overall": format_points(summary.overall_all_pages),
        "95% interval": format_interval(summary.intervals.overall_all_pages),
    }
    if has_separate_official_score(summary):
        column["official score"] = format_points(summary.overall)
        column["its 95% interval"] = format_interval(summary.intervals.overall)
    published_score = summary.expected.overall if summary.expected else None
    # `duplicate_free` is the overall score after duplicate tables are removed from the predictions.
    values = {"published": published_score, "without duplicates": summary.duplicate_free}
    column |= {name: format_points(value) for name, value in values.items() if value is not None}
    rates = {
        "dollars per 1,000 pages": run.cost_summary.dollars_per_1000_pages,
        "pages per second": run.cost_summary.pages_per_second,
    }
    column |= {name: format_measurement(rate) for name, rate in rates.items() if rate is not None}
    return column | {f"{counts.unit}s scored": f"{counts.scored:,} of {counts.total:,}"}


def _describe_omitted_slices(count: int, full_listing: str) -> list[str]:
    """Describe `count` slices that fail `is_informative`. `full_listing` is the file or option that shows them."""
    slices = format_count(count, "slice")
    reason = f"with no interval, or one wider than {MAX_INFORMATIVE_WIDTH} points"
    return [f"Not shown: {slices} {reason}. {full_listing} lists them all."] if count else []


def _format_slice_score(slice_score: SliceScore) -> str:
    return f"{format_points(slice_score.score)} ({format_interval(slice_score.interval)})"


def _get_upper_bound(titled_slice: tuple[str, SliceScore]) -> float:
    """Return the interval's upper bound, so that a low score on very few pages does not sort as weakest."""
    _title, slice_score = titled_slice
    return slice_score.interval[1] if slice_score.interval else 100


def _format_difference_table(heading: str, changes: Sequence[tuple[str, ScoreDifference]]) -> list[str]:
    rows = [
        (
            name,
            format_points(change.a),
            format_points(change.b),
            format_signed(change.difference),
            format_interval(change.interval, signs=True),
            format_p_value(change.p_value),
            change.verdict,
        )
        for name, change in changes
    ]
    return format_table((heading, "A", "B", "B - A", "95% interval", "p-value", "Verdict"), rows)


def _format_slice_table(runs: Sequence[RankedRun]) -> list[str]:
    shown_runs = runs[:_MAX_SLICE_TABLE_RUNS]
    columns = [dict(flatten_slices(run.slices)) for run in shown_runs]
    titles = {title for column in columns for title, score in column.items() if is_informative(score)}
    rows = [
        (title, *(_format_slice_score(column[title]) if title in column else "n/a" for column in columns))
        for title in sorted(titles)
    ]
    return [
        *format_table(("Slice (95% interval)", *(run.name for run in shown_runs)), rows),
        f"These are the first {len(shown_runs)} runs; --json lists them all."
        * (len(runs) > len(shown_runs) and bool(rows)),
        *_describe_omitted_slices(len(set().union(*columns) - titles), "--json"),
    ]


def _format_dataset_size(result: Comparison | Ranking) -> str:
    return f"{result.benchmark}: {format_dataset_size(result.pages, result.documents)}"


def _truncate_cell(text: str) -> str:
    """Replace the middle of a `text` that exceeds `_MAX_CELL_CHARACTERS` with an ellipsis."""
    half_length = _MAX_CELL_CHARACTERS // 2
    return text if len(text) <= _MAX_CELL_CHARACTERS else f"{text[: half_length - len('...')]}...{text[-half_length:]}"
