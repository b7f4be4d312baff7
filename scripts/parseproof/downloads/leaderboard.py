"""Read a leaderboard from the scorer's repository, and download the published predictions of one of its rows.

A pipeline is the leaderboard's identifier of a row's parser. The model `published:PIPELINE` imports its predictions.
"""

import csv
import io
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import msgspec
import yaml
from msgspec import Meta, Struct

from parseproof.downloads.checkout import read_committed_file
from parseproof.downloads.hub import fetch_repository
from parseproof.errors import UserError
from parseproof.formats.leaderboard import Leaderboard, LeaderboardRow
from parseproof.formats.pages import Source
from parseproof.storage import read_json, write_json

_DOLLARS_PER_1000_PAGES_PER_CENT = 10  # one cent per page is ten dollars per 1,000 pages
_Percentage = Annotated[float, Meta(ge=0, le=100)]


class LeaderboardFiles(Struct):
    """The `leaderboard` section of a benchmark's suite.yaml. Its paths are in the scorer's repository."""

    scores: str  # the CSV file of scores
    results: str  # the YAML file that says how each row was produced, and where its predictions are
    columns: dict[str, str]  # the category name for each CSV column


class _ResultsRow(Struct):
    provider: str  # the row's name, which matches the CSV column `Provider`
    status: str  # "verified" if the row's predictions are published
    pipeline: str | None = None
    results_revision: str | None = None  # the commit of `results_repo` that has its predictions


class _ResultsFile(Struct):
    results_repo: str  # the Hugging Face dataset of published predictions
    data_revision: str  # of the benchmark's dataset
    rows: list[_ResultsRow]
    scored_with: str | None = None  # the scorer's commit


def read_leaderboard(checkout: Path, leaderboard: Path, files: LeaderboardFiles, revision: str | None) -> None:
    """Parse `files` in the scorer's git checkout, and write the result to the JSON file `leaderboard`.

    `checkout` is the JSON file that locates the checkout. The files are read at the commit `revision`, or by default
    at the checkout's commit.
    """
    source = read_json(checkout, Source)
    commit = revision or str(source.revision)
    scores_text, results_text = (
        read_committed_file(
            Path(source.root), commit, name, advice="Fetch that commit, or change `leaderboard_revision`."
        )
        for name in (files.scores, files.results)
    )
    if scores_text is None or results_text is None:  # an older commit lacks one of the files, so it gets no rows
        write_json(leaderboard, Leaderboard(revision=commit))
        return
    try:
        write_json(leaderboard, _parse_leaderboard(commit, scores_text, results_text, files.columns))
    except (KeyError, ValueError, msgspec.ValidationError, yaml.YAMLError, csv.Error) as error:
        raise UserError(
            f"{files.scores} or {files.results} at {commit} of {source.root} is malformed ({error!r}). "
            "Set the benchmark's `leaderboard_revision` to another commit."
        ) from error


def _parse_leaderboard(commit: str, scores_text: str, results_text: str, columns: dict[str, str]) -> Leaderboard:
    results = msgspec.convert(yaml.load(results_text, yaml.BaseLoader), _ResultsFile)  # every scalar stays a string
    results_by_name = {row.provider: row for row in results.rows}
    rows = []
    for cells in csv.DictReader(io.StringIO(scores_text)):
        if not all(cells[column] for column in ("Overall", *columns)):
            continue  # the leaderboard does not rank an incomplete row
        scores = {name: msgspec.convert(float(cells[name]), _Percentage) for name in ("Overall", *columns)}
        results_row, cents = results_by_name[cells["Provider"]], cells["Cost_Per_Page"]
        rows.append(
            LeaderboardRow(
                name=results_row.provider,
                overall=scores["Overall"],
                categories={category: scores[column] for column, category in columns.items()},
                dollars_per_1000_pages=round(float(cents) * _DOLLARS_PER_1000_PAGES_PER_CENT, 6) if cents else None,
                pipeline=results_row.pipeline,
                results_revision=results_row.results_revision if results_row.status == "verified" else None,
            )
        )
    return Leaderboard(
        revision=commit,
        scorer_commit=results.scored_with,
        dataset_revision=results.data_revision,
        results_repo=results.results_repo,
        rows=sorted(rows, key=lambda row: -row.overall),
    )


def fetch_published_predictions(leaderboard: Path, source: Path, pipeline: str) -> dict[str, int]:
    """Download the predictions of the leaderboard row `pipeline`, and write their location to the file `source`."""
    published_leaderboard = read_json(leaderboard, Leaderboard)
    revision = _get_results_revision(published_leaderboard, pipeline, benchmark=leaderboard.stem)
    download = fetch_repository(
        str(published_leaderboard.results_repo),
        "dataset",
        revision,
        source.with_suffix(""),
        allow=[f"results/{pipeline}/*.jsonl"],
    )
    write_json(source, download)
    return {"files": len(download.sha256)}


def _get_results_revision(published_leaderboard: Leaderboard, pipeline: str, benchmark: str) -> str:
    revisions = {
        row.pipeline: row.results_revision
        for row in published_leaderboard.rows
        if row.pipeline and row.results_revision
    }
    if pipeline in revisions:
        return revisions[pipeline]
    if not published_leaderboard.rows:
        raise UserError(
            f"`published:{pipeline}` needs a leaderboard, and the scorer of `{benchmark}` has none at "
            f"{published_leaderboard.revision}. Use the benchmark `parsebench-leaderboard` or `parsebench-2`."
        )
    if any(row.pipeline == pipeline for row in published_leaderboard.rows):
        cause = "the leaderboard marks its row as unverified, which means that its predictions are not published."
    else:
        suggestions = [f" Did you mean `published:{name}`?" for name in get_close_matches(pipeline, revisions, n=1)]
        cause = f"the leaderboard has no such pipeline.{''.join(suggestions)}"
    raise UserError(
        f"`published:{pipeline}` cannot be scored on `{benchmark}`: {cause} "
        f"`parseproof list --leaderboard {benchmark}` shows the rows."
    )
