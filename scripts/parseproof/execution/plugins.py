"""Load the plugins that implement parsers and benchmarks (suites). Standard library only.

A built-in plugin is identified by its name, and a custom one by its directory's path, which contains a slash.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any, Literal

from parseproof.provenance.code import PACKAGE_DIRECTORY
from parseproof.storage.hashes import hash_value

PluginKind = Literal["parsers", "suites"]


def is_custom_plugin(name: str) -> bool:
    return "/" in name


def get_plugin_directory(kind: PluginKind, name: str) -> Path:
    return Path(name) if is_custom_plugin(name) else PACKAGE_DIRECTORY / kind / name


def load_plugin_module(kind: PluginKind, name: str, module: str) -> Any:
    """Import a plugin's `module`. A custom plugin's directory becomes a package, so relative imports work."""
    if not is_custom_plugin(name):
        return import_module(f"parseproof.{kind}.{name}.{module}")
    directory = str(Path(name).resolve())
    package = f"custom_plugin_{hash_value(directory)[:12]}"
    if package not in sys.modules:
        spec = ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = [directory]
        sys.modules[package] = module_from_spec(spec)
    return import_module(f"{package}.{module}")
