"""Read and write typed JSON and JSON Lines files. Writes are atomic and deterministic."""

import codecs
import gzip
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

from parseproof.errors import UserError
from parseproof.storage.atomic import open_atomic as open_atomic

T = TypeVar("T")


def write_json(path: Path, value: Any) -> None:
    with open_atomic(path) as file:
        file.write(_import_msgspec_json().format(_import_msgspec_json().encode(value, order="deterministic")) + b"\n")


def write_rows(path: Path, rows: Iterable[Any]) -> None:
    """Write JSON Lines, compressed if the name ends in `.gz`."""
    encoder = _import_msgspec_json().Encoder(order="deterministic")
    with (
        open_atomic(path) as file,
        gzip.GzipFile(filename="", mode="wb", compresslevel=3, fileobj=file, mtime=0)
        if path.suffix == ".gz"
        else nullcontext(file) as sink,
    ):
        for row in rows:
            sink.write(encoder.encode(row) + b"\n")


def read_json(path: Path, value_type: type[T]) -> T:
    with _translate_read_errors(path):
        return cast(T, _import_msgspec_json().decode(path.read_bytes().removeprefix(codecs.BOM_UTF8), type=value_type))


def read_rows(path: Path, value_type: type[T]) -> Iterator[T]:
    """Stream JSON Lines, compressed if the name ends in `.gz`. Blank lines are skipped."""
    decoder = _import_msgspec_json().Decoder(value_type)
    with _translate_read_errors(path), gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        for line_number, line in enumerate(file, 1):
            if row := line.removeprefix(codecs.BOM_UTF8).strip():
                try:
                    yield decoder.decode(row)
                except _get_decode_errors() as error:
                    raise UserError(
                        f"{path}, line {line_number}: {error}. Each line must be one JSON object, in UTF-8."
                    ) from error


def read_text(path: Path) -> str:
    """Read a UTF-8 text file, removing any byte order mark and normalizing line endings to `\\n`."""
    with _translate_read_errors(path):
        return path.read_text(encoding="utf-8-sig")


def _import_msgspec_json() -> ModuleType:
    """Import `msgspec.json` lazily: Snakemake rules import this package in an environment without msgspec."""
    import msgspec

    return msgspec.json


def _get_decode_errors() -> tuple[type[Exception], ...]:
    import msgspec

    return msgspec.DecodeError, UnicodeDecodeError, RecursionError


@contextmanager
def _translate_read_errors(path: Path) -> Iterator[None]:
    corruption_errors: tuple[type[Exception], ...] = (*_get_decode_errors(), EOFError, zlib.error, gzip.BadGzipFile)
    try:
        yield
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text ({error}). Save it again as UTF-8.") from error
    except corruption_errors as error:
        raise UserError(f"{path}: {error}. Correct the file, or restore it.") from error
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from error


def link_or_copy(source: Path, target: Path) -> None:
    """Hard-link `source` to `target`, or copy it if the file system or its permissions allow no link."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
