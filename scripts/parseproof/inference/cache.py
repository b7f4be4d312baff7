"""The response cache: the journal files of one model, shared by all runs in a working directory.

A journal is an append-only JSON Lines file, named `<entry name>@<address key>@<job id>.jsonl`. Each job appends to its
own, so concurrent commands and Slurm nodes need no lock. Only each response's file and offset are in memory.
"""

import secrets
import time
from pathlib import Path
from typing import Any, NamedTuple

from parseproof.errors import UserError
from parseproof.formats.replies import CachedResponse
from parseproof.inference.cache_keys import compute_address_key, compute_model_key
from parseproof.migrations.journals import is_legacy_reasoning_failure
from parseproof.storage import open_atomic, read_text
from parseproof.storage.journal import append_entry, read_entries_with_offsets, read_entry_at

# A cache miss rescans the files of other jobs after this interval, or after this multiple of the last scan's duration.
_MIN_SCAN_INTERVAL_SECONDS = 5
_SCAN_DURATION_MULTIPLE = 20


class _JournalOffset(NamedTuple):
    path: Path
    offset: int


class ResponseCache:
    """Stores a model's responses under `journal_directory`, by cache key.

    `identity` has the model's properties that can affect a response, and `entry_name` is its name under `models` in
    the config. Different servers can have the same identity, so a response is reused only if `entry_name` or `address`
    also matches. The address is an endpoint's URL, a custom parser's directory, or empty for other models.
    """

    def __init__(self, journal_directory: Path, identity: dict[str, Any], entry_name: str, address: str = "") -> None:
        self.used_files: set[Path] = set()  # the journal files that this job read a response from or wrote to
        self._directory = journal_directory / compute_model_key(identity)
        self._entry_name, self._address_key = entry_name, compute_address_key(address)
        job_id = f"{time.time_ns()}-{secrets.token_hex(4)}"
        self._job_file = self._directory / f"{entry_name}@{self._address_key}@{job_id}.jsonl"
        self._index: dict[str, _JournalOffset] = {}
        self._scanned_sizes: dict[Path, int] = {}  # the number of bytes indexed, by journal file
        self._model_root: str | None = None
        self._scan_journals()

    def get(self, cache_key: str) -> CachedResponse | None:
        if cache_key not in self._index and time.monotonic() > self._next_scan_time:
            self._scan_journals()
        if not (location := self._index.get(cache_key)):
            return None
        self.used_files.add(location.path)
        return read_entry_at(*location, CachedResponse)

    def add(self, response: CachedResponse) -> None:
        if self._model_root and self._job_file not in self.used_files:
            with open_atomic(self._job_file.with_suffix(".root")) as file:
                file.write(self._model_root.encode(errors="replace"))
        self._index[response.cache_key] = _JournalOffset(self._job_file, append_entry(self._job_file, response))
        self.used_files.add(self._job_file)

    def require_model_root(self, root: str) -> None:
        """Raise `UserError` if cached responses came from other weights than the server now has.

        `root` is the weights' path or repository, as the server's `/models` endpoint reports it. `add` records it in a
        `.root` file next to this job's journal.
        """
        self._scan_journals()
        for path in (journal_file.with_suffix(".root") for journal_file in self._scanned_sizes):
            if path.exists() and (cached_root := read_text(path)) != root:
                raise UserError(
                    f"The server of `{self._entry_name}` reports weights {root!r}, but the cached responses came from "
                    f"{cached_root!r}. Change `models.{self._entry_name}.revision`, or serve those weights again. "
                    f"If the weights only moved, delete {self._directory.absolute()}/*.root."
                )
        self._model_root = root

    def _scan_journals(self) -> None:
        """Index the new rows of other jobs. For a duplicate key, prefer files of `entry_name`, then the oldest."""
        start_time = time.monotonic()
        candidates = []
        for path in self._directory.glob("*@*@*.jsonl"):
            entry_name, address_key, job_id, *_ = path.stem.split("@")
            if path != self._job_file and (entry_name == self._entry_name or address_key == self._address_key):
                candidates.append((entry_name != self._entry_name, job_id, path))
        for _is_other_entry, _job_id, path in sorted(candidates):
            for start_offset, end_offset, response in read_entries_with_offsets(
                path, CachedResponse, self._scanned_sizes.get(path, 0)
            ):
                if not is_legacy_reasoning_failure(response):
                    self._index.setdefault(response.cache_key, _JournalOffset(path, start_offset))
                self._scanned_sizes[path] = end_offset
        end_time = time.monotonic()
        interval = max(_MIN_SCAN_INTERVAL_SECONDS, _SCAN_DURATION_MULTIPLE * (end_time - start_time))
        self._next_scan_time = end_time + interval
