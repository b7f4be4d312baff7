"""Write files to the output directory of `convert` without overwriting the user's files.

A manifest lists each file that parseproof wrote, with its digest and its source document. Only those files may be
replaced, and only if they are unedited. Each job appends its rows to a separate journal file, so no lock is needed.
"""

import os
import secrets
from collections import Counter
from collections.abc import Container, Mapping
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from parseproof.formats.documents import WrittenFile
from parseproof.storage import open_atomic, read_rows, write_rows
from parseproof.storage.hashes import hash_bytes, hash_file
from parseproof.storage.journal import append_entry, read_entries

_MAX_NAME_BYTES = 255


def read_output_manifest(path: Path) -> dict[str, WrittenFile]:
    """Read the manifest at `path`, and the journals that running jobs append to, keyed by relative path."""
    rows = [*read_rows(path, WrittenFile)] if path.exists() else []
    rows += [row for journal in _list_manifest_journals(path) for row in read_entries(journal, WrittenFile)]
    return {row.path: row for row in rows}


def _list_manifest_journals(manifest: Path) -> list[Path]:
    return sorted(manifest.with_suffix("").glob("*.jsonl"), key=lambda path: path.stat().st_mtime_ns)


class OutputDirectory:
    """Choose output names under `root` that overwrite none of the user's files, and write the outputs.

    `sources` contains the paths of this run's documents. Each retains its output name even if the output was deleted.
    A name is a path relative to `root`, without its suffix. Once this instance has written or reused a name, it is
    reserved: no other output may take it. In the methods, `source` and `source_sha256` are the path and digest of the
    document from which an output is made.
    """

    def __init__(self, root: Path, manifest: Path, sources: Container[bytes]) -> None:
        self.root, self._manifest, self._sources = root, manifest, sources
        self._journal = manifest.with_suffix("") / f"{secrets.token_hex(8)}.jsonl"
        self._manifest_rows = read_output_manifest(manifest)
        self._reserved_paths: set[str] = set()
        # For each name and set of suffixes, how many of `name`, `name.2`, `name.3`... are reserved, counting from the
        # first. The search for a free name skips them, to avoid quadratic time when many documents share a name.
        self._reserved_counts: Counter[tuple[str, ...]] = Counter()

    def write(self, name: str, contents: Mapping[str, bytes], source: bytes = b"", source_sha256: str = "") -> str:
        """Write `contents`, keyed by suffix, under `name` or else `name.2`, `name.3`... and return the name used."""
        name = self.find_free_name(name, contents, source, source_sha256)
        self.write_and_reserve(name, contents, source, source_sha256)
        return name

    def find_free_name(self, name: str, contents: Mapping[str, bytes], source: bytes, source_sha256: str) -> str:
        """Return the first of `name`, `name.2`, `name.3`... under which all of `contents` (by suffix) may be written.

        A directory in `name` is numbered in the same way if a file already exists at its path.
        """
        *directories, file_name = name.split("/")
        directory_prefix = ""
        for directory in directories:
            names = (directory_prefix + _append_name_number(directory, number) for number in count(1))
            directory_prefix = next(filter(self._is_usable_directory, names)) + "/"
        count_key = (directory_prefix + file_name, *contents)
        for number in count(self._reserved_counts[count_key] + 1):
            stem = directory_prefix + _append_name_number(file_name, number, suffix_length=max(map(len, contents)))
            rows = _build_manifest_rows(stem, contents, source, source_sha256)
            if all(map(self._is_free, rows)):
                break
            if number == self._reserved_counts[count_key] + 1 and rows[0].path in self._reserved_paths:
                self._reserved_counts[count_key] = number
        return stem

    def write_and_reserve(
        self, name: str, contents: Mapping[str, bytes], source: bytes, source_sha256: str
    ) -> dict[str, str]:
        """Write `contents` under a `name` from `find_free_name`, reserve it, and return each file's digest by path."""
        rows = _build_manifest_rows(name, contents, source, source_sha256)
        for new_row, data in zip(rows, contents.values(), strict=True):
            path, old_row = self.root / new_row.path, self._get_manifest_row(new_row.path)
            if not os.path.lexists(path) or (old_row and old_row.sha256 != new_row.sha256):
                with open_atomic(path) as file:
                    file.write(data)
            self._record_file(new_row)
        return {row.path: row.sha256 for row in rows}

    def reuse_outputs(self, digests: Mapping[str, str], source: bytes) -> bool:
        """Reserve the previous outputs in `digests` (by path) for `source`, and return whether that was possible.

        It is impossible if one of them was deleted, or was since rewritten by parseproof with other content.
        """
        rows = [
            row for path, digest in digests.items() if (row := self._manifest_rows.get(path)) and row.sha256 == digest
        ]
        if len(rows) < len(digests) or not all(os.path.lexists(self.root / row.path) for row in rows):
            return False
        for row in rows:
            self._record_file(replace(row, source=source))
        return True

    def reserve_directory(self, name: str) -> str:
        """Create or reuse a directory that parseproof owns, and return its name: `name`, else `name.2` and so on."""
        names = filter(self._is_usable_directory, (_append_name_number(name, number) for number in count(1)))
        name = next(name for name in names if name in self._manifest_rows or not (self.root / name).exists())
        self._record_file(WrittenFile(path=name, sha256="", source=b"", source_sha256=""))
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return name

    def compact_manifest(self) -> None:
        """Merge the journals into the manifest. No job may be writing."""
        write_rows(
            self._manifest, (row for row in self._manifest_rows.values() if os.path.lexists(self.root / row.path))
        )
        for journal in _list_manifest_journals(self._manifest):
            journal.unlink()

    def _is_usable_directory(self, name: str) -> bool:
        path = self.root / name
        return path.is_dir() or not os.path.lexists(path)

    def _get_manifest_row(self, name: str) -> WrittenFile | None:
        """Return the manifest row of `name`, unless the file was deleted and its source is not part of this run."""
        row = self._manifest_rows.get(name)
        return row if row and (row.source in self._sources or os.path.lexists(self.root / name)) else None

    def _is_free(self, new_row: WrittenFile) -> bool:
        """Return whether `new_row` can take its path without replacing a user's file or another document's output."""
        old_row = self._get_manifest_row(new_row.path)
        if new_row.path in self._reserved_paths or (
            old_row and old_row.source != new_row.source and old_row.source_sha256 != new_row.source_sha256
        ):
            return False
        path = self.root / new_row.path
        if not os.path.lexists(path) or (old_row and old_row.sha256 == new_row.sha256):
            return True  # `write_and_reserve` skips an output whose content is unchanged, so the user's edits survive
        replaceable_digests = (new_row.sha256, old_row.sha256) if old_row else (new_row.sha256,)
        return (
            not path.is_symlink()
            and path.is_file()
            and os.access(path, os.R_OK)
            and hash_file(path) in replaceable_digests
        )

    def _record_file(self, new_row: WrittenFile) -> None:
        """Reserve the path of `new_row`, and append the row to this job's journal if it has changed."""
        old_row = self._get_manifest_row(new_row.path)
        if (
            old_row
            and old_row.source != new_row.source
            and old_row.source_sha256 == new_row.source_sha256
            and os.path.lexists(old_row.source)
        ):
            new_row.source = old_row.source  # both documents are identical, and the earlier one retains the name
        if new_row != old_row:
            append_entry(self._journal, new_row)
        self._manifest_rows[new_row.path] = new_row
        self._reserved_paths.add(new_row.path)


def _build_manifest_rows(
    name: str, contents: Mapping[str, bytes], source: bytes, source_sha256: str
) -> list[WrittenFile]:
    return [
        WrittenFile(path=name + suffix, sha256=hash_bytes(data), source=source, source_sha256=source_sha256)
        for suffix, data in contents.items()
    ]


def _append_name_number(name: str, number: int, suffix_length: int = 0) -> str:
    """Return `name`, `name.2` and so on, truncated so that a suffix of `suffix_length` bytes still fits."""
    number_suffix = f".{number}" if number > 1 else ""
    return name.encode()[: _MAX_NAME_BYTES - suffix_length - len(number_suffix)].decode(errors="ignore") + number_suffix
