"""Hash the content of files and directories, with a cache for unchanged files. Standard library only."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from parseproof.errors import UserError
from parseproof.storage.atomic import open_atomic
from parseproof.storage.hashes import hash_file, hash_value

_SNAKEMAKE_DIRECTORY = Path(".snakemake")
# File timestamps can be this coarse, so a younger file is not cached: a rewrite might not change its timestamps.
_MIN_CACHED_AGE_NS = 2 * 10**9


def get_stat_signature(path: Path) -> tuple[int, ...]:
    """Return a signature that changes with the file. It includes the ctime, which programs cannot reset."""
    status = path.stat()
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns


class FileHashCache:
    """A cache of file digests, each valid while the file's stat signature is unchanged.

    `save` writes the cache to `.snakemake/`, keyed by `name`. Without `name` or that directory, it stays in memory.
    """

    def __init__(self, name: str | None = None) -> None:
        is_persistent = name is not None and _SNAKEMAKE_DIRECTORY.is_dir()
        self._cache_path = (
            _SNAKEMAKE_DIRECTORY.absolute() / "parseproof/hashes" / f"{hash_value(name)[:16]}.json"
            if is_persistent
            else None
        )
        self._entries: dict[str, list[str]] = {}  # the signature and the digest, by path
        self._is_dirty = False
        if self._cache_path:
            with suppress(OSError, ValueError):
                self._entries = json.loads(self._cache_path.read_bytes())

    def get_digest(self, path: Path) -> str:
        *_, ctime_ns = signature = get_stat_signature(path)
        signature_text = " ".join(map(str, signature))
        cached_signature, cached_digest = self._entries.get(str(path), ("", ""))
        if cached_signature == signature_text:
            return cached_digest
        is_old_enough = time.time_ns() - ctime_ns > _MIN_CACHED_AGE_NS
        digest = hash_file(path)
        if is_old_enough:
            self._entries[str(path)], self._is_dirty = [signature_text, digest], True
        return digest

    def save(self) -> None:
        if self._cache_path and self._is_dirty:
            with suppress(OSError), open_atomic(self._cache_path) as file:  # the cache is optional
                file.write(json.dumps(self._entries).encode())
            self._is_dirty = False


def compute_fingerprint(root: Path, use_cache: bool = True) -> str:
    """Return a digest that changes when a file under `root` is added, removed, renamed or modified."""
    require_path(root)
    hash_cache, digests = FileHashCache(str(root) if use_cache else None), {}
    for path in _walk_files(root):
        with suppress(OSError):  # skip broken links and unreadable files
            digests[str(path).removeprefix(str(root))] = hash_cache.get_digest(path)
    hash_cache.save()
    return hash_value(digests)


def require_path(path: Path) -> None:
    if not path.exists():
        raise UserError(f"{path} does not exist. Correct the path.")


def _walk_files(root: Path) -> Iterator[Path]:
    if root.is_file():
        yield root
    for directory, subdirectories, names in os.walk(root, followlinks=True):
        subdirectories[:] = [name for name in subdirectories if _is_content_directory(Path(directory, name))]
        yield from (path for name in names if not name.startswith(".") and (path := Path(directory, name)).is_file())


def _is_content_directory(directory: Path) -> bool:
    """Return False for hidden and cache directories, symlink cycles, and the workflow's output directories."""
    if directory.name.startswith(".") or directory.name == "__pycache__":
        return False
    if directory.is_symlink() and directory.parent.resolve().is_relative_to(directory.resolve()):
        return False
    return not (directory.name in ("results", "resources", "logs") and _is_working_directory(directory.parent))


def _is_working_directory(directory: Path) -> bool:
    """Return whether the workflow runs in `directory`, or has run there."""
    # The workflow writes each benchmark's page list to `resources/catalogs`.
    return directory.samefile(".") or (directory / "resources/catalogs").is_dir()
