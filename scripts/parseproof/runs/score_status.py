"""Find a working directory's scores, and which of them are out of date. Standard library only.

Each score directory has a receipt: the hashes of its inputs and outputs, and the config that produced it.
"""

from pathlib import Path
from typing import Any

from parseproof.provenance.validation import ReceiptValidator
from parseproof.serving.identity import select_identity_flags, select_identity_variables
from parseproof.storage.hashes import hash_value

OVERVIEW_INPUT_FILES = ("summary.json", "pages.jsonl")  # what the ranking report reads from each score directory
# The keys of a model's config entry that affect its score or cost. `_compute_entry_digest` adds parts of `server`.
_IDENTITY_KEYS = (
    *("protocol", "served_name", "revision", "weights"),
    *("seed", "passes", "repairs", "predictions", "replies", "rendering", "options", "price"),
)


def compute_entry_digests(models: dict[str, dict[str, Any]]) -> dict[str, str]:
    """Return, by model name, a hash of the settings in its config entry that affect its score."""
    return {name: _compute_entry_digest(entry) for name, entry in models.items()}


def _compute_entry_digest(entry: dict[str, Any]) -> str:
    server = entry.get("server") or {}
    # The server flags that can change a response. `hopper_flags` are those added only on Hopper GPUs (H100, H200).
    flags = select_identity_flags((server.get("flags") or {}) | (server.get("hopper_flags") or {}))
    server_identity = [
        server.get("kind"),
        server.get("command"),
        flags,
        select_identity_variables(server.get("env", {})),
    ]
    return hash_value([{key: entry.get(key) for key in _IDENTITY_KEYS}, server_identity])[:16]


def find_scores(
    results_directory: Path, entry_digests: dict[str, str], validator: ReceiptValidator
) -> dict[Path, str | None]:
    """Map each score directory under `results_directory` to the reason that it is out of date, or to None."""
    receipts = sorted(results_directory.glob("*/*/*/score/receipt.json"))
    return {
        path.parent: _find_stale_reason(path, entry_digests, validator)
        for path in receipts
        if not path.parents[3].is_symlink()  # a symlinked results/<dataset> would list its scores twice
    }


def compute_scores_fingerprint(
    results_directory: Path, entry_digests: dict[str, str], validator: ReceiptValidator
) -> str:
    """Return a hash that changes whenever the ranking report of the scores under `results_directory` would."""
    stale_reason_by_score = find_scores(results_directory, entry_digests, validator)
    return hash_value(
        {
            str(score): stale_reason or validator.get_digest(score / "receipt.json")
            for score, stale_reason in stale_reason_by_score.items()
        }
    )


def _find_stale_reason(receipt_path: Path, entry_digests: dict[str, str], validator: ReceiptValidator) -> str | None:
    receipt = validator.read_receipt(receipt_path)
    for name in OVERVIEW_INPUT_FILES:
        if validator.get_digest(receipt_path.with_name(name)) != receipt["outputs"].get(name, ""):
            return f"{receipt_path.with_name(name)} does not match its receipt"
    for model, entry in (receipt.get("config") or {}).get("models", {}).items():
        if model in entry_digests and entry_digests[model] != _compute_entry_digest(entry):
            return f"`models.{model}` has changed"
    return validator.validate_result(receipt_path)
