"""`--endpoint` and its related options, which define an entry of the config's `models` without a config file."""

import secrets
import sys
from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

from parseproof.errors import UserError
from parseproof.planning.config import BACKEND_KEYS, Config, merge_configs, sanitize_name
from parseproof.planning.parsers import get_parsers_by_entry_key, load_built_in_models

_PUBLISHED_PREFIX = "published:"  # of a model name that imports a leaderboard row's predictions


def add_endpoint_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a running OpenAI-compatible server, where --model is the name that it serves")
    group.add_argument("--endpoint", metavar="URL", help="its base URL, usually ending in /v1")
    group.add_argument("--api-key-env", metavar="VARIABLE", help="the environment variable that contains its API key")
    group.add_argument(
        "--protocol", metavar="PARSER", help="the parser that builds requests and decodes responses (default: markdown)"
    )
    group.add_argument(
        "--revision",
        metavar="LABEL",
        help="a label for the version of the served model, used in cache keys (default: a new label each time)",
    )
    parser.set_defaults(generated_revision=None, exit_messages=[])  # `exit_messages` are printed when the command ends


def apply_endpoint_options(arguments: Namespace, model_names: list[str], overrides: Config) -> Config:
    """Return `overrides` with the entries that `--endpoint` defines, and with their names in `model`.

    `overrides` is the user's config, and `model_names` are the values of `--model`. Without `--revision`, a new label
    is generated and stored in `arguments.generated_revision`.
    """
    settings = {
        key: value
        for key in ("endpoint", "api_key_env", "protocol", "revision")
        if (value := getattr(arguments, key)) is not None
    }
    if not settings:
        return overrides
    if "endpoint" not in settings:
        key = next(iter(settings))
        raise UserError(
            f"--{key.replace('_', '-')} requires --endpoint. For a configured entry, use "
            f"`--config models.NAME.{key}=VALUE`."
        )
    if "revision" not in settings:
        arguments.generated_revision = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        settings["revision"] = arguments.generated_revision

    entry_names = {name: sanitize_name(name) for name in _select_served_names(model_names, overrides)}
    entries: Config = {}
    for served_name, entry_name in entry_names.items():
        if entry_name in entries:
            raise UserError(f"Two names in --model would share the directory `{entry_name}`. Run them separately.")
        configured_entry = _get_configured_entry(entry_name, overrides)
        # `endpoint` takes precedence over `server`, so those two do not conflict.
        if conflicting_keys := [key for key in _list_backend_keys() if key != "server" and configured_entry.get(key)]:
            raise UserError(
                f"`models.{entry_name}` already has `{conflicting_keys[0]}`. Remove that setting or --endpoint, "
                "or use another name in --model."
            )
        entries[entry_name] = settings | {"served_name": configured_entry.get("served_name", served_name)}
    return merge_configs(overrides, {"models": entries, "model": [entry_names.get(name, name) for name in model_names]})


def print_revision_hint(arguments: Namespace) -> None:
    """If the revision was generated, print how to reuse it: now, in case the command is killed, and again at exit."""
    if revision := arguments.generated_revision:
        print(f"The endpoint's responses are cached under the new `--revision {revision}`.", file=sys.stderr)
        arguments.exit_messages.append(
            f"To resume this command or reuse its responses, add `--revision {revision}`. "
            "Without it, every request is sent again."
        )


def _select_served_names(model_names: list[str], overrides: Config) -> list[str]:
    """Return the `model_names` that `--endpoint` applies to: the undefined ones, or else a single defined one."""
    candidates = [name for name in dict.fromkeys(model_names) if not name.startswith(_PUBLISHED_PREFIX)]
    if not candidates:
        raise UserError("--endpoint requires --model. Set it to the name that the server lists under /models.")
    defining_keys = {*_list_backend_keys(), "extends", "protocol"}
    undefined_names = [
        name
        for name in candidates
        if name not in load_built_in_models()
        and defining_keys.isdisjoint(_get_configured_entry(sanitize_name(name), overrides))
    ]
    if not undefined_names and len(candidates) > 1:
        raise UserError(
            f"--endpoint is ambiguous, because each of {', '.join(candidates)} is already a configured model. "
            "Name one of them in --model, or set `models.NAME.endpoint`."
        )
    return undefined_names or candidates


def _list_backend_keys() -> list[str]:
    """Return the keys of a model entry that set where its output comes from, such as `server` or `command`."""
    return [*BACKEND_KEYS, *get_parsers_by_entry_key()]


def _get_configured_entry(name: str, overrides: Config) -> Config:
    """Return the user's settings for the entry `name`. `overrides` has not been validated yet."""
    entries = overrides.get("models", {})
    entry = entries.get(name, {}) if isinstance(entries, dict) else None
    if not isinstance(entry, dict):
        raise UserError(f"`models.{name}` must be a mapping of settings. Correct it in the config.")
    return entry
