"""Partition the input files of `convert` into shards, one for each job, before any file is opened.

A listing is the JSON Lines file that names the files of one shard.
"""

import math
import re
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from parseproof.convert.paths import LISTING_PATH_TEMPLATE
from parseproof.formats.documents import ListedFile
from parseproof.storage import open_atomic
from parseproof.storage.hashes import hash_bytes

PAGES_PER_SHARD = 2000
# An assumed average, to estimate a page count from a file size. Born-digital pages are smaller, and scans are larger.
BYTES_PER_PAGE = 100_000
MAX_SHARD_COUNT = 256
# A large file is split into parts (page ranges) for different shards, each of about this size or more.
_MIN_BYTES_PER_PART = 100_000
# The text in a path that does not affect its shard: numeric suffixes such as `.2`, and what follows byte 200 of a name.
# `OutputDirectory` appends such suffixes and truncates long names, so names that differ only there can collide.
_IGNORED_NAME_TEXT = re.compile(rb"(\.\d+)+(?=/|$)|(?<=[^/]{200})[^/]+")


def choose_shard_count(files: Sequence[ListedFile]) -> int:
    """Return the shard count for a cluster. It is a power of two, so adding a file seldom moves other files."""
    shard_count = math.ceil(sum(max(1, _get_file_size(file) // BYTES_PER_PAGE) for file in files) / PAGES_PER_SHARD)
    return min(1 << max(0, shard_count - 1).bit_length(), MAX_SHARD_COUNT)


def partition_files(files: Sequence[ListedFile], shard_count: int) -> list[list[ListedFile]]:
    """Assign `files` to `shard_count` shards, and split a file that would fill several shards into parts.

    Files whose output names could collide are assigned to the same shard.
    """
    shards: list[list[ListedFile]] = [[] for _ in range(shard_count)]
    bytes_per_shard = max(sum(map(_get_file_size, files)) / shard_count, _MIN_BYTES_PER_PART)
    for file in sorted(files, key=lambda file: (file.name, file.path)):
        name_hash = zlib.crc32(_IGNORED_NAME_TEXT.sub(b"", file.name.casefold().encode()))
        part_count = max(1, round(_get_file_size(file) / bytes_per_shard))
        for part in range(part_count):
            shards[(name_hash + part) % shard_count].append(replace(file, part=part, parts=part_count))
    return shards


def encode_listings(shards: Sequence[Sequence[ListedFile]]) -> dict[str, bytes]:
    """Encode each non-empty shard as JSON Lines, keyed by its digest. The workflow receives only the digests."""
    listings = (msgspec.json.Encoder().encode_lines(files) for files in shards if files)
    return {hash_bytes(listing)[:16]: listing for listing in listings}


def write_listings(working_directory: Path, listings: Mapping[str, bytes]) -> None:
    """Write `listings` (by digest) to `working_directory`, and delete the listings of previous runs."""
    for path in working_directory.glob(LISTING_PATH_TEMPLATE.format(digest="*")):
        if path.stem not in listings:
            path.unlink()
    for digest, listing in listings.items():
        with open_atomic(working_directory / LISTING_PATH_TEMPLATE.format(digest=digest)) as file:
            file.write(listing)


def _get_file_size(file: ListedFile) -> int:
    return file.stat_signature[0] if file.stat_signature else 0
