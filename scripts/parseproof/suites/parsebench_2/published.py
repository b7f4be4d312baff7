"""Read the predictions that ParseBench 2 publishes for a leaderboard row.

They are in `results/<pipeline>/<subset>.jsonl`, one official result record per line. A pipeline is a parser's name.
"""

from pathlib import Path

from parseproof.formats.pages import CatalogPage
from parseproof.formats.predictions import Prediction
from parseproof.suites.parsebench.published import read_published_records
from parseproof.suites.parsebench_2.saved import map_example_ids_to_keys


def read_saved(path: Path, pages: list[CatalogPage]) -> tuple[list[Prediction], list[str]]:
    """Return the predictions in the download directory `path`, and the names of the records that match no page."""
    page_keys = map_example_ids_to_keys(pages)  # by a record's example ID, and then by subset
    return read_published_records(path, lambda subset, example_id: page_keys.get(example_id, {}).get(subset))
