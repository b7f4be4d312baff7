"""Open a dataset's Parquet files. Only the benchmarks that have such files have pyarrow in their environment."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pyarrow
from pyarrow.parquet import ParquetFile

from parseproof.errors import UserError


@contextmanager
def open_parquet(path: Path, dataset_name: str) -> Iterator[ParquetFile]:
    """Open `path`. Raise `UserError` if it is corrupt, or if msgspec rejects a row in the `with` block."""
    try:
        # Pre-buffering would start threads, which is unsafe in a process that forks workers.
        with ParquetFile(path, memory_map=True, pre_buffer=False) as file:
            yield file
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError, msgspec.ValidationError) as error:
        raise UserError(
            f"{path} cannot be read as a Parquet file of {dataset_name}: {error}. Download it again, or correct it."
        ) from error
