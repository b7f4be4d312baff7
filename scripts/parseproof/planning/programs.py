"""Build the parameters of the rule `describe_program` from a model entry and the `program` in its parser.yaml.

A "program" is a library or server that a parser plugin runs in a separate environment.
"""

import os
from pathlib import Path

from parseproof.execution.plugins import get_plugin_directory
from parseproof.planning.command_files import find_command_files
from parseproof.planning.config import Config, get_program_plugin
from parseproof.planning.parsers import read_parser
from parseproof.provenance.code import hash_plugin_files
from parseproof.storage.hashes import hash_value


def get_program_environment(entry: Config) -> str:
    """Return the name of the lock file under envs/ that defines the environment of the program of `entry`."""
    return str(read_parser(str(get_program_plugin(entry)))["program"].get("environment", "client"))


def get_program_checkout(entry: Config) -> Config:
    """Return the settings of `downloads.checkout.fetch_checkout` for an entry that sets `checkout`.

    Such an entry's program imports its library from a git checkout. `config_key` is used in error messages.
    """
    overrides = entry["checkout"] if isinstance(entry["checkout"], dict) else {}
    return {**read_parser(entry["protocol"])["checkout"], **overrides, "config_key": "checkout"}


def get_program_settings(entry: Config, directory: str = ".") -> Config:
    """Return the settings of `serving.program.describe_program`. Relative paths in `entry` start at `directory`."""
    plugin = str(get_program_plugin(entry))
    program = dict(read_parser(plugin)["program"])
    if "python" in program:
        program["python"] = str(get_plugin_directory("parsers", plugin) / Path(program["python"]).expanduser())
    command = entry.get("options", {}).get("command") or []
    return {
        "plugin": plugin,
        "program": program,
        "entry_revision": str(entry.get("revision", "")) or None,
        "directory": directory,
        "command_files": find_command_files(command, directory) if plugin == "command" else [],
        "files_digest": None if "revision" in program else _compute_files_digest(plugin),
    }


def hash_installed_packages(entry: Config) -> str | None:
    """Hash the package list of the interpreter `program.python`, so that installing a package reruns the rule."""
    if not (python := get_program_settings(entry)["program"].get("python")):
        return None
    return hash_value(sorted(path.name for path in Path(python).parents[1].glob("lib*/*/site-packages/*.dist-info")))


def _compute_files_digest(plugin: str) -> str:
    """Hash a custom parser's files by relative path, so the digest survives a move or a parseproof upgrade."""
    return hash_value({os.path.relpath(path, plugin): digest for path, digest in hash_plugin_files(plugin).items()})
