"""Write the `Runtime` record of a model that Transformers runs on the CPU.

The record has the model's identity, which keys the response cache, and the command that launches its server.
"""

import sys
from pathlib import Path

from parseproof.formats.pages import Source
from parseproof.formats.replies import Runtime
from parseproof.provenance.packages import list_packages
from parseproof.serving.identity import compute_variables_identity, hash_model_files
from parseproof.storage import read_json, write_json

# Increment it when a change to `parseproof.serving.cpu` can change a response: that invalidates the cached responses.
_SERVER_REVISION = 1
_ENGINE_PACKAGES = ("pillow", "tokenizers", "torch", "transformers")
_DEFAULT_VARIABLES = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "PYTHONNOUSERSITE": "1"}


def prepare_transformers(weights: Path, runtime: Path, served_name: str, variables: dict[str, str]) -> None:
    """Write the file `runtime`. Call it in the server's environment, whose package versions it records.

    `weights` is the `Source` record of the model's files, `served_name` the `model` field of requests, and `variables`
    the model's `server.env`.
    """
    source, software = read_json(weights, Source), list_packages()
    identity = {
        "server": "transformers",
        "code": _SERVER_REVISION,
        "files": hash_model_files(source),
        "engine": {name: software[name] for name in _ENGINE_PACKAGES},
        **compute_variables_identity(variables),
    }
    command = [sys.executable, "-m", "parseproof.serving.cpu", "--weights", source.root, "--served-name", served_name]
    launch = {
        "kind": "transformers",
        # The inference job fills in the placeholders, `{workers}` with its core count.
        "command": [*command, "--port", "{port}", "--threads", "{workers}"],
        "env": _DEFAULT_VARIABLES | variables,
        "weights": source,
    }
    write_json(runtime, Runtime(identity=identity, software=software, launch=launch))
