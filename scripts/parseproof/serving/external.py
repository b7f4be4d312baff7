"""Write the `Runtime` record of a server that the user supplies, as an `endpoint` URL or as a `command` to launch.

The record says how to connect to the server or launch it, and has the identity that keys its cached responses.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from parseproof.formats.replies import Runtime
from parseproof.serving.command_files import hash_command_files
from parseproof.serving.identity import compute_variables_identity
from parseproof.storage import write_json


def describe_external_server(
    runtime: Path,
    identity: dict[str, Any],
    entry: str | None = None,
    launch: dict[str, Any] | None = None,
    command_files: Sequence[str] = (),
) -> dict[str, Any]:
    """Write the file `runtime`, and return the files whose changes must rerun this step.

    `identity` has the model's settings that key the response cache. For an endpoint, `entry` is the model's name in the
    config. For a command, `launch` has the arguments and environment variables, and `command_files` are the files
    that the command names.
    """
    variables = compute_variables_identity(launch["env"]) if launch else {}
    # Releases 0.1 and 0.2 keyed the cache by `identity` alone, so that is stored too.
    current_identity = identity | variables | hash_command_files(command_files)
    write_json(runtime, Runtime(identity=current_identity, legacy_identity=identity, entry=entry, launch=launch))
    return {"watched": list(command_files)}
