"""Build the effective config: merge the user's settings over the packaged files, validate them, and add defaults.

An "entry" is a value of the config's `models` or `benchmarks`. A model entry's `protocol` names its parser plugin, and
a benchmark entry's `suite` names the plugin that reads and scores its dataset. A "mode" is one of a parser's
request strategies, such as `single` (one request per page).
"""

import json
import re
from collections.abc import Container, Iterable
from functools import reduce
from pathlib import Path
from typing import Any

from parseproof.errors import UserError
from parseproof.execution.plugins import get_plugin_directory, is_custom_plugin
from parseproof.formats.run_files import PUBLISHED_PREFIX
from parseproof.planning.config_files import (
    get_defaults,
    load_schema,
    read_packaged_yaml,
    suggest_choice,
    validate_against_schema,
)
from parseproof.planning.model_conflicts import find_inherited_conflict, require_unambiguous
from parseproof.planning.parsers import (
    build_config_schema,
    get_parsers_by_entry_key,
    list_protocol_names,
    list_server_parser_names,
    load_built_in_models,
    read_parser,
)
from parseproof.provenance.code import PACKAGE_DIRECTORY, WORKFLOW_DIRECTORY
from parseproof.storage.hashes import hash_value

Config = dict[str, Any]

SMOKE_SUFFIX = "-smoke"  # appended to a benchmark's name for a smoke run, which uses a subset of its pages
DOCUMENTS_DATASET = "documents"  # the dataset name of the user's files in `parseproof convert`
# Directories under results/ that a benchmark must not be named after.
_RESERVED_NAMES = (DOCUMENTS_DATASET, "journal", "overview")
# The keys that set where a model's output comes from, in order of precedence: saved predictions, a finished run's
# stored responses, the URL of a running server, or a server to launch.
BACKEND_KEYS = ("predictions", "replies", "endpoint", "server")
# The values of `server.kind` that do not name a parser plugin.
SERVER_KINDS = ("vllm", "transformers", "command")
_GROUND_TRUTH_SUITE = "truth"  # scores against a directory of documents with their correct Markdown
_MAX_NAME_LENGTH = 100  # of a model or benchmark, as in config/schema/config.yaml
_MAX_HASHED_NAME_PREFIX_LENGTH = 90  # of a name that gets a hash suffix to make it unique


def load_config(*overrides: Config, base_config_name: str = "config") -> Config:
    """Return the effective config. `config/<base_config_name>.yaml` is merged before `overrides`.

    In the result, `selected` lists all selected models and benchmarks, and `model` and `benchmark` name the first.
    """
    packaged_configs = [
        read_packaged_yaml(WORKFLOW_DIRECTORY / "config" / f"{name}.yaml") for name in ("benchmarks", base_config_name)
    ]
    config = merge_configs(
        get_defaults(load_schema()["properties"]), {"models": load_built_in_models()}, *packaged_configs, *overrides
    )
    validate_against_schema(config, build_config_schema())
    # The model `published:PIPELINE` imports the predictions that a row of a public leaderboard has published.
    published_entries = {
        name: {"predictions": name} for name in parse_names(config["model"]) if name.startswith(PUBLISHED_PREFIX)
    }
    for name in published_entries:
        if name != PUBLISHED_PREFIX + (pipeline := sanitize_name(name.removeprefix(PUBLISHED_PREFIX))):
            raise UserError(
                f"The model `{name}` does not name a pipeline (a leaderboard row). "
                f"Write it as `{PUBLISHED_PREFIX}{pipeline}`."
            )
    config["models"] = merge_configs(published_entries, config["models"])
    base_directory = Path(config["paths_from"])
    config["models"] = {name: _resolve_model_entry(name, config["models"], base_directory) for name in config["models"]}
    modes = list_mode_names(config["models"])
    for mode in config["modes"] if isinstance(config.get("modes"), list) else ():
        require_choice(mode, modes, "In the config, one of `modes`")
    benchmark_names, config["benchmarks"] = add_directory_benchmarks(
        parse_names(config["benchmark"]), config["benchmarks"], (*modes, *_RESERVED_NAMES)
    )
    if conflicting_names := [
        name for name in config["benchmarks"] if name in (*modes, *_RESERVED_NAMES) or name.endswith(SMOKE_SUFFIX)
    ]:
        raise UserError(f"The name `{conflicting_names[0]}` is reserved under results/. Rename that benchmark.")
    config["benchmarks"] = {
        name: _resolve_benchmark_entry(name, entry, base_directory) for name, entry in config["benchmarks"].items()
    }
    model_names = parse_names(config["model"])
    for name in model_names:
        require_model(name, config["models"])
    for name in benchmark_names:
        require_choice(name, config["benchmarks"], "The benchmark", hint="Write a ground-truth directory as ./NAME.")
    return config | {
        "model": model_names[0],
        "benchmark": benchmark_names[0],
        "selected": {"models": model_names, "benchmarks": benchmark_names},
    }


def read_suite(name: str) -> Config:
    """Return the `suite.yaml` of the suite `name`, merged over that of the suite that it extends."""
    suite = read_packaged_yaml(get_plugin_directory("suites", name) / "suite.yaml")
    if not (isinstance(suite, dict) and "extends" in suite):
        return suite
    require_choice(str(suite["extends"]), list_suite_names(), f"In the suite {name}, `extends`")
    return merge_configs(read_suite(suite["extends"]), suite)


def list_suite_names() -> list[str]:
    return sorted(path.parent.name for path in PACKAGE_DIRECTORY.glob("suites/*/suite.yaml"))


def list_mode_names(models: dict[str, Config]) -> list[str]:
    """Return every mode that at least one of `models` supports."""
    return list(dict.fromkeys(mode for entry in models.values() for mode in read_parser(entry["protocol"])["modes"]))


def get_backend_kind(model: Config) -> str:
    """Return the kind of backend that produces the output of the entry `model`.

    It is "predictions" or "replies" for saved output, "endpoint" for a running server, "program" for a library that the
    parser plugin calls, or one of `SERVER_KINDS` for a server that the job launches.
    """
    if get_program_plugin(model):
        return "program"
    key = next(key for key in BACKEND_KEYS if model.get(key))
    return str(model["server"]["kind"]) if key == "server" else key


def get_published_pipeline(model_name: str) -> str | None:
    """Return PIPELINE, a leaderboard row's name, if `model_name` is `published:PIPELINE`."""
    return model_name.removeprefix(PUBLISHED_PREFIX) if model_name.startswith(PUBLISHED_PREFIX) else None


def is_published_download(model_name: str, entry: Config) -> bool:
    """Return whether the predictions of `entry` are downloaded from a leaderboard's repository.

    They are not if `parseproof restore` has set `predictions` to a local file.
    """
    return model_name.startswith(PUBLISHED_PREFIX) and entry.get("predictions") == model_name


def get_program_plugin(model: Config) -> str | None:
    """Return the name or path of the parser plugin whose `program` produces the output of `model`, if there is one.

    A program is a library or server that the plugin runs in a separate environment.
    """
    key = next((key for key in BACKEND_KEYS if model.get(key)), None)
    if key == "server":
        return None if model["server"]["kind"] in SERVER_KINDS else str(model["server"]["kind"])
    return model["protocol"] if not key and "program" in read_parser(model["protocol"]) else None


def merge_configs(*layers: Config) -> Config:
    """Merge `layers` recursively. Later layers take precedence."""
    return reduce(_merge_pair, layers, {})


def require_choice(name: str, choices: Any, subject: str, hint: str = "") -> None:
    """Raise a `UserError` about `subject`, with the closest match, unless `name` is in `choices`."""
    if name not in choices:
        raise UserError(f"{subject} cannot be `{name}`. {suggest_choice(name, choices)} {hint}".rstrip())


def require_model(name: str, choices: Config) -> None:
    """Raise a `UserError` unless `name` is one of the model entries `choices`, and has no conflicting settings."""
    require_choice(name, choices, "The model", hint="For a custom entry, use --configfile.")
    require_unambiguous(name, choices)


def _merge_pair(base_config: Config, overrides: Config) -> Config:
    result = dict(base_config)
    for key, value in overrides.items():
        base_value = base_config.get(key)
        result[key] = (
            _merge_pair(base_value if isinstance(base_value, dict) else {}, value) if isinstance(value, dict) else value
        )
    return result


def _resolve_model_entry(name: str, entries: dict[str, Config], base_directory: Path) -> Config:
    """Return the validated entry `name`, with `extends`, defaults and relative paths resolved."""
    inheritance_chain = [name]
    while parent := entries[inheritance_chain[-1]].get("extends"):
        require_choice(parent, entries, f"`models.{inheritance_chain[-1]}.extends`")
        if parent in inheritance_chain:
            raise UserError(f"`models.{name}` extends itself, through `{inheritance_chain[-1]}`. Remove one `extends`.")
        inheritance_chain.append(parent)
    defaults = get_defaults(load_schema()["$defs"]["model"]["properties"]) | {"served_name": inheritance_chain[-1]}
    explicit_settings = _expand_shorthand_key(
        name, merge_configs(*(entries[ancestor] for ancestor in reversed(inheritance_chain)))
    )
    if explicit_settings.pop("extends", None):
        # A conflict is only recorded here. `require_model` raises for it if the entry is selected.
        explicit_settings |= find_inherited_conflict(entries[name], explicit_settings)
    entry = merge_configs(defaults, explicit_settings)
    if not is_published_download(name, entry):
        _resolve_paths(entry, base_directory, "predictions", "replies")
    if entry.get("replies") and (contract := Path(entry["replies"], "contract.json")).is_file():
        entry["protocol"] = _read_contract_protocol(contract)

    if is_custom_plugin(entry["protocol"]):
        entry["protocol"] = str((base_directory / Path(entry["protocol"]).expanduser()).absolute())
        _validate_custom_parser(Path(entry["protocol"]))
    else:
        require_choice(
            entry["protocol"], list_protocol_names(), f"`models.{name}.protocol`", "Write a custom plugin as ./NAME."
        )
    parser = read_parser(entry["protocol"])
    for kind, choices in (("passes", parser["passes"]), ("options", [*parser["options"], *get_parsers_by_entry_key()])):
        for key in entry.get(kind, {}):
            require_choice(key, choices, f"With protocol `{entry['protocol']}`, a key of `models.{name}.{kind}`")
    parser_defaults = {key: parser[key] for key in ("rendering", "options") if parser.get(key)}
    entry = merge_configs({"seed": parser["seed"], "passes": parser["passes"], **parser_defaults}, entry)
    entry |= {key: value for key, value in parser["entry_defaults"].items() if key not in explicit_settings}

    if entry.get("server"):
        require_choice(
            entry["server"]["kind"], [*SERVER_KINDS, *list_server_parser_names()], f"`models.{name}.server.kind`"
        )
    if not (any(entry.get(key) for key in BACKEND_KEYS) or "program" in parser):
        backend_keys = ", ".join([*BACKEND_KEYS, *get_parsers_by_entry_key()])
        raise UserError(f"`models.{name}` has no backend. Set one of: {backend_keys}.")
    needs_revision = get_backend_kind(entry) in ("endpoint", "command") or (
        get_backend_kind(entry) == "program" and parser["needs_revision"]
    )
    if needs_revision and entry.get("revision") in (None, ""):
        raise UserError(
            f"`models.{name}` needs a `revision`, because parseproof cannot hash the model's weights or program. "
            "Set it to any label, and change it whenever they change."
        )
    _resolve_checkout(name, entry, base_directory)
    _resolve_paths(entry.get("weights"), base_directory, "path")
    return entry


def _resolve_checkout(name: str, entry: Config, base_directory: Path) -> None:
    """Validate `checkout`, which makes the parser run its library from a git checkout, and resolve its path."""
    if entry.get("checkout") and "checkout" not in read_parser(entry["protocol"]):
        raise UserError(
            f"`models.{name}.checkout` is set, but parser `{entry['protocol']}` has no checkout. Remove it."
        )
    if isinstance(entry.get("checkout"), dict):
        _resolve_paths(entry["checkout"], base_directory, "path")


def _expand_shorthand_key(name: str, entry: Config) -> Config:
    """Expand a key that selects a parser (its `entry_key`, such as `command`) to a `protocol` and an option."""
    entry_keys = [key for key in get_parsers_by_entry_key() if entry.get(key)]
    if (
        entry_keys
        and len(conflicting_keys := entry_keys + [key for key in ("endpoint", "server") if entry.get(key)]) > 1
    ):
        raise UserError(f"`models.{name}` has both `{conflicting_keys[0]}` and `{conflicting_keys[1]}`. Remove one.")
    return merge_configs(
        entry, *({"protocol": get_parsers_by_entry_key()[key], "options": {key: entry[key]}} for key in entry_keys)
    )


def _read_contract_protocol(contract: Path) -> str:
    """Return the protocol in `contract`, a saved run's settings file. Only that parser can decode its responses."""
    try:
        return str(json.loads(contract.read_bytes())["settings"]["protocol"])
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(
            f"{contract} is not a run's settings file. Restore it, or correct the model's `replies`."
        ) from error


def _resolve_benchmark_entry(name: str, entry: Config, base_directory: Path) -> Config:
    if is_custom_plugin(entry["suite"]):
        entry = entry | {"suite": str((base_directory / Path(entry["suite"]).expanduser()).absolute())}
        _validate_custom_suite(Path(entry["suite"]))
    else:
        require_choice(
            entry["suite"], list_suite_names(), f"`benchmarks.{name}.suite`", "Write a custom plugin as ./NAME."
        )
    # With `sample`, the suite generates a small dataset.
    if not (entry.get("path") or entry.get("sample") or (entry.get("repo") and entry.get("revision"))):
        raise UserError(f"`benchmarks.{name}` has no dataset. Set its `path`, or a `repo` and a `revision`.")
    options = read_suite(entry["suite"]).get("options") or {}
    schema = {"type": "object", "additionalProperties": False, "properties": options}
    validate_against_schema(entry.get("options", {}), schema, key_prefix=("benchmarks", name, "options"))
    entry = merge_configs({"options": get_defaults(options)}, entry)
    _resolve_paths(entry, base_directory, "path")
    _resolve_paths(entry.get("scorer"), base_directory, "path")
    return entry


def _validate_custom_parser(directory: Path) -> None:
    _require_files(directory, "parser", "parser.yaml", "parser.py")
    plugin_config = read_parser(str(directory))
    environments = plugin_config["environment"], plugin_config.get("program", {}).get("environment")
    _require_lock_files(directory / "parser.yaml", filter(None, environments))


def _validate_custom_suite(directory: Path) -> None:
    """Validate a custom suite. The tests validate the built-in ones."""
    _require_files(directory, "suite", "suite.yaml", "pages.py", "scorer.py")
    validate_against_schema(
        plugin_config := read_suite(str(directory)), load_schema("suite"), source_name=str(directory / "suite.yaml")
    )
    _require_lock_files(directory / "suite.yaml", plugin_config["environments"].values())


def _require_files(directory: Path, kind: str, *names: str) -> None:
    if missing_files := [name for name in names if not (directory / name).is_file()]:
        raise UserError(
            f"The {kind} {directory} has no {missing_files[0]}. Check the path; docs/extending.md has an example."
        )


def _require_lock_files(config_file: Path, environments: Iterable[str]) -> None:
    lock_names = [path.stem for path in WORKFLOW_DIRECTORY.glob("envs/*.yaml")]
    for environment in environments:
        require_choice(environment, lock_names, f"In {config_file}, an environment")


def _resolve_paths(entry: Config | None, base_directory: Path, *keys: str) -> None:
    """Resolve the paths at `keys` of `entry` against `base_directory`, in place."""
    for key in keys:
        if entry and entry.get(key):
            entry[key] = str(base_directory / Path(entry[key]).expanduser())


def parse_names(selection: str | list[str]) -> list[str]:
    """Return the distinct names in `selection`. A string such as `a,b` is split at commas, unless it is a path."""
    if isinstance(selection, str):
        selection = [selection] if is_custom_plugin(selection) else [name.strip() for name in selection.split(",")]
    return list(dict.fromkeys(selection))


def add_directory_benchmarks(
    choices: list[str], entries: dict[str, Any], reserved_names: Container[str]
) -> tuple[list[str], dict[str, Any]]:
    """Add an entry for each ground-truth directory in `choices`. Return the benchmark names and the new `entries`."""
    names, entries = [], dict(entries)
    for name in choices:
        if is_custom_plugin(name) or name in (".", ".."):  # `name` is a path
            entry = {"suite": _GROUND_TRUTH_SUITE, "path": str(Path(name))}
            name = sanitize_name(Path(name).expanduser().resolve().name)
            if name in reserved_names or name.endswith(SMOKE_SUFFIX) or entries.get(name, entry) != entry:
                name = f"{name[:_MAX_HASHED_NAME_PREFIX_LENGTH]}-{hash_value(entry)[:6]}"
            entries[name] = entry
        names.append(name)
    return list(dict.fromkeys(names)), entries


def sanitize_name(text: str) -> str:
    """Convert `text` to a valid name for a model or a benchmark."""
    return re.sub(r"[^A-Za-z0-9._-]", "_", text).lstrip("._-")[:_MAX_NAME_LENGTH] or "unnamed"
