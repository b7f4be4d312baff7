"""Read the predictions that ParseBench publishes for a leaderboard row.

They are in `results/<pipeline>/<category>.jsonl`, one official result record per line. `<pipeline>` names the parser.
"""

from collections.abc import Callable
from pathlib import Path
from unicodedata import normalize

import msgspec

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage
from parseproof.formats.predictions import Prediction
from parseproof.storage import read_rows
from parseproof.suites.parsebench.saved import ResultRecord, build_prediction, map_example_ids_to_keys


def read_saved(path: Path, pages: list[CatalogPage]) -> tuple[list[Prediction], list[str]]:
    """Return the predictions in the download directory `path`, and the names of the records that match no page."""
    keys = map_example_ids_to_keys(pages)
    return read_published_records(path, lambda _, example_id: keys.get(example_id))


def read_published_records(
    directory: Path, find_key: Callable[[str, str], str | None]
) -> tuple[list[Prediction], list[str]]:
    """Return the predictions in the download `directory`, and the names of the records that match no page.

    `find_key` maps a file's stem and an example ID (ParseBench's page ID, in Unicode form NFC) to the page's key, or to
    None.
    """
    predictions: dict[str, Prediction] = {}
    unmatched_names = []
    for file in sorted(directory.glob("results/*/*.jsonl")):
        for record_number, record in enumerate(read_rows(file, dict), 1):
            try:
                example_id = msgspec.convert(record, ResultRecord).request.example_id
            except msgspec.ValidationError as error:
                raise UserError(f"Record {record_number} of {file} is not a ParseBench result: {error}.") from error
            if (key := find_key(file.stem, normalize("NFC", example_id))) is None:
                unmatched_names.append(f"{example_id} in {file.name}")
            elif key in predictions:
                raise UserError(f"Record {record_number} of {file} is a second result for {example_id}.")
            else:
                # ParseBench's scorer needs these two fields to select its converter for this parser's boxes.
                defaults = {"pipeline_name": file.parent.name, "product_type": record["output"].get("task_type")}
                predictions[key] = build_prediction(key, defaults | record)
    return list(predictions.values()), unmatched_names
