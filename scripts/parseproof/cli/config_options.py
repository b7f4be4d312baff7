"""Parse the command-line options that set the config: --configfile, --config and --profile."""

import argparse
from pathlib import Path
from typing import Any

from parseproof.errors import UserError
from parseproof.planning.config import Config, load_config, merge_configs
from parseproof.planning.config_files import load_schema, parse_yaml, read_yaml
from parseproof.provenance.code import WORKFLOW_DIRECTORY


def load_user_config(arguments: list[str], config: Config | None = None) -> Config:
    """Return the effective config for Snakemake's `arguments`. `config` takes precedence over them."""
    return load_config(split_config_options(arguments, config or {})[0])


def split_config_options(arguments: list[str], config: Config) -> tuple[Config, list[str]]:
    """Return the config overrides in `arguments`, merged with `config`, and the remaining arguments."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
    parser.add_argument("--config", "-C", nargs="+", action="extend", default=[])
    parser.add_argument("--profile")
    options, remaining_arguments = parser.parse_known_args(arguments)
    config_files = [
        name for name in options.configfile if name.endswith((".yaml", ".yml", ".json")) or Path(name).is_file()
    ]
    assignments = [assignment for assignment in options.config if "=" in assignment]
    if options.config and "=" not in options.config[0]:
        raise UserError(
            f"`--config {options.config[0]}` sets nothing. Write `--config KEY=VALUE`, or use --configfile for a file."
        )
    # These options take several values, so argparse takes a Snakemake target that follows them as a further value.
    targets = [
        argument for argument in options.configfile + options.config if argument not in config_files + assignments
    ]
    config_layers = [read_yaml(_resolve_path(name)) for name in config_files] + [
        _parse_assignment(assignment) for assignment in assignments
    ]
    profile = ["--profile", str(_resolve_path(options.profile))] if options.profile else []
    return merge_configs(*config_layers, config), profile + targets + remaining_arguments


def _parse_assignment(assignment: str) -> dict[str, Any]:
    """Parse `KEY=VALUE`. For example, `models.local.seed=5` gives `{models: {local: {seed: 5}}}`."""
    key, _, text = assignment.partition("=")
    *parent_keys, last_key = _split_key(key)
    setting = {last_key: parse_yaml(f"value: {text}", f"--config {key}")["value"]}
    for name in reversed(parent_keys):
        setting = {name: setting}
    return setting


def _split_key(key: str) -> list[str]:
    """Split a dotted `key`, such as `models.NAME.seed`.

    NAME can contain dots, so it extends to the first part that the schema defines as a key of a model or benchmark.
    """
    section, *parts = key.split(".")
    if section not in ("models", "benchmarks") or not parts:
        return [section, *parts]
    entry_keys = load_schema()["$defs"][section.removesuffix("s")]["properties"]
    name_end = next((index for index in range(1, len(parts)) if parts[index] in entry_keys), None)
    # With no known key, the last part is a misspelled key, unless it starts with a digit, as in `omnidocbench-1.6`.
    name_end = name_end or (len(parts) - 1 if len(parts) > 1 and not parts[-1][:1].isdigit() else len(parts))
    return [section, ".".join(parts[:name_end]), *parts[name_end:]]


def _resolve_path(name: str) -> Path:
    """Resolve `name`, such as `profiles/slurm`, in the current directory, or else in the packaged workflow."""
    return WORKFLOW_DIRECTORY / name if not Path(name).exists() and (WORKFLOW_DIRECTORY / name).exists() else Path(name)
