"""Identify a page's source file by path, page number and SHA-256."""

from functools import lru_cache
from pathlib import Path

from parseproof.formats.pages import PageFile
from parseproof.storage.fingerprint import get_stat_signature
from parseproof.storage.hashes import hash_file


def locate_page_file(path: Path, number: int) -> PageFile:
    """Return a reference to page `number` (from 1) of the file `path`, with the file's SHA-256."""
    return PageFile(path=str(path), page=number, sha256=_hash_cached(path, get_stat_signature(path)))


@lru_cache(maxsize=1)  # pages arrive in order, so one entry is enough to hash a document once
def _hash_cached(path: Path, _stat_signature: tuple[int, ...]) -> str:
    """Hash `path`. `_stat_signature` is in the cache key so that a modified file is hashed again."""
    return hash_file(path)
