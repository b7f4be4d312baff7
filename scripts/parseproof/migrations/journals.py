"""Makes the responses that releases 0.1 to 0.3 cached available under current cache keys.

A journal is an append-only file of cached responses. A model's identity (its weights, versions and settings) is hashed
to name its journal directory. Since 0.3, a journal is named `<entry name>@<address key>@<start time>-<random>.jsonl`.
The entry name is the model's name under `models` in the config. The address key hashes the model's URL or directory.
"""

import shutil
from pathlib import Path
from typing import Any, Protocol

from parseproof.execution.plugins import is_custom_plugin
from parseproof.formats.replies import (
    COMMAND_FILES_KEY,
    TRUNCATED_FINISH_REASONS,
    CachedResponse,
    Runtime,
    is_exhausted_by_reasoning,
    normalize_finish_reason,
)
from parseproof.formats.response_text import is_only_reasoning
from parseproof.migrations.program_identity import compute_legacy_identity
from parseproof.pages.views import CROP_JPEG_OPTIONS, PAGE_JPEG_OPTIONS, View
from parseproof.storage import open_atomic
from parseproof.storage.hashes import hash_value
from parseproof.storage.journal import read_entries_with_offsets, read_entry_at

_COPY_DELAY_NS = 10**9  # a journal whose change time is this long after its last write was copied or unpacked
_DEFAULT_MAX_TOKENS = 8192  # a request that now has this `max_tokens` may have had none in releases 0.1 and 0.2


def migrate_journals(runtime: Runtime, model_directory: Path) -> None:
    """Copy the journal files that release 0.3 wrote for this model under another identity to `model_directory`.

    `model_directory` is the journal directory of the current identity. The identity has changed since 0.3 for a model
    whose command names local files, and for a custom parser that is identified by the hashes of its `files`.
    """
    if COMMAND_FILES_KEY in runtime.identity:
        _migrate_command_journals(runtime, model_directory)
    if runtime.program and is_custom_plugin(runtime.program.plugin) and "files" in runtime.identity:
        legacy_identity = compute_legacy_identity(runtime.identity, runtime.program.plugin)
        for path in _get_legacy_directory(model_directory, legacy_identity).glob("*@*@*"):
            if not (model_directory / path.name).exists():
                _copy_file(path, model_directory)


def _migrate_command_journals(runtime: Runtime, model_directory: Path) -> None:
    """Copy the journals of a model whose command line names local files, such as a script.

    Release 0.3 did not hash those files, so a journal is copied only if they are unchanged since it was written. A
    marker file prevents the journal from being copied again after those files are edited.
    """
    legacy_identity = dict(runtime.identity)
    names = sorted(legacy_identity.pop(COMMAND_FILES_KEY))
    command_files = [Path(runtime.program.directory if runtime.program else "", name) for name in names]
    for path in _get_legacy_directory(model_directory, legacy_identity).glob("*@*@*.jsonl"):
        marker = path.with_suffix(f".{hash_value(names)[:8]}.migrated")
        if not marker.exists() and all(_is_unchanged_since(file, journal_file=path) for file in command_files):
            _copy_file(path, model_directory)
            marker.touch()


def _get_legacy_directory(model_directory: Path, legacy_identity: dict[str, Any]) -> Path:
    return model_directory.with_name(hash_value(legacy_identity)[:16])


def _copy_file(path: Path, directory: Path) -> None:
    with open_atomic(directory / path.name) as target, path.open("rb") as source:
        shutil.copyfileobj(source, target)


def _is_unchanged_since(command_file: Path, journal_file: Path) -> bool:
    """Return whether `command_file` is unchanged since the job that wrote `journal_file` started.

    This uses the file's change time (ctime). Copying resets ctime, so a copied journal is compared by mtime instead.
    """
    command_stat, journal_stat = command_file.stat(), journal_file.stat()
    if journal_stat.st_ctime_ns - journal_stat.st_mtime_ns > _COPY_DELAY_NS:
        return command_stat.st_mtime_ns <= journal_stat.st_mtime_ns
    job_started_ns = int(journal_file.stem.rpartition("@")[2].partition("-")[0])
    return command_stat.st_ctime_ns < job_started_ns


class _RequestFields(Protocol):
    """The fields of `inference.requests.ChatRequest`, which this layer cannot import."""

    prompt: str
    image_first: bool
    sampling: dict[str, Any]
    system: str
    attempt: int


class LegacyRunJournals:
    """The journals of releases 0.1 and 0.2: one directory per run, keyed by a page's hash and its crop and rotation.

    Those releases' identities omit settings that current ones include, so several current identities can match one
    journal. A marker file (`*.heir`) records the first identity to use the journal, and no other may use it.
    """

    def __init__(self, results_directory: Path, entry_name: str, runtime: Runtime) -> None:
        self._identity = runtime.legacy_identity or runtime.identity
        self._current_identity_hash = hash_value(runtime.identity)
        self._marker = results_directory / "journal" / f"{hash_value([entry_name, self._identity])[:16]}.heir"
        self._has_marker = self._marker.exists()
        is_usable = not self._has_marker or self._marker.read_text() == self._current_identity_hash
        self._directories = sorted(results_directory.glob(f"*/{entry_name}/journal")) if is_usable else []
        self._offsets_by_file: dict[Path, dict[str, int]] = {}

    def find_response(
        self, request: _RequestFields, view: View, served_name: str, is_vllm: bool
    ) -> CachedResponse | None:
        """Return the legacy response to `request` with the image `view`, or None if there is no reusable one.

        `served_name` is the model's name in requests. An empty response is reused only if `is_vllm` is true.
        """
        # Those releases had neither system prompts nor numbered attempts.
        if not self._directories or request.system or request.attempt:
            return None
        model_key = hash_value([self._identity, served_name])
        transforms = [
            view.rotation,
            view.window,
            view.masked_boxes,
            CROP_JPEG_OPTIONS if view.window else PAGE_JPEG_OPTIONS,
        ]
        image_key = [view.sha256, *([] if view.is_unchanged else transforms)]
        sampling_without_limit = dict(
            item for item in request.sampling.items() if item != ("max_tokens", _DEFAULT_MAX_TOKENS)
        )
        for sampling in (request.sampling, sampling_without_limit):
            legacy_key = hash_value([model_key, request.prompt, request.image_first, sampling, image_key])
            for directory in self._directories:
                journal_file = directory / f"{view.sha256[:2]}.jsonl"  # named by the first byte of the page's hash
                response = self._read_response(journal_file, legacy_key)
                if response and (is_valid_legacy_response(response) or (is_vllm and _is_empty_page(response))):
                    self._write_marker()
                    return response
        return None

    def _read_response(self, path: Path, legacy_key: str) -> CachedResponse | None:
        if path not in self._offsets_by_file:
            offsets = [
                (response.cache_key, start) for start, _, response in read_entries_with_offsets(path, CachedResponse)
            ]
            self._offsets_by_file[path] = dict(reversed(offsets))  # the first row of each key wins
        offset = self._offsets_by_file[path].get(legacy_key)
        return None if offset is None else read_entry_at(path, offset, CachedResponse)

    def _write_marker(self) -> None:
        if not self._has_marker:
            with open_atomic(self._marker) as file:
                file.write(self._current_identity_hash.encode())
            self._has_marker = True


def is_valid_legacy_response(response: CachedResponse) -> bool:
    """Return whether a release 0.2 response is reusable. Empty text may be a refusal or a reasoning failure."""
    reason = response.finish_reason or "stop"
    has_valid_reason = reason in TRUNCATED_FINISH_REASONS or normalize_finish_reason(reason) == "stop"
    return has_valid_reason and bool(response.content.strip()) and not is_only_reasoning(response.content)


def is_legacy_reasoning_failure(response: CachedResponse) -> bool:
    """Return whether reasoning used up the token limit of `response`, which release 0.3 cached as an empty page."""
    return is_exhausted_by_reasoning(response)


def _is_empty_page(response: CachedResponse) -> bool:
    """Return whether a response of vLLM is an empty page. From another server, it could be a stored refusal."""
    return response.finish_reason == "stop" and not response.content
