"""Validate receipts against the content of the files that they list. Standard library only.

A receipt is the JSON file that a workflow step writes last. It has the SHA-256 of the step's `inputs` and `outputs`,
the content digests of the user's files that it read (`watched`), the response cache files that it used (`kept`),
its statistics (`facts`), and the hash of its configuration (`recipe`). Its paths are relative to its own directory.
"""

import json
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from parseproof.formats.run_files import is_receipt
from parseproof.storage.fingerprint import FileHashCache, compute_fingerprint

# The maximum number of directory levels between a file and its receipt.
_MAX_RECEIPT_DEPTH = 3


def resolve_recorded_path(record_path: Path, name: str) -> Path:
    """Resolve the path `name`, which is stored in the file `record_path`, against that file's directory."""
    return Path(os.path.normpath(record_path.parent / name))


class ReceiptValidator:
    """Validates receipts, reading each file once. A `validate_*` method returns a reason, or None if valid.

    With `use_cache`, a file whose size, inode and timestamps are unchanged is not hashed again.
    """

    def __init__(self, use_cache: bool = False) -> None:
        self._use_cache = use_cache
        self.hash_cache = FileHashCache("receipted files" if use_cache else None)  # the saved cache's name
        self.read_receipt = cache(self._read_receipt)
        self.get_digest = cache(self._hash_if_exists)
        self._compute_fingerprint = cache(compute_fingerprint)
        self._get_receipts_by_output = cache(self._index_receipts)
        self._stale_reasons: dict[Path, str | None] = {}

    def validate_step(self, path: Path) -> str | None:
        """Check that all the files in the receipt at `path` exist and match their recorded digests."""
        receipt = self.read_receipt(path)
        for name, digest in (receipt["inputs"] | receipt["outputs"]).items():
            if (actual := self.get_digest(file := resolve_recorded_path(path, name))) != digest:
                return f"{file} {'has changed' if actual else 'is missing'}"
        missing_file_reasons = (
            f"{file} is missing"
            for name in receipt["watched"]
            if not (file := resolve_recorded_path(path, name)).exists()
        )
        return next(missing_file_reasons, None) or self._validate_watched(path) or self.validate_journal_files(path)

    def validate_result(self, path: Path) -> str | None:
        """Check that the inputs in the receipt at `path`, and recursively their inputs, are unchanged.

        Unlike in `validate_step`, missing files are skipped, because a run may be moved away from its data.
        """
        if path not in self._stale_reasons:
            self._stale_reasons[path] = None  # ends the recursion if receipts form a cycle
            self._stale_reasons[path] = self._validate_watched(path) or self._validate_inputs(path)
        return self._stale_reasons[path]

    def validate_journal_files(self, path: Path) -> str | None:
        """Check that the response cache files in the receipt at `path` still exist."""
        files = (resolve_recorded_path(path, name) for name in self.read_receipt(path)["kept"])
        return next((f"{file} was deleted" for file in files if not file.exists()), None)

    def find_upstream_receipts(self, path: Path) -> Iterator[Path]:
        """Yield the receipts of the steps that wrote the inputs of the receipt at `path`."""
        return filter(
            None, (self.find_receipt(resolve_recorded_path(path, name)) for name in self.read_receipt(path)["inputs"])
        )

    def find_receipt(self, file: Path) -> Path | None:
        """Return the receipt that lists `file` as an output."""
        receipts = (
            self._get_receipts_by_output(directory).get(file) for directory in file.parents[:_MAX_RECEIPT_DEPTH]
        )
        return next(filter(None, receipts), None)

    def get_outputs(self, path: Path) -> dict[Path, str | None]:
        """Return the SHA-256 of each file that the receipt at `path` lists as an output, and None for `path` itself.

        The result is empty if `path` is not a receipt of parseproof.
        """
        receipt = self.read_receipt(path)
        if not str(receipt.get("step")).startswith("parseproof."):
            return {}
        return {resolve_recorded_path(path, name): digest for name, digest in receipt["outputs"].items()} | {path: None}

    def _validate_inputs(self, path: Path) -> str | None:
        for name, digest in self.read_receipt(path)["inputs"].items():
            if self.get_digest(file := resolve_recorded_path(path, name)) not in (digest, None):
                return f"{file} has changed"
        # Skip a `shared` job, which ran several benchmarks: a change in another benchmark does not affect this result.
        upstream = (
            receipt
            for receipt in self.find_upstream_receipts(path)
            if not self.read_receipt(receipt)["facts"].get("shared")
        )
        return next(filter(None, map(self.validate_result, upstream)), None)

    def _validate_watched(self, path: Path) -> str | None:
        for name, digest in self.read_receipt(path)["watched"].items():
            root = resolve_recorded_path(path, name)
            if root.exists() and self._compute_fingerprint(root, self._use_cache) != digest:
                return f"{root} has changed"
        return None

    def _index_receipts(self, directory: Path) -> dict[Path, Path]:
        receipts = filter(is_receipt, [*directory.glob("*.json"), *directory.glob("receipts/**/*.json")])
        return {
            resolve_recorded_path(path, name): path for path in receipts for name in self.read_receipt(path)["outputs"]
        }

    def _hash_if_exists(self, path: Path) -> str | None:
        return self.hash_cache.get_digest(path) if path.is_file() else None

    @staticmethod
    def _read_receipt(path: Path) -> dict[str, Any]:
        """Return the receipt at `path`, or an empty one if it is missing or corrupt."""
        defaults: dict[str, Any] = {"inputs": {}, "outputs": {}, "watched": {}, "kept": [], "facts": {}, "recipe": None}
        try:
            return defaults | dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return defaults
