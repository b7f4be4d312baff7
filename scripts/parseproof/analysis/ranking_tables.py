"""Formats the tables of a ranking as columns of text, for the terminal and the Markdown summary."""

from parseproof.analysis.formatting import (
    format_interval,
    format_measurement,
    format_p_value,
    format_points,
    format_signed,
)
from parseproof.formats.comparison import Ranking

Columns = dict[str, list[str]]  # the cells, by heading

RANKING_LEGEND = "Tied runs have no significant difference (paired tests, Holm-corrected, 5% level)."
_MAX_REVISION_CHARACTERS = 12  # of the model's revision, such as a commit hash


def build_rank_columns(ranking: Ranking) -> Columns:
    """Return the columns of the rank table, except those whose value is unknown for every run."""
    runs = ranking.runs
    columns = {
        "Rank": [str(run.rank) for run in runs],
        "Run": [run.name for run in runs],
        "Overall": [format_points(run.score) for run in runs],
        "95% interval": [format_interval(run.interval) for run in runs],
        "Gap to leader": [
            "leader",
            *(
                f"{format_signed(run.difference_from_leader)} ({format_interval(run.difference_interval, signs=True)})"
                for run in runs[1:]
            ),
        ],
        "Scored": [f"{run.scored:,} of {ranking.total:,}" for run in runs],  # pages or documents
        "$/1,000 pages": [format_measurement(run.dollars_per_1000_pages) for run in runs],
        "Pages/s": [format_measurement(run.pages_per_second) for run in runs],
        "Revision": [(run.revision or "unknown")[:_MAX_REVISION_CHARACTERS] for run in runs],
        "Date": [run.date or "unknown" for run in runs],
    }
    if all(run.scored == ranking.total for run in runs):
        del columns["Scored"]
    return {name: cells for name, cells in columns.items() if name == "Run" or set(cells) != {"unknown"}}


def build_category_columns(ranking: Ranking) -> Columns:
    """Return a column per category, or no columns if the only category is the overall score."""
    names = sorted({name for run in ranking.runs for name in run.categories})
    columns = {name: [format_points(run.categories.get(name)) for run in ranking.runs] for name in names}
    return {"By category": [run.name for run in ranking.runs], **columns} if len(names) > 1 else {}


def build_series_columns(ranking: Ranking) -> Columns:
    """Return the columns that compare each run with its predecessor in the order of the command's arguments."""
    changes = [step.change for step in ranking.series]  # None for the first run
    return {
        "In the order given": [step.name for step in ranking.series],
        "Overall": [format_points(step.score) for step in ranking.series],
        "Change": [format_signed(change.difference) if change else "" for change in changes],
        "95% interval": [format_interval(change.interval, signs=True) if change else "" for change in changes],
        "p-value": [format_p_value(change.p_value) if change else "" for change in changes],
        "Verdict": [change.verdict if change else "" for change in changes],
    }
