"""Append-only JSON Lines journals, which survive a killed job and work on network file systems."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from parseproof.errors import UserError

T = TypeVar("T")
logger = logging.getLogger(__name__)


def append_entry(path: Path, entry: Any) -> int:
    """Append `entry` to the journal at `path`, and return its byte offset."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("a+b") as file:
            # A killed writer can leave a last line without its newline.
            is_unterminated = file.tell() > 0 and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
            start = file.tell() + is_unterminated
            file.write(b"\n" * is_unterminated + msgspec.json.encode(entry) + b"\n")
        return start
    except OSError as error:  # add the path, which a write error lacks
        raise OSError(error.errno, error.strerror, str(path)) from error


def read_entries(path: Path, entry_type: type[T]) -> Iterator[T]:
    """Yield the valid entries. A truncated or corrupt line is skipped, so the caller recomputes its entry."""
    return (entry for _, _, entry in read_entries_with_offsets(path, entry_type))


def read_entry_at(path: Path, start: int, entry_type: type[T]) -> T | None:
    """Return the entry at byte offset `start`, or None if it is invalid or the file is missing."""
    return next(
        (
            entry
            for offset, _, entry in islice(read_entries_with_offsets(path, entry_type, start), 1)
            if offset == start
        ),
        None,
    )


def read_entries_with_offsets(path: Path, entry_type: type[T], offset: int = 0) -> Iterator[tuple[int, int, T]]:
    """Yield the start offset, the end offset and the value of each valid entry, from byte `offset` onwards."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        end = file.seek(offset)
        for line in file:
            start, end = end, end + len(line)
            try:
                yield start, end, msgspec.json.decode(line, type=entry_type)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                _reject_newer_format(line, path, start)
                logger.info("%s: the line at byte %d is truncated or corrupt, and was skipped", path, start)


class _VersionedEntry(msgspec.Struct):
    format_version: int = 1  # the default is also the newest version that can be read


def _reject_newer_format(line: bytes, path: Path, start: int) -> None:
    """Raise `UserError` if `line` has a newer format version. Skipping it could repeat a paid API request."""
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        version = msgspec.json.decode(line, type=_VersionedEntry).format_version
        if version > _VersionedEntry().format_version:
            raise UserError(
                f"{path}, at byte {start}, has format version {version}: a newer parseproof wrote it. "
                "Upgrade parseproof, or use another working directory."
            )
