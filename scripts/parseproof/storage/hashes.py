"""SHA-256 digests. Standard library only."""

import hashlib
import json
from pathlib import Path
from typing import Any


def hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_value(value: Any) -> str:
    """Return the digest of a JSON value, independent of key order."""
    return hash_bytes(json.dumps(value, sort_keys=True, separators=(",", ":")).encode())


def hash_tree(root: Path, pattern: str = "*") -> dict[str, str]:
    """Return the digest of each file under `root` that matches `pattern`, by relative path."""
    return {
        path.relative_to(root).as_posix(): hash_file(path) for path in sorted(root.rglob(pattern)) if path.is_file()
    }
