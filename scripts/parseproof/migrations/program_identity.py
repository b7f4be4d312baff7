"""Recomputes release 0.3's cache identity for a custom parser whose parser.yaml sets no `program.revision`.

The identity is the dict whose hash names the directory of a model's cached responses. Release 0.3 hashed the parser's
files by absolute path, together with every parseproof file that they import, directly or not. modules-0.3.json maps
each parseproof file of that release to its digest and the files that it imports or reads, as indices of the JSON keys.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from parseproof.provenance.code import hash_plugin_files
from parseproof.provenance.module_summary import summarize_module
from parseproof.storage.hashes import hash_value

_MODULE_TABLE = Path(__file__).with_name("modules-0.3.json")


def compute_legacy_identity(identity: dict[str, Any], directory: str) -> dict[str, Any]:
    """Return release 0.3's form of the current `identity` of the parser in `directory`, an absolute path."""
    digests = hash_plugin_files(directory)
    imports = [name for path in digests if path.suffix == ".py" for name in summarize_module(path).imports]
    code_digest = compute_legacy_code_digest({str(path): digest for path, digest in digests.items()}, imports)
    unchanged_fields = {name: value for name, value in identity.items() if name != "files"}
    return unchanged_fields | {"parser": Path(directory).name, "code": code_digest}


def compute_legacy_code_digest(digests_by_path: dict[str, str], imports: Iterable[str]) -> str:
    """Hash a parser's files together with the parseproof modules in `imports` and their transitive dependencies."""
    table: dict[str, tuple[str, list[int]]] = json.loads(_MODULE_TABLE.read_bytes())
    paths = list(table)
    candidates = (f"{name.replace('.', '/')}{suffix}" for name in imports for suffix in (".py", "/__init__.py"))
    pending_paths, digests = [path for path in candidates if path in table], dict(digests_by_path)
    while pending_paths:
        if f"scripts/{(path := pending_paths.pop())}" not in digests:
            digests[f"scripts/{path}"], dependency_indices = table[path]
            pending_paths += [paths[index] for index in dependency_indices]
    return hash_value(digests)[:16]
