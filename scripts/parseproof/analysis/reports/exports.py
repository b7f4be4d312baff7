"""Writes tables as CSV and Markdown, escaping text that would be interpreted as a spreadsheet formula or markup."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from parseproof.analysis.formatting import format_dataset_size, format_overall_categories, format_points
from parseproof.analysis.ranking import BenchmarkRanking, ListedRun
from parseproof.analysis.ranking_tables import RANKING_LEGEND, Columns, build_category_columns, build_rank_columns
from parseproof.analysis.tables import Row, build_frame
from parseproof.errors import escape_control_characters
from parseproof.storage import open_atomic

_SPREADSHEET_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]")
# Matches a special character, an underscore that is not inside a word, or the colon of a URL.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")
_SUMMARY_COLUMNS = ("Rank", "Run", "Overall", "95% interval", "Gap to leader", "Scored", "$/1,000 pages")


def write_tables(path_without_suffix: Path, rows: Sequence[Row]) -> None:
    """Write `rows` to a .csv file with unrounded scores, and to a .md file."""
    write_csv(path_without_suffix.with_suffix(".csv"), rows)
    _write_text(path_without_suffix.with_suffix(".md"), f"{_format_markdown_table(rows)}\n")


def write_csv(path: Path, rows: Iterable[Row]) -> None:
    _write_text(path, _build_escaped_frame(rows, _escape_csv_cell).to_csv(index=False, lineterminator="\r\n"))


def write_leaderboard_summary(
    path: Path, leaderboards: Sequence[BenchmarkRanking], unranked: Sequence[ListedRun], outdated: Mapping[Path, str]
) -> None:
    """Write a short Markdown summary of `leaderboards`, with their warnings and the runs that they omit.

    `unranked` are the runs without an overall score, and `outdated` maps each stale score directory to the reason.
    """
    paragraphs = []
    for name, ranking, _runs in leaderboards:
        columns = {title: cells for title, cells in build_rank_columns(ranking).items() if title in _SUMMARY_COLUMNS}
        notes = [format_overall_categories(ranking.overall_categories, ranking.runs[0].categories), *ranking.notes]
        if any(run.tied_with for run in ranking.runs):
            columns["Tied with"] = [", ".join(run.tied_with) for run in ranking.runs]
            notes.append(RANKING_LEGEND)
        paragraphs += [
            f"## {_format_markdown_value(name)}: {format_dataset_size(ranking.pages, ranking.documents)}",
            _format_markdown_value(ranking.sentence),  # says which run leads
            _format_markdown_columns(columns),
            _format_markdown_columns(build_category_columns(ranking)),
            _format_markdown_list(notes),
        ]
    reasons = [f"{run.summary.model} on {name} has no overall score." for name, run, _ranked in unranked]
    reasons += [f"{directory} is out of date: {reason}." for directory, reason in outdated.items()]
    paragraphs += ["## Not ranked", _format_markdown_list(reasons)] if reasons else []
    _write_text(path, "\n\n".join(filter(None, paragraphs)) + "\n")


def _build_escaped_frame(rows: Iterable[Row], escape: Callable[[Any], Any]) -> pd.DataFrame:
    return build_frame({name: escape(value) for name, value in row.items()} for row in rows).rename(columns=escape)


def _format_markdown_table(rows: Iterable[Row]) -> str:
    frame = _build_escaped_frame(rows, _format_markdown_value)
    return "" if frame.empty else str(frame.to_markdown(index=False, disable_numparse=True, stralign=None))


def _format_markdown_columns(columns: Columns) -> str:
    return _format_markdown_table(dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _format_markdown_list(items: Iterable[str]) -> str:
    return "\n".join(f"- {_format_markdown_value(item)}" for item in items if item)


def _escape_csv_cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = escape_control_characters(value)
    return f"'{text}" if _SPREADSHEET_FORMULA_START.match(text) else text


def _format_markdown_value(value: Any) -> str:
    """Return `value` as one line of escaped Markdown. A float gets two decimal places."""
    if isinstance(value, str):
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(escape_control_characters(value).split()))
    return "" if value is None else format_points(value) if isinstance(value, float) else str(value)


def _write_text(path: Path, text: str) -> None:
    with open_atomic(path) as file:
        file.write(text.encode())
