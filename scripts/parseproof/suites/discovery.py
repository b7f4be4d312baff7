"""Find annotation and prediction files. Suffixes are matched case-insensitively."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar
from unicodedata import normalize

from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.storage import read_rows, read_text

Row = TypeVar("Row")

_MISNAMED_JSONL_SUFFIXES = (".jsonl.txt", ".jsonl.gz", ".ndjson")


def list_visible_files(directory: Path, nested: bool = False) -> list[Path]:
    """Return the sorted files in `directory` that are not hidden. With `nested`, include its subdirectories.

    As in `parseproof convert`, each directory is listed once. Symbolic links are followed last, so a directory that
    is also reachable without one is listed under its own name.
    """
    files, pending_directories, visited_directories = [], deque([directory]), set(directory.resolve().parents)
    while pending_directories:
        current = pending_directories.popleft()
        if (real_path := current.resolve()) in visited_directories:
            continue
        visited_directories.add(real_path)
        for path in sorted(current.glob("[!.]*")):
            if not path.is_dir():
                files.append(path)
            elif nested and path.is_symlink():
                pending_directories.append(path)
            elif nested:
                pending_directories.appendleft(path)
    return sorted(files)


def find_files_by_suffix(directory: Path, suffix: str, nested: bool = False) -> dict[str, Path]:
    """Return the files that end in the lower-case `suffix`, keyed by relative path without the suffix."""
    paths: dict[str, Path] = {}
    for path in list_visible_files(directory, nested):
        if path.name.lower().endswith(suffix):
            name = path.relative_to(directory).as_posix()[: -len(suffix)]
            if paths.setdefault(name, path) != path:
                raise UserError(f"{paths[name]} and {path} differ only in their suffix's case. Keep one of them.")
    return paths


def find_annotation_files(directory: Path) -> dict[str, Path]:
    """Return the JSON Lines files by name. Raise for a suffix such as `.ndjson`, instead of skipping the file."""
    paths = find_files_by_suffix(directory, ".jsonl")
    for suffix in _MISNAMED_JSONL_SUFFIXES:
        for name, path in find_files_by_suffix(directory, suffix).items():
            if name not in paths:
                raise UserError(f"{path} would not be read. Save it as {name}.jsonl, or move it out of the dataset.")
    return paths


def read_annotation_rows(path: Path, row_type: type[Row]) -> Iterator[Row]:
    """Yield the rows of the JSON Lines file at `path`, and raise `UserError` if there are none."""
    return require_rows(path, read_rows(path, row_type))


def require_rows(path: Path, rows: Iterable[Row]) -> Iterator[Row]:
    """Yield `rows`, which were read from `path`, and raise `UserError` if there are none."""
    is_empty = True
    for row in rows:
        is_empty = False
        yield row
    if is_empty:
        raise UserError(f"{path} contains no annotations, so its pages would not be scored. Restore or remove it.")


def read_prediction_directory(
    directory: Path, file_names: Mapping[str, str], nested: bool = False
) -> tuple[list[Prediction], list[str]]:
    """Return the predictions in `directory`, and the names of the non-hidden entries that match no page.

    `file_names` has the expected relative path of each page's file, by page key.
    """
    if not directory.is_dir():
        raise UserError(f"{directory} is not a directory. Specify a directory with one prediction file per page.")
    keys_by_name = {_normalize_file_name(name): key for key, name in file_names.items()}
    paths_by_key: dict[str, Path] = {}
    unmatched_names = []
    for path in list_visible_files(directory, nested=True) if nested else sorted(directory.glob("[!.]*")):
        name = path.relative_to(directory).as_posix()
        if (key := keys_by_name.get(_normalize_file_name(name))) is None:
            unmatched_names.append(name)
        elif paths_by_key.setdefault(key, path) != path:
            raise UserError(f"{paths_by_key[key]} and {path} are predictions for the same page. Keep one of them.")
    return [Prediction(key=key, markdown=read_text(path)) for key, path in paths_by_key.items()], unmatched_names


def _normalize_file_name(name: str) -> tuple[str, str]:
    """Return the NFC stem and the lower-case suffix. macOS stores file names in decomposed form."""
    stem, _, suffix = normalize("NFC", name).rpartition(".")
    return stem, suffix.lower()
