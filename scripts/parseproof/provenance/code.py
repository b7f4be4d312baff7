"""Find and hash the source files that a step uses, so that an edit reruns only that step. Standard library only."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from parseproof.provenance.module_summary import summarize_module
from parseproof.storage.hashes import hash_file, hash_value

PACKAGE_DIRECTORY = Path(__file__).parents[1]
# The directory of the Snakefile: a checkout, or the copy that a wheel installs next to the package.
WORKFLOW_DIRECTORY = (
    PACKAGE_DIRECTORY.parents[1]
    if PACKAGE_DIRECTORY.parent.name == "scripts"
    else PACKAGE_DIRECTORY.parent / "parseproof_workflow"
)


def hash_code_files(*modules: str) -> dict[str, str]:
    """Return the SHA-256 of `modules`, of the parseproof modules that they import, and of the data files they use.

    An item of `modules` that contains a slash is a custom plugin's directory, and selects its Python and YAML files.
    """
    return {_get_portable_path(path): _hash_file_cached(path) for path in _collect_dependencies(modules)}


def list_plugin_files(*modules: str) -> list[str]:
    """Return the source files of the custom plugins in `modules`, which are the items that contain a slash."""
    return [
        str(path)
        for path in _collect_dependencies(name for name in modules if "/" in name)
        if not path.is_relative_to(PACKAGE_DIRECTORY)
    ]


def hash_plugin_files(directory: str) -> dict[Path, str]:
    """Hash each file of the custom plugin in `directory`, ignoring comments, docstrings and formatting."""
    return {path: _hash_syntax_tree(path) for path in map(Path, list_plugin_files(directory))}


@cache
def compute_code_digest(*modules: str) -> str:
    """Hash `modules` and their dependencies, ignoring comments, docstrings and formatting."""
    return hash_value({_get_portable_path(path): _hash_syntax_tree(path) for path in _collect_dependencies(modules)})


def scorer_digest(module: str) -> str:
    """Return the digest of a benchmark plugin's scorer `module`, ignoring comments, docstrings and formatting.

    Only the files in the module's directory count, so that scores stay comparable after an edit to shared code.
    """
    directory = _find_module_files(module)[0].parent
    local_files = (path for path in _collect_dependencies([module]) if path.is_relative_to(directory))
    return hash_value({path.relative_to(directory).as_posix(): _hash_syntax_tree(path) for path in local_files})


def hash_workflow_files() -> dict[str, str]:
    """Return the digests of the Snakefile, its rules and its environment files."""
    paths = [
        WORKFLOW_DIRECTORY / "Snakefile",
        *WORKFLOW_DIRECTORY.glob("rules/*.smk"),
        *WORKFLOW_DIRECTORY.glob("envs/*.*"),
    ]
    return {path.relative_to(WORKFLOW_DIRECTORY).as_posix(): hash_file(path) for path in sorted(paths)}


_hash_file_cached = cache(hash_file)


def _get_portable_path(path: Path) -> str:
    """Return the path that a file of parseproof has in its repository. Any other `path` is unchanged."""
    return (
        f"scripts/{path.relative_to(PACKAGE_DIRECTORY.parent).as_posix()}"
        if path.is_relative_to(PACKAGE_DIRECTORY)
        else str(path)
    )


def _hash_syntax_tree(path: Path) -> str:
    """Hash the syntax tree of a Python file, or the bytes of any other file."""
    return summarize_module(path).digest if path.suffix == ".py" else _hash_file_cached(path)


def _collect_dependencies(modules: Iterable[str]) -> list[Path]:
    visited: set[Path] = set()
    pending = [path for module in modules for path in _find_module_files(module)]
    while pending:
        if (path := pending.pop()) not in visited:
            visited.add(path)
            pending += _list_direct_dependencies(path)
    return sorted(visited)


@cache
def _find_module_files(module: str) -> list[Path]:
    if "/" in module:
        return [path for path in _list_files(Path(module)) if path.suffix in (".py", ".yaml")]
    if module.partition(".")[0] == PACKAGE_DIRECTORY.name:
        return _resolve_module(PACKAGE_DIRECTORY.parent, module)
    return [Path(str(sys.modules[module].__file__))]  # a custom plugin's module, already imported


def _resolve_module(directory: Path, module: str) -> list[Path]:
    base = directory.joinpath(*module.split("."))
    return [path for path in (Path(f"{base}.py"), base / "__init__.py") if path.is_file()]


@cache
def _list_direct_dependencies(path: Path) -> list[Path]:
    """Return the parseproof and plugin modules that `path` imports, and sibling data files named in its strings."""
    if path.suffix != ".py":
        return []
    dependencies, summary = [], summarize_module(path)
    for module in summary.imports:
        if level := len(module) - len(module.lstrip(".")):  # the number of dots of a relative import
            dependencies += _resolve_module(path.parents[level - 1], module[level:])
        elif module.partition(".")[0] == PACKAGE_DIRECTORY.name:
            dependencies += _find_module_files(module)
    referenced_names = {text.partition("/")[0] for text in summary.strings}
    return dependencies + [
        file for name in _list_data_names(path.parent) & referenced_names for file in _list_files(path.parent / name)
    ]


@cache
def _list_data_names(directory: Path) -> set[str]:
    """Return the names in `directory` that are neither modules nor packages."""
    names = {path.name for path in directory.iterdir() if path.suffix != ".py" and not (path / "__init__.py").exists()}
    return names - {"__pycache__"}


def _list_files(root: Path) -> list[Path]:
    files = [root] if root.is_file() else []
    for directory, subdirectories, names in os.walk(root):
        subdirectories[:] = [name for name in subdirectories if not _is_excluded_directory(Path(directory, name))]
        files += [Path(directory, name) for name in names if not name.startswith(".")]
    return files


def _is_excluded_directory(directory: Path) -> bool:
    """Return True for hidden directories, `__pycache__`, and virtual or conda environments."""
    is_environment = any((directory / marker).exists() for marker in ("pyvenv.cfg", "conda-meta"))
    return directory.name.startswith((".", "__pycache__")) or is_environment
