"""List the input files of `parseproof convert` without opening them, and parse and validate `--pages`."""

# Plain strings are several times faster than `Path`, and there may be 100,000 files.
# ruff: noqa: PTH112, PTH116, PTH118

import os
import re
import stat
from collections import Counter, deque
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from parseproof.convert.paths import WORKING_DIRECTORY
from parseproof.errors import UserError, format_errors
from parseproof.formats.documents import ConvertedDocument, ListedFile, WrittenFile
from parseproof.storage import read_json
from parseproof.storage.hashes import hash_bytes

# Control characters, Unicode line separators and bidirectional overrides, and the surrogates of non-UTF-8 bytes.
_UNPRINTABLE_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\udc80-\udcff]")
# An image that a previous conversion wrote: `NAME.pictures/HASH.png`, or `report_files/image-HASH-PAGE.jpg`.
_GENERATED_IMAGE_PATH = re.compile(
    r"(\.pictures(\.\d+)?/[0-9a-f]{12}(\.\d+)?\.\w+|(^|/)report_files(\.\d+)?/(\w+/)?image-[0-9a-f]{20}-\d+\.jpg)$"
)

# The maximum page count of one document.
MAX_PAGES = 100_000

PageRanges = Sequence[Sequence[int]]  # each is a first and a last page number, inclusive

# `3`, `3-5` or `3-`. The groups are the first page number, the hyphen and the last page number.
_PAGE_RANGE = re.compile(r"\s*([0-9]{1,9})\s*(?:(-)\s*([0-9]{1,9})?\s*)?")


class _DirectoryEntry(NamedTuple):
    name: str  # relative to the input directory
    path: str
    stat_signature: tuple[int, ...] = ()  # size, mtime and ctime
    skipped: str | None = None  # the reason why it is not converted
    failed: str | None = None  # the error message, if it cannot be read


def find_files(paths: Iterable[Path], output_paths: Container[str]) -> list[ListedFile]:
    """List every file under `paths` except previous outputs, whose real paths are in `output_paths`.

    The result is sorted by `id`, a hash of the file's name. A file is reported by its `source`: its name, or its full
    path if another file has the same name.
    """
    entries_by_name = {
        (entry.name, entry.path): entry
        for path in paths
        for entry in _list_path(path, output_paths)
        if entry.path not in output_paths
    }
    name_counts = Counter(_escape_name(name) for name, _ in entries_by_name)
    files = []
    for entry in entries_by_name.values():
        name = _escape_name(entry.name)
        is_ambiguous = name_counts[name] > 1
        files.append(
            ListedFile(
                id=hash_bytes(os.fsencode(f"{entry.name}\0{entry.path}" if is_ambiguous else entry.name))[:16],
                name=name,
                source=_escape_name(entry.path) if is_ambiguous else name,
                path=os.fsencode(entry.path),
                stat_signature=list(entry.stat_signature),
                skipped=entry.skipped,
                failed=entry.failed,
            )
        )
    return sorted(files, key=lambda file: file.id)


def _escape_name(name: str) -> str:
    """Percent-encode control characters, and the surrogates of non-UTF-8 bytes, which JSON cannot contain."""
    return _UNPRINTABLE_CHARACTER.sub(lambda match: "".join(f"%{byte:02X}" for byte in os.fsencode(match[0])), name)


def _list_path(path: Path, output_paths: Container[str]) -> Iterator[_DirectoryEntry]:
    if os.path.isdir(path):
        yield from _walk_directory(os.path.realpath(path), output_paths)
    else:
        yield _stat_file(path.name, os.path.join(os.path.realpath(path.parent), path.name))


def _walk_directory(root: str, output_paths: Container[str]) -> Iterator[_DirectoryEntry]:
    """Yield the entries under `root`, visiting each directory once so that symlink cycles terminate.

    Symlinks are followed last, so a directory is listed under its real name where possible.
    """
    pending, visited = deque([("", root)]), set()
    while pending:
        prefix, directory = pending.popleft()
        if directory in visited:
            yield _DirectoryEntry(prefix, directory, skipped="a symlink to a directory that is already listed")
            continue
        visited.add(directory)
        try:
            entries = sorted(os.scandir(directory), key=lambda entry: entry.name)
        except OSError as error:
            yield _DirectoryEntry(prefix or directory, directory, failed=_format_read_error(error))
            continue
        for entry in entries:
            name = prefix + entry.name
            if _GENERATED_IMAGE_PATH.search(name):
                yield _DirectoryEntry(name, entry.path, skipped="an image that parseproof wrote")
            elif not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):
                yield _stat_file(name, entry.path)
            elif entry.name.startswith("."):
                if entry.name != WORKING_DIRECTORY:  # parseproof's own state directory is skipped silently
                    yield _DirectoryEntry(f"{name}/", entry.path, skipped="a hidden directory")
            elif entry.is_symlink():
                pending.append((f"{name}/", os.path.realpath(entry)))
            elif entry.path not in output_paths:
                pending.appendleft((f"{name}/", entry.path))


def _stat_file(name: str, path: str) -> _DirectoryEntry:
    try:
        stat_result = os.stat(path)
    except OSError as error:
        return _DirectoryEntry(name, path, failed=_format_read_error(error))
    if not stat.S_ISREG(stat_result.st_mode):
        return _DirectoryEntry(name, path, skipped="not a regular file")
    return _DirectoryEntry(name, path, (stat_result.st_size, stat_result.st_mtime_ns, stat_result.st_ctime_ns))


def _format_read_error(error: OSError) -> str:
    return f"it cannot be read ({error.strerror}); check the path and its permissions"


def parse_page_ranges(text: str) -> list[list[int]]:
    """Parse the value of `--pages`, such as `1-3,9,20-`, into `[first, last]` pairs. Raises `UserError` if invalid."""
    ranges = []
    for item in text.split(","):
        match = _PAGE_RANGE.fullmatch(item)
        first, last = (int(match[1]), int(match[3] or (MAX_PAGES if match[2] else match[1]))) if match else (0, 0)
        if not 1 <= first <= last:
            raise UserError(
                f"`--pages {text}` is not a valid page range. Page numbers start at 1, as in `1-3,9` or `20-`."
            )
        ranges.append([first, last])
    return ranges


def select_page_numbers(ranges: PageRanges, page_count: int) -> list[int]:
    """Return the sorted, distinct page numbers in `ranges`, or all page numbers if `ranges` is empty."""
    number_ranges = (range(first, min(last, page_count) + 1) for first, last in ranges or [(1, page_count)])
    return sorted({number for number_range in number_ranges for number in number_range})


def require_no_page_loss(
    ranges: PageRanges, files: Sequence[ListedFile], output_directory: Path, written_files: Iterable[WrittenFile]
) -> None:
    """Raise if converting `ranges` of `files` would replace an output that has pages outside `ranges`.

    `written_files` are the files that previous conversions wrote to `output_directory`.
    """
    source_paths, markdown_names = {file.path for file in files}, {f"{file.name}.md" for file in files}
    markdown_paths = [
        output_directory / row.path
        for row in written_files
        if row.path.endswith(".md") and (row.source in source_paths or row.path in markdown_names)
    ]
    if conflicts := {
        str(path): reason for path in markdown_paths if path.exists() and (reason := _find_page_loss(ranges, path))
    }:
        raise UserError(
            f"--pages would remove pages from these existing Markdown files:{format_errors(conflicts)}"
            "Choose another --output, or delete them."
        )


def _find_page_loss(ranges: PageRanges, markdown_path: Path) -> str | None:
    """Return why replacing `markdown_path` with only the pages in `ranges` could lose a page, or None if it cannot."""
    with suppress(UserError):
        converted_numbers = {
            page.page for page in read_json(markdown_path.with_suffix(".json"), ConvertedDocument).pages
        }
        excluded_numbers = converted_numbers.difference(select_page_numbers(ranges, max(converted_numbers, default=0)))
        return f"it has page {min(excluded_numbers)}" if excluded_numbers else None
    return "its JSON file cannot be read, so its pages are unknown"
