"""Loads score directories into pandas. Each has the scores of one run: a model on a benchmark, in one mode."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from parseproof.analysis.ranking import ListedRun, list_runs, rank_by_benchmark
from parseproof.analysis.score_directory import find_stale_reason, read_score
from parseproof.analysis.tables import build_frame, build_key_columns, build_page_rows, build_run_row, build_test_rows
from parseproof.errors import UserError
from parseproof.formats.scores import PageScore
from parseproof.provenance.validation import ReceiptValidator
from parseproof.storage import read_rows

PathLike = str | os.PathLike[str]
Level = Literal["run", "page", "test"]


def load_results(paths: PathLike | Iterable[PathLike], level: Level = "run") -> pd.DataFrame:
    """Return a table with a row for each run, page or test, according to `level`.

    Each of `paths` is a score directory, or a directory that is searched for them, such as `results`. The columns are
    those of `leaderboard.csv`, `pages.csv` or `tests.csv`, plus the run's `directory` and `out_of_date`, the
    reason why its score is stale, if it is. A test is one of the checks that a benchmark applies to a page.
    """
    if level not in ("run", "page", "test"):
        raise UserError(f"`level` must be 'run', 'page' or 'test', not {level!r}.")
    roots = [paths] if isinstance(paths, str | os.PathLike) else paths
    directories = {path.resolve(): path for root in roots for path in _find_score_directories(Path(root))}
    runs, validator = list(map(read_score, directories.values())), ReceiptValidator()
    listed_runs = list_runs(*rank_by_benchmark(runs))
    run_columns = [_build_run_columns(listed_run, validator) for listed_run in listed_runs]
    if level == "test":
        return _build_test_frame(listed_runs, run_columns)
    return build_frame(
        columns | row
        for listed_run, columns in zip(listed_runs, run_columns, strict=True)
        for row in (
            [build_run_row(listed_run)]
            if level == "run"
            else build_page_rows(listed_run.run.pages, listed_run.run.summary.categories)
        )
    )


def _find_score_directories(root: Path) -> list[Path]:
    directories = sorted(_walk_score_directories(root))
    if not directories:
        raise UserError(
            f"{root} contains no score directory. Pass a directory such as results, "
            "results/<benchmark>/<model>/<mode>/score, or the --output of `parseproof score`."
        )
    return directories


def _walk_score_directories(root: Path) -> Iterator[Path]:
    for directory, subdirectories, files in root.walk():
        is_score_directory = {"summary.json", "pages.jsonl"} <= set(files)
        subdirectories[:] = [name for name in subdirectories if not (is_score_directory or name.startswith("."))]
        if is_score_directory:
            yield directory


def _build_run_columns(listed_run: ListedRun, validator: ReceiptValidator) -> dict[str, Any]:
    """Return the columns that have the same value in every row of the run `listed_run`."""
    directory = listed_run.run.directory
    stale_reason = find_stale_reason(directory, validator)
    return build_key_columns(listed_run) | {"directory": str(directory), "out_of_date": stale_reason}


def _build_test_frame(listed_runs: list[ListedRun], run_columns: list[dict[str, Any]]) -> pd.DataFrame:
    """Build the table one run at a time, because millions of rows as dictionaries would need gigabytes of memory."""
    test_frames = [
        build_frame(build_test_rows(read_rows(listed_run.run.directory / "pages.jsonl", PageScore)))
        for listed_run in listed_runs
    ]
    run_frame = build_frame(run_columns)
    repeated_run_frame = run_frame.take(run_frame.index.repeat([len(frame) for frame in test_frames]))
    return repeated_run_frame.reset_index(drop=True).join(pd.concat(test_frames, ignore_index=True))
