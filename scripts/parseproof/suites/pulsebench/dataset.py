"""Read the PulseBench-Tab benchmark's Parquet files. A sample is one row: a table's image and its ground truth HTML.

Each `*Row` class declares a subset of the columns, and only those are loaded.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from parseproof.errors import UserError
from parseproof.suites.discovery import find_files_by_suffix, require_rows
from parseproof.suites.parquet_files import open_parquet

_DATASET_NAME = "PulseBench-Tab"


class RowLocation(NamedTuple):
    file: Path
    row_group: int
    row_index: int  # within the row group


class SampleRow(msgspec.Struct):
    sample_id: str
    language: str


class GroundTruthRow(msgspec.Struct):
    sample_id: str
    ground_truth_html: str


class _EncodedImage(msgspec.Struct):
    data: bytes = msgspec.field(name="bytes")


class _ImageRow(msgspec.Struct):
    image: _EncodedImage


@cache
def index_samples(root: Path) -> dict[str, tuple[SampleRow, RowLocation]]:
    """Return each sample's metadata and the location of its row, by sample id."""
    index: dict[str, tuple[SampleRow, RowLocation]] = {}
    for sample, location in read_parquet_rows(root / "data", SampleRow):
        if sample.sample_id in index:
            _, first_location = index[sample.sample_id]
            raise UserError(
                f"{location.file} repeats the sample_id {sample.sample_id!r} of {first_location.file}. "
                "Keep one row for each sample."
            )
        index[sample.sample_id] = sample, location
    return index


def read_ground_truth(root: Path) -> dict[str, str]:
    """Return each sample's HTML table, by sample id."""
    return {row.sample_id: row.ground_truth_html for row, _ in read_parquet_rows(root / "data", GroundTruthRow)}


def read_image(location: RowLocation) -> bytes:
    """Return the content of the image file that is stored in the row at `location`."""
    return _read_images(location.file, location.row_group)[location.row_index].image.data


def read_parquet_rows[Row: msgspec.Struct](directory: Path, row_type: type[Row]) -> Iterator[tuple[Row, RowLocation]]:
    """Yield the rows of each train-*.parquet file in `directory`. Raise `UserError` if a file has none."""
    files = [path for name, path in find_files_by_suffix(directory, ".parquet").items() if name.startswith("train-")]
    if not files:
        raise UserError(f"{directory} contains no train-*.parquet file. Specify a complete copy of PulseBench-Tab.")
    for file in files:
        yield from require_rows(file, _read_file(file, row_type))


def _read_file[Row: msgspec.Struct](file: Path, row_type: type[Row]) -> Iterator[tuple[Row, RowLocation]]:
    with open_parquet(file, _DATASET_NAME) as parquet_file:
        row_group_count = parquet_file.num_row_groups
    for row_group in range(row_group_count):
        for row_index, row in enumerate(_read_row_group(file, row_group, row_type)):
            yield row, RowLocation(file, row_group, row_index)


@lru_cache(maxsize=2)
def _read_images(file: Path, row_group: int) -> list[_ImageRow]:
    return _read_row_group(file, row_group, _ImageRow)


def _read_row_group[Row: msgspec.Struct](file: Path, row_group: int, row_type: type[Row]) -> list[Row]:
    with open_parquet(file, _DATASET_NAME) as parquet_file:
        table = parquet_file.read_row_group(row_group, list(row_type.__struct_fields__), use_threads=False)
        return [msgspec.convert(row, row_type) for row in table.to_pylist()]
