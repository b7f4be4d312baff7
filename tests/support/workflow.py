"""Run the workflow through the command line, in a test's directory."""

import json
import os
import subprocess
import sys
from pathlib import Path

from parseproof.environments.build import DEFAULT_ENVIRONMENTS_DIRECTORY, ensure_environment_python
from parseproof.provenance.code import WORKFLOW_DIRECTORY

# Snakemake arguments that run every step with the test environment's Python, which is much quicker than conda.
# It has every stage's libraries but the local parser's, the page inspector's and poppler.
WITHOUT_CONDA = ["--workflow-profile", str(Path(__file__).with_name("profile"))]
ENVIRONMENT = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
SERVER_COMMAND = ["env", f"PYTHONPATH={WORKFLOW_DIRECTORY}", sys.executable, "-m", "tests.support.server"]


def parseproof(*arguments, cwd, config=None, conda=False, check=True, env=None):
    """Run `python -m parseproof` with `arguments`. The result's `output` is its stdout and stderr combined."""
    command = build_command_line(*arguments, cwd=cwd, config=config, conda=conda)
    environment = os.environ | ENVIRONMENT | (env or {})
    result = subprocess.run(
        command, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    result.output = result.stdout
    assert not (check and result.returncode), result.output[-6000:]
    return result


def run_snakemake(*arguments, cwd, check=True):
    """Run a bare `snakemake` with the config that `parseproof` wrote in `cwd`. `output` is its stdout and stderr."""
    options = ["-c2", "-s", WORKFLOW_DIRECTORY / "Snakefile", *WITHOUT_CONDA, "--configfile", "test-config.json"]
    command = [sys.executable, "-m", "snakemake", *arguments, *options]
    result = subprocess.run(command, cwd=cwd, env=os.environ | ENVIRONMENT, capture_output=True, text=True)
    result.output = result.stdout + result.stderr
    assert not (check and result.returncode), result.stderr
    return result


def build_command_line(*arguments, cwd, config=None, conda=False):
    command = [sys.executable, "-m", "parseproof", *map(str, arguments)]
    if config is not None:
        Path(cwd, "test-config.json").write_text(json.dumps(config))
        command += ["--configfile", "test-config.json"]
    return command if conda else command + WITHOUT_CONDA


def build_endpoint_config(server, **entry):
    """Return a config whose model, `scripted`, uses the `ScriptedServer` `server`."""
    model = {"protocol": "nemotron", "endpoint": server.url, "served_name": server.name, "revision": "1", **entry}
    return {"model": "scripted", "models": {"scripted": model}}


def ensure_stage_python(name):
    """Return the interpreter of the stage environment `name`, building it if necessary."""
    return ensure_environment_python(name)


def create_environments_directory(environments):
    """Create the environments directory `environments`, sharing the package cache of the default one."""
    (DEFAULT_ENVIRONMENTS_DIRECTORY / "packages").mkdir(parents=True, exist_ok=True)
    environments.mkdir(parents=True)
    (environments / "packages").symlink_to(DEFAULT_ENVIRONMENTS_DIRECTORY / "packages")
    return environments
