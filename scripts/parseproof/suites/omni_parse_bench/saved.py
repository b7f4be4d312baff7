"""Read and write predictions in the file format of `opb grade`, Omni Parse Bench's official scoring command.

`predictions/<page id>.json` has a page's outputs (`html` and `blocks`), and `records/<page id>.json` its error, if any.
"""

from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from parseproof.formats.pages import CatalogPage
from parseproof.formats.predictions import Prediction
from parseproof.storage import read_json, read_rows, write_json
from parseproof.suites.discovery import find_files_by_suffix, read_prediction_directory
from parseproof.suites.omni_parse_bench.outputs import build_outputs


class _PredictionFile(Struct):
    pages: Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=1)]


class _RecordFile(Struct):
    error: dict[str, Any] | None = None


def saved_name(page: CatalogPage) -> str:
    """Return the relative path of the page's prediction file."""
    return f"predictions/{page.key}.json"


def format_saved(page: CatalogPage, prediction: Prediction) -> dict[str, str]:
    """Return the text of the page's prediction file, keyed by its relative path."""
    return {saved_name(page): msgspec.json.encode(_build_prediction_file(prediction)).decode()}


def read_saved(path: Path, pages: list[CatalogPage]) -> tuple[list[Prediction], list[str]]:
    """Return the predictions in `path`, and the names of the files that match no page.

    `path` is an `opb` run directory or its `predictions` subdirectory. An error in `records/` marks a page as failed.
    """
    directory = path / "predictions" if (path / "predictions").is_dir() else path
    files, unmatched_names = read_prediction_directory(directory, {page.key: f"{page.key}.json" for page in pages})
    # `file.markdown` is the file's text, which here is JSON.
    predictions = {file.key: _parse_prediction(file.key, file.markdown) for file in files}
    record_paths = (
        find_files_by_suffix(directory.resolve().with_name("records"), ".json")
        if directory.name == "predictions"
        else {}
    )
    for key in record_paths.keys() & {page.key for page in pages}:
        if error := read_json(record_paths[key], _RecordFile).error:
            predictions[key] = _build_failed_prediction(key, f"{error.get('type')}: {error.get('message')}")
    return list(predictions.values()), unmatched_names


def export_omni_parse_bench(predictions: Path, output_directory: Path) -> dict[str, Any]:
    """Write the rows of `predictions` in `opb grade`'s format, and return the page count and the failed pages."""
    rows = list(read_rows(predictions, Prediction))
    for row in rows:
        write_json(output_directory / "predictions" / f"{row.key}.json", _build_prediction_file(row))
    return {"pages": len(rows), "failed": [row.key for row in rows if row.status == "failed"]}


def _build_prediction_file(prediction: Prediction) -> dict[str, Any]:
    """Return the file's JSON value. A failed page gets no outputs, so that it fails every test."""
    return {"pages": [{} if prediction.status == "failed" else build_outputs(prediction)]}


def _parse_prediction(key: str, text: str) -> Prediction:
    """Parse a prediction file's `text`. Its outputs are stored in `native`, which the scorer receives unchanged."""
    try:
        (outputs,) = msgspec.json.decode(text, type=_PredictionFile).pages
    except msgspec.DecodeError as error:
        return _build_failed_prediction(key, f'{key}.json is not {{"pages": [one page\'s outputs]}}: {error}')
    html = outputs.get("html")
    return Prediction(key=key, markdown=html if isinstance(html, str) else "", native=outputs)


def _build_failed_prediction(key: str, error_message: str) -> Prediction:
    return Prediction(key=key, markdown="", status="failed", errors=[error_message])
