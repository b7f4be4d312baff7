"""Read and write predictions in ParseBench 2's official format: `<subset>/<pipeline>/<example ID>.result.json`.

In ParseBench's terms, a pipeline is a parser, and an example ID identifies a page within its subset. "Saved" in
the function names means stored in this format.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any
from unicodedata import normalize

import msgspec

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage
from parseproof.formats.predictions import Prediction
from parseproof.suites.parsebench.records import build_record
from parseproof.suites.parsebench.saved import read_result_files
from parseproof.suites.parsebench_2.annotations import SUBSETS, get_example_id, get_subset


def saved_name(page: CatalogPage, pipeline_name: str = "parseproof") -> str:
    """Return the path of the result file of `page`, relative to the predictions directory."""
    return f"{get_subset(page.source)}/{pipeline_name}/{get_example_id(page.source)}.result.json"


def build_result(page: CatalogPage, prediction: Prediction) -> dict[str, Any]:
    """Return the content of the file `saved_name(page)`: the record that the scorer receives for `prediction`."""
    return build_record(get_example_id(page.source), prediction)


def format_saved(page: CatalogPage, prediction: Prediction) -> dict[str, str]:
    """Return the result file's text by its path. A failed page gets no file, so the official runner scores it zero."""
    if prediction.status == "failed":
        return {}
    return {saved_name(page): msgspec.json.encode(build_result(page, prediction)).decode()}


def map_example_ids_to_keys(pages: list[CatalogPage]) -> dict[str, dict[str, str]]:
    """Return the page keys as `keys[example_id][subset]`. Example IDs are in Unicode form NFC."""
    keys: dict[str, dict[str, str]] = defaultdict(dict)
    for page in pages:
        keys[normalize("NFC", get_example_id(page.source))][get_subset(page.source)] = page.key
    return dict(keys)


def read_saved(path: Path, pages: list[CatalogPage]) -> tuple[list[Prediction], list[str]]:
    """Return the predictions below `path`, matched by example ID and subset directory, and the unmatched file names."""
    keys = map_example_ids_to_keys(pages)

    def find_key(file: Path, example_id: str) -> str | None:
        key_by_subset = keys.get(normalize("NFC", example_id), {})
        if subset := next((name for name in file.relative_to(path).parts if name in SUBSETS), None):
            return key_by_subset.get(subset)
        if len(key_by_subset) > 1:
            raise UserError(
                f"{file} has the example ID {example_id}, which is in the subsets {', '.join(key_by_subset)}. "
                f"Move it into a directory that is named after its subset, as in {saved_name(pages[0])}."
            )
        return next(iter(key_by_subset.values()), None)

    return read_result_files(path, find_key, example_file_name=saved_name(pages[0], pipeline_name="PIPELINE"))
