"""Protects the user's files: a file is "owned", and may be deleted or replaced, only if parseproof wrote it.

Standard library only.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from parseproof.errors import UserError, format_errors
from parseproof.storage.atomic import open_atomic
from parseproof.storage.hashes import hash_file

OUTPUT_MANIFEST_NAME = ".parseproof-files.json"
_TEMPORARY_FILE_PATTERNS = (".snakemake_timestamp", ".[0-9]*.[0-9]*.draft")  # Snakemake's, and `open_atomic`'s

# By path, the SHA-256 that parseproof wrote. With None, the file is owned whatever its content.
OwnedFiles = Mapping[Path, str | None]


def list_files(path: Path) -> list[Path]:
    """Return the files and links that deleting `path` would remove, except temporary files."""
    if path.is_symlink() or not path.is_dir():
        return [path] if os.path.lexists(path) else []
    files = (directory / name for directory, _, names in path.walk() for name in names)
    return sorted(file for file in files if not any(map(file.match, _TEMPORARY_FILE_PATTERNS)))


def require_owned(paths: Iterable[Path], owned: OwnedFiles, alternative: str) -> None:
    """Raise `UserError` if one of `paths` exists, and is not in `owned` or was edited.

    The message ends with "Move them, or `alternative`."
    """
    conflicts = {}
    for path in filter(os.path.lexists, paths):
        if path not in owned:
            conflicts[str(path)] = "there is no record that parseproof wrote it"
        elif owned[path] is not None and not (path.is_file() and hash_file(path) == owned[path]):
            conflicts[str(path)] = "it was edited after parseproof wrote it"
    if conflicts:
        raise UserError(
            f"These files would be lost if the command continued:{format_errors(conflicts)}Move them, or {alternative}."
        )


@contextmanager
def track_outputs(directory: Path, list_outputs: Callable[[Path], list[Path]], is_legacy: bool) -> Iterator[None]:
    """Let the `with` body replace the files that `list_outputs` finds in `directory`, and list them in a manifest.

    Raises `UserError` if such a file is not in the previous manifest, or was edited. `is_legacy` means that a release
    that wrote no manifests created `directory`, so without a manifest its files count as owned.
    """
    manifest = directory / OUTPUT_MANIFEST_NAME
    if manifest.exists() or not is_legacy:
        digests = json.loads(manifest.read_bytes()) if manifest.exists() else {}
        owned = {directory / name: digest for name, digest in digests.items()}
        require_owned(list_outputs(directory), owned, "choose another --output")
    try:
        yield
    finally:
        if outputs := list_outputs(directory):
            with open_atomic(manifest) as file:
                file.write(json.dumps({str(path.relative_to(directory)): hash_file(path) for path in outputs}).encode())
