"""Read the `parser.yaml` of each parser plugin. config/schema/parser.yaml describes its keys.

A model entry is a value of the config's `models`. Its `protocol` is the name of its parser.
"""

from copy import deepcopy
from functools import cache
from typing import Any

from parseproof.execution.plugins import get_plugin_directory, is_custom_plugin
from parseproof.planning.config_files import get_defaults, load_schema, read_packaged_yaml, validate_against_schema
from parseproof.provenance.code import PACKAGE_DIRECTORY


@cache
def list_parser_names() -> list[str]:
    return sorted(path.parent.name for path in PACKAGE_DIRECTORY.glob("parsers/*/parser.yaml"))


def list_protocol_names() -> list[str]:
    """Return the parsers that a model entry's `protocol` can name. A plugin with no `modes` only provides a server."""
    return [name for name in list_parser_names() if read_parser(name)["modes"]]


@cache
def get_parsers_by_entry_key() -> dict[str, str]:
    """Map each key of a model entry that selects a parser, such as `command`, to that parser's name."""
    key_schemas = {parser: read_parser(parser).get("entry_key") for parser in list_parser_names()}
    return {key_schema["name"]: parser for parser, key_schema in key_schemas.items() if key_schema}


@cache
def build_config_schema() -> dict[str, Any]:
    """Return the config's schema, including the keys that parsers add to a model entry."""
    schema = deepcopy(load_schema())
    schema["$defs"]["model"]["properties"] |= {
        key: read_parser(name)["entry_key"] for key, name in get_parsers_by_entry_key().items()
    }
    return schema


def list_server_parser_names() -> list[str]:
    """Return the parsers that provide a server, and that `server.kind` can therefore name."""
    return [name for name in list_parser_names() if "server" in read_parser(name).get("program", {})]


@cache
def read_parser(name: str) -> dict[str, Any]:
    """Return the `parser.yaml` of the parser `name`, with defaults. `name` can be a custom plugin's directory."""
    path = get_plugin_directory("parsers", name) / "parser.yaml"
    parser_config = read_packaged_yaml(path)
    if is_custom_plugin(name):  # the tests validate the built-in parsers
        validate_against_schema(parser_config, load_schema("parser"), source_name=str(path))
    return get_defaults(load_schema("parser")["properties"]) | parser_config


def load_built_in_models() -> dict[str, Any]:
    """Return the model entries that the built-in parsers declare, by model name.

    `protocol` defaults to the declaring parser, unless the entry `extends` (inherits from) another entry.
    """
    return {
        model: ({} if "extends" in entry else {"protocol": name}) | entry
        for name in list_parser_names()
        for model, entry in read_parser(name)["models"].items()
    }
