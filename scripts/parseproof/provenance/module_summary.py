"""Summarize a Python file's syntax tree: its digest, imports and string literals. Standard library only."""

import ast
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from parseproof.storage.atomic import open_atomic
from parseproof.storage.hashes import hash_bytes, hash_file, hash_value

_MAX_FILE_NAME_LENGTH = 100  # a longer string literal is not considered as a file name


class ModuleSummary(NamedTuple):
    digest: str  # the syntax tree's hash, independent of comments, docstrings, formatting and the Python version
    imports: list[str]  # each imported name that may be a module; that of a relative import starts with dots
    strings: list[str]  # the string literals that may be file names


@cache
def summarize_module(path: Path) -> ModuleSummary:
    """Return the summary of the module at `path`, cached on disk by content, since each command needs hundreds."""
    source = path.read_bytes()
    cache_path = _get_cache_directory() / f"{hash_bytes(source)}.json"
    with suppress(OSError, ValueError, TypeError):
        return ModuleSummary(*json.loads(cache_path.read_bytes()))
    try:
        summary = _summarize_tree(ast.parse(source))
    except (SyntaxError, ValueError):  # left for the module's import to report, with a line number
        return ModuleSummary(hash_bytes(source), [], [])
    with suppress(OSError), open_atomic(cache_path) as file:
        file.write(json.dumps(summary).encode())
    return summary


@cache
def _get_cache_directory() -> Path:
    """Return the directory of cached summaries. It is keyed by this file's hash, so an edit here invalidates them."""
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (`Path`'s can raise)
    return Path(cache_home, "parseproof", "module-summaries", hash_file(Path(__file__))[:12])


def _summarize_tree(tree: ast.Module) -> ModuleSummary:
    imports, strings = set(), set()
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_docstring(statement)]
        match node:
            case ast.Import():
                imports |= {alias.name for alias in node.names}
            case ast.ImportFrom():
                module = "." * node.level + (node.module or "")
                prefix = f"{module}." if node.module else module  # each imported name may be a submodule
                imports |= {module, *(prefix + alias.name for alias in node.names)}
            case ast.Constant(value=str(text)) if len(text) <= _MAX_FILE_NAME_LENGTH and text.isprintable():
                strings.add(text)
    return ModuleSummary(hash_value(list(_serialize_node(tree))), sorted(imports), sorted(strings))


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _serialize_node(node: object) -> Iterator[str]:
    """Yield the tokens of `node`. Unlike `ast.dump`, omit empty fields, which newer Python versions add."""
    if isinstance(node, ast.Constant):
        yield ascii(node.value)
    elif isinstance(node, ast.AST):
        yield f"{type(node).__name__}("
        for name, value in ast.iter_fields(node):
            if value is not None and value != []:
                yield f"{name}="
                yield from _serialize_node(_drop_empty_strings(value) if isinstance(node, ast.JoinedStr) else value)
        yield ")"
    elif isinstance(node, list):
        for item in node:
            yield from _serialize_node(item)
    else:
        yield ascii(node)


def _drop_empty_strings(parts: list[ast.AST]) -> list[ast.AST]:
    """Remove the empty strings that some Python versions put among the parts of an f-string."""
    return [part for part in parts if not (isinstance(part, ast.Constant) and part.value == "")]
