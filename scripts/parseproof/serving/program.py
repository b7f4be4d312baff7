"""Writes the `Runtime` record of a program: a parser that runs in its own environment, as a library or a server.

The record has the program's identity (the versions and hashes that key the response cache) and how to start it.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, field

from parseproof.errors import UserError
from parseproof.execution.workers import Interpreter, ResourceLimits, TaskFailure, WorkerPool
from parseproof.formats.pages import Source
from parseproof.formats.replies import Program, Runtime
from parseproof.provenance.packages import list_packages, normalize_package_name
from parseproof.serving.command_files import hash_command_files
from parseproof.storage import read_json, write_json
from parseproof.storage.hashes import hash_tree, hash_value


class ProgramConfig(Struct):
    """The `program` of a parser.yaml, as config/schema/parser.yaml describes it."""

    revision: int | None = None  # incremented when a change to the code can change a response
    python: str | None = None  # an existing interpreter to use
    packages: list[str] = []  # those whose versions can affect a response
    check: str | None = None  # a "module:function" that validates the model's options
    server: str | None = None  # a module that serves the OpenAI chat API
    # The digest of the parser's code under which releases 0.1 and 0.2 cached its responses.
    legacy_code: str | None = field(default=None, name="earlier_code")


def describe_program(
    runtime: Path,
    plugin: str,
    program: ProgramConfig,
    entry_revision: str | None,
    directory: str,
    command_files: Sequence[str] = (),
    files_digest: str | None = None,
    checkout: Path | None = None,
) -> dict[str, Any]:
    """Write the program's identity and launch command to `runtime`. This step runs in the program's environment.

    `entry_revision` is the model's `revision` in the config. `command_files` are the files that its `options` name,
    relative to `directory`. `files_digest` identifies the code of a custom parser that has no `program.revision`.
    `checkout` is the `Source` record of a git checkout, identified by the Python files in its `src` directory.

    The result's `watched` lists the paths whose changes must rerun this step.
    """
    python = program.python or sys.executable
    installed = _list_interpreter_packages(python) if program.python else list_packages()
    required = list(map(normalize_package_name, program.packages))
    if missing := [name for name in required if name not in installed]:
        raise UserError(
            f"{python} does not have the packages {', '.join(missing)}. "
            f"Install them, or correct `program.packages` in the parser.yaml of {plugin}."
        )
    # If no package is listed, a user's own interpreter is identified by all of its packages.
    versions = {name: installed[name] for name in required or (installed if program.python else ())}
    identity: dict[str, Any] = (
        {"files": files_digest} if files_digest else {"parser": Path(plugin).name, "code": program.revision}
    )
    identity |= {"packages": versions} | hash_command_files(command_files, directory)
    import_path = Path(read_json(checkout, Source).root, "src").absolute() if checkout else None
    if import_path:
        if not (hashes := hash_tree(import_path, "*.py")):
            raise UserError(f"{import_path} contains no Python file. Correct the model's `checkout` in the config.")
        identity["checkout"] = hash_value(hashes)
    launch = {  # `{port}` and `{workers}` are substituted when the server starts
        "command": [python, "-m", program.server, "--port", "{port}", "--workers", "{workers}"],
        "env": {"PYTHONNOUSERSITE": "1", "PYTHONUNBUFFERED": "1"},
    }
    write_json(
        runtime,
        Runtime(
            identity=identity | ({"revision": entry_revision} if entry_revision else {}),
            legacy_identity={"code": program.legacy_code, "packages": versions} if program.legacy_code else None,
            software=installed,
            launch=launch if program.server else None,
            program=Program(
                plugin=plugin,
                python=python,
                check=program.check,
                directory=directory,
                import_path=str(import_path) if import_path else UNSET,
            ),
        ),
    )
    watched_paths = [Path(directory, name) for name in command_files] + ([import_path] if import_path else [])
    return {"watched": list(map(str, watched_paths))}


def _list_interpreter_packages(python: str) -> dict[str, str]:
    if not Path(python).is_file():
        raise UserError(f"{python} does not exist. Correct `program.python` in the parser's parser.yaml.")
    # One worker process, with no memory limit.
    with WorkerPool(1, ResourceLimits(timeout_seconds=120, memory_mb=0), Interpreter(python)) as pool:
        result: dict[str, str] | TaskFailure = pool.submit(f"{list_packages.__module__}:list_packages").result()
    if isinstance(result, TaskFailure):
        raise UserError(
            f"`program.python` ({python}) could not list its packages: {result.cause}. It must be Python 3.8 or later."
        )
    return result
