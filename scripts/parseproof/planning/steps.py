"""Build the shell command with which a rule calls its step function. `parseproof.execution.step` executes it.

That module also writes the job's receipt: a JSON record of the hashes of its inputs, outputs and settings.
"""

import json
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parseproof.execution.plugins import is_custom_plugin
from parseproof.execution.step_environment import STEP_VARIABLES
from parseproof.planning.terminal import exit_on_user_error
from parseproof.provenance.code import PACKAGE_DIRECTORY, WORKFLOW_DIRECTORY, compute_code_digest
from parseproof.provenance.validation import ReceiptValidator
from parseproof.storage.fingerprint import require_path

Wildcards = Any  # Snakemake's object, with an attribute for each wildcard

# The directory that contains the package. It is not in the command, so that moving the checkout reruns nothing.
os.environ["PARSEPROOF_SCRIPTS"] = str(PACKAGE_DIRECTORY.parent)

_VARIABLE_ASSIGNMENTS = " ".join(map("=".join, STEP_VARIABLES.items()))  # such as PYTHONHASHSEED=0
_PYTHON_COMMAND = f'PYTHONPATH="$PARSEPROOF_SCRIPTS" {_VARIABLE_ASSIGNMENTS} exec python -sP'
# The `shell` directive of a rule with a `Step`. --recipe is the hash of the job's settings, code and environment.
STEP_COMMAND = (
    _PYTHON_COMMAND + " -m parseproof.execution.step {params.step:q} {params.files:q}"
    " --recipe {params.config_hash} --log {log:q} --threads {threads}"
)
# The command of the rules in rules/links.smk, which create a symbolic link and write no receipt.
LINK_COMMAND = _PYTHON_COMMAND + " -m parseproof.runs.links {params.run:q} {output:q} 2> {log:q}"


@dataclass(frozen=True)
class Step:
    """The `step` parameter of a rule. The rule reruns when this or its files change (planning/reruns.py)."""

    function: str  # "module:function" within parseproof
    # Keyword arguments of the function, in addition to the rule's inputs and outputs.
    settings: Callable[[Wildcards], dict[str, Any]] = lambda _: {}
    # The modules or custom plugin directories that the function imports dynamically.
    dynamic_modules: Callable[[Wildcards], list[str]] = lambda _: []
    # A user's file or directory that the function reads, which is not a declared input.
    watched_path: Callable[[Wildcards], str | None] = lambda _: None
    # The config to store in the job's receipt.
    recorded_config: Callable[[Wildcards], dict[str, Any] | None] = lambda _: None
    # A directory that the function writes, which is not a declared output.
    undeclared_output: Callable[[Wildcards], str | None] = lambda _: None
    # The name of an input whose paths may change without a rerun, provided the files read by the last run are valid.
    interchangeable_input: str | None = None
    # For a step that discovers its own files: a function that hashes them. The step reruns if the hash differs from the
    # `survey` field that the step function last returned.
    fingerprint: Callable[[Wildcards, ReceiptValidator], str] | None = None
    # If true, a change to the step's code or settings does not rerun it.
    run_once: bool = False

    def __call__(self, wildcards: Wildcards) -> str:
        """Return the JSON of an `execution.step.StepRequest`. Snakemake calls this as a `params` function."""
        modules = qualify_modules(self.function.split(":")[0], *self.dynamic_modules(wildcards))
        with exit_on_user_error():
            if watched_path := self.watched_path(wildcards):
                require_path(Path(watched_path))
            return json.dumps(
                {
                    "call": f"parseproof.{self.function}",
                    "modules": modules,
                    "settings": self.settings(wildcards),
                    "config": self.recorded_config(wildcards),
                    "code": compute_code_digest(*modules)[:16],
                    "watch": watched_path,
                    "fills": self.undeclared_output(wildcards),
                }
            )


def qualify_modules(*names: str) -> list[str]:
    """Prefix each of `names` with "parseproof.", unless it is a custom plugin's directory."""
    return [name if is_custom_plugin(name) else f"parseproof.{name}" for name in names]


def serialize_files(wildcards: Wildcards, input: Any, output: Any) -> str:
    """Return a rule's named inputs and outputs as JSON, for its `files` parameter. Empty inputs are omitted."""
    return json.dumps({"inputs": {name: path for name, path in input.items() if path}, "outputs": dict(output.items())})


def get_environment_file(name: str) -> str:
    """Return the path of the conda environment file `envs/<name>.yaml`, for a rule's `conda` directive."""
    return escape_braces(WORKFLOW_DIRECTORY / "envs" / f"{name}.yaml")


def escape_braces(path: Path) -> str:
    """Return `path` with its braces escaped, so that Snakemake does not parse them as wildcards."""
    return str(path).replace("{", "{{").replace("}", "}}")


def build_wildcard_constraint(names: Iterable[str]) -> str:
    """Return a wildcard constraint that matches exactly these `names`, or nothing if there are none."""
    return "|".join(map(re.escape, names)) or "(?!)"  # a regular expression that never matches
