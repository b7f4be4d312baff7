"""Reject a model entry (a value of `models` in the config) if its results would come from a model it does not name."""

from typing import Any

from parseproof.errors import UserError
from parseproof.planning.parsers import get_parsers_by_entry_key, read_parser

# With one of these keys, an entry imports saved predictions or saved raw responses instead of running a model.
_SAVED_OUTPUT_KEYS = ("predictions", "replies")
# For each key of an entry, the keys that take precedence over it.
_OVERRIDDEN_BY = {
    "replies": ("predictions",),
    "endpoint": _SAVED_OUTPUT_KEYS,
    "server": (*_SAVED_OUTPUT_KEYS, "endpoint"),
    "weights": (*_SAVED_OUTPUT_KEYS, "endpoint"),
}


def find_inherited_conflict(entry: dict[str, Any], merged_entry: dict[str, Any]) -> dict[str, str]:
    """Check whether a key that `entry` inherits through `extends` overrides the model that `entry` itself sets.

    `merged_entry` is `entry` with its inherited keys. Return `{"inherited_conflict": description}`, or else `{}`. The
    description is a sentence fragment that `require_unambiguous` completes.
    """
    # A key that selects a parser, such as `command`, is also overridden by saved output.
    overridden_by = _OVERRIDDEN_BY | dict.fromkeys(get_parsers_by_entry_key(), _SAVED_OUTPUT_KEYS)
    conflicts = [
        (key, overriding_key)
        for key in overridden_by
        for overriding_key in overridden_by[key]
        if _is_overridden(key, overriding_key, entry, merged_entry)
    ]
    if _is_overridden("repo", "path", entry.get("weights", {}), merged_entry.get("weights", {})):
        conflicts.append(("weights.repo", "weights.path"))
    if not conflicts or entry.get("predictions"):
        return {}
    key, overriding_key = conflicts[0]
    return {
        "inherited_conflict": f"sets `{key}`, but the `{overriding_key}` that it inherits from `{entry['extends']}`"
    }


def _is_overridden(key: str, overriding_key: str, entry: dict[str, Any], merged_entry: dict[str, Any]) -> bool:
    return bool(entry.get(key) and merged_entry.get(overriding_key) and overriding_key not in entry)


def require_unambiguous(name: str, models: dict[str, dict[str, Any]]) -> None:
    """Raise if `models[name]` has an inherited conflict, or sends the same requests as an entry of another revision."""
    entry = models[name]
    if conflict := entry.get("inherited_conflict"):
        raise UserError(f"`models.{name}` {conflict} takes precedence. Extend an entry that lacks that key.")
    if not (request_identity := _get_request_identity(entry)):
        return
    for other_name, other_entry in models.items():
        if (
            "inherited_conflict" not in other_entry
            and _get_request_identity(other_entry) == request_identity
            and str(other_entry["revision"]) != str(entry["revision"])
        ):
            reason = (
                f"send the same requests for `{entry['served_name']}` to the same server, so one set of weights would "
                "serve both. Give each entry its own `served_name` or server"
                if entry.get("endpoint") or entry.get("server")
                else "run the same program with the same options, so one version would serve both. "
                "Give each entry its own program"
            )
            raise UserError(
                f"`models.{name}` and `models.{other_name}` have different revisions, but {reason}. "
                "If one revision is no longer available, set that entry's `replies` to the directory of its run, "
                "or remove the entry."
            )


def _get_request_identity(entry: dict[str, Any]) -> list[Any] | None:
    """Return the settings that determine the destination and the content of the requests of `entry`.

    Return None if it sends no requests, or if parseproof can identify its weights or program without `revision`.
    """
    if entry.get("predictions") or entry.get("replies"):
        return None
    server = entry.get("server") or {}
    if entry.get("endpoint"):
        destination = entry["endpoint"].rstrip("/")
    elif server.get("kind") == "command":
        destination = [server["command"], server.get("env", {})]
    # `protocol` is the name of the entry's parser. `needs_revision` means that the program it runs cannot be hashed.
    elif not server and read_parser(entry["protocol"])["needs_revision"]:
        return [entry["protocol"], entry.get("options")]
    else:
        return None
    # `served_name` is the model's name in requests, and `passes` has the prompts and sampling settings.
    return [destination, *(entry.get(key) for key in ("served_name", "protocol", "passes", "seed"))]
