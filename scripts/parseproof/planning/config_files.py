"""Read YAML config files, and validate settings against a JSON Schema with readable error messages."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from referencing import Registry, Resource

from parseproof.errors import UserError
from parseproof.provenance.code import WORKFLOW_DIRECTORY


@cache
def read_packaged_yaml(path: Path) -> dict[str, Any]:
    """Read one of the workflow's own YAML files. The result is cached, so callers must not modify it."""
    return read_yaml(path)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        return parse_yaml(path.read_bytes(), str(path))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def parse_yaml(text: str | bytes, source_name: str) -> dict[str, Any]:
    """Parse a YAML mapping without duplicate keys. `source_name` identifies `text` in error messages."""
    try:
        value = yaml.load(text, _UniqueKeyLoader)
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(
            f"{source_name} is not valid YAML: {error}\nCorrect it; indent with spaces, not tabs."
        ) from error
    if not isinstance(value, dict):
        raise UserError(f"{source_name} contains no settings. Write them as `key: value` lines.")
    return value


class _UniqueKeyLoader(yaml.CSafeLoader):  # type: ignore[misc]
    """Rejects duplicate keys. PyYAML would silently keep the last value."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen_keys = set()
        for key, _ in node.value:
            if str(key.value) in seen_keys:
                raise ValueError(f"line {key.start_mark.line + 1} repeats the key `{key.value}`.")
            seen_keys.add(str(key.value))
        return dict(super().construct_mapping(node, deep))


def load_schema(name: str = "config") -> dict[str, Any]:
    return read_packaged_yaml(WORKFLOW_DIRECTORY / "config" / "schema" / f"{name}.yaml")


def get_defaults(properties: dict[str, Any]) -> dict[str, Any]:
    """Return the default of each key that has one, from the `properties` of a JSON Schema."""
    return {name: subschema["default"] for name, subschema in properties.items() if "default" in subschema}


def validate_against_schema(
    value: Any, schema: dict[str, Any], key_prefix: tuple[str, ...] = (), source_name: str = "the config"
) -> None:
    """Raise a `UserError` unless `value` matches `schema`.

    The message names `source_name`, and starts each key path with `key_prefix`.
    """
    resources = ((f"{name}.yaml", Resource.from_contents(load_schema(name))) for name in ("config", "server"))
    registry: Any = Registry().with_resources(resources)
    errors = Draft202012Validator(schema, registry=registry).iter_errors(value)
    if messages := [_format_error(error, key_prefix) for error in errors]:
        raise UserError("\n".join(f"In {source_name}, {message}" for message in sorted(messages)))


def suggest_choice(name: object, valid_names: Iterable[str]) -> str:
    """Return a sentence that suggests the closest of `valid_names`, to end an error message."""
    choices = sorted(valid_names)
    if not choices:
        return "Remove it."
    lowercase_name = str(name).lower()
    matchers = {choice: SequenceMatcher(None, lowercase_name, choice) for choice in choices}
    # `quick_ratio` ignores the order of letters, so it favours a choice with two of them swapped.
    closest_choice = max(choices, key=lambda choice: matchers[choice].ratio() + matchers[choice].quick_ratio())
    return f"Did you mean `{closest_choice}`? Choose from: {', '.join(choices)}."


def _format_error(error: ValidationError, key_prefix: tuple[str, ...]) -> str:
    path = [*key_prefix, *map(str, error.absolute_path)]
    key_path = ".".join(path)
    subschema: Any = error.schema
    instance: Any = error.instance
    match error.validator:
        case "additionalProperties":
            valid_keys = subschema.get("properties", {})
            unknown_keys = [key for key in instance if key not in valid_keys]
            return " ".join(
                f"`{'.'.join([*path, str(key)])}` is an unknown key. {suggest_choice(key, valid_keys)}"
                for key in unknown_keys
            )
        case "enum":
            return f"`{key_path}` cannot be `{instance}`. {suggest_choice(instance, map(str, subschema['enum']))}"
        case "pattern" if "title" in subschema:  # `title` describes the format; the value may be secret
            return f"`{key_path}` has an invalid format. Set it to {subschema['title']}."
        case "type" if "array" in subschema["type"] and isinstance(instance, str):
            return f"`{key_path}` takes a list. Write it as [{instance}]."
        case "type" if "string" in subschema["type"] and not isinstance(instance, dict | list | None):
            return f"`{key_path}` takes a string, but {instance} was parsed as another type. Put it in quotes."
    return f"`{key_path}`: {error.message}. Correct it; docs/configuration.md describes each key."
