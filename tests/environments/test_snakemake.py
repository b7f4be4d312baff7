"""Snakemake builds environments through the built-in `conda` wrapper."""

import asyncio
import logging
import os
import shutil
import subprocess
import sys
from unittest import mock

import pytest
from snakemake_executor_plugin_slurm.job_status_query import query_job_status, query_job_status_squeue

from parseproof.planning.command_wrappers import install_command_wrappers
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from tests.environments.mirror import build_user_variables

pytestmark = pytest.mark.workflow

IGNORED_DIRECTORIES = ("docs", "tests", "results", "resources", "logs", "__pycache__")
IMPORTING_SNAKEFILE = f"""
from snakemake.deployment.conda import Conda, Env

before = Conda.__init__, Env.create

module parseproof:
    snakefile: "{WORKFLOW_DIRECTORY}/Snakefile"
    config: {{"model": "local", "benchmark": "sample", "modes": ["single"]}}

use rule * from parseproof as parseproof_*

assert (Conda.__init__, Env.create) == before

rule greet:
    output: "greeting"
    conda: "../small.yaml"
    shell: "python -m greeting > greeting"

rule which:
    output: "which"
    shell: "command -v conda > which"
"""


def start_snakemake(root, name, *arguments, path=os.defpath, checkout=WORKFLOW_DIRECTORY):
    """Start Snakemake in the new directory `root / name`, with no conda on the default `path`."""
    (root / name).mkdir()
    (root / name / "Snakefile").write_text(IMPORTING_SNAKEFILE.replace(str(WORKFLOW_DIRECTORY), str(checkout)))
    command = [sys.executable, "-m", "snakemake", "-c1", *arguments]
    variables = build_user_variables(root) | {"PATH": path, "PYTHONPATH": str(checkout / "scripts")}
    return subprocess.Popen(command, cwd=root / name, env=variables, stderr=subprocess.PIPE, text=True)


def test_concurrent_workflows_build_shared_environment_once(mirror, tmp_path):
    copy = shutil.copytree(
        WORKFLOW_DIRECTORY, tmp_path / "my clone", ignore=shutil.ignore_patterns(".*", *IGNORED_DIRECTORIES)
    )
    arguments = ["greet", "--sdm", "conda", "--conda-prefix", tmp_path / "envs"]
    processes = [start_snakemake(tmp_path, "a", *arguments), start_snakemake(tmp_path, "b", *arguments, checkout=copy)]
    outputs = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], outputs
    assert [(tmp_path / name / "greeting").read_text() for name in "ab"] == ["hello\n"] * 2
    assert (tmp_path / "envs/builds").read_text() == "built\n"


def test_preempted_job_is_reported_as_failed(tmp_path):
    (tmp_path / "squeue").write_text("#!/bin/sh\nprintf '7|PREEMPTED\\n8|PENDING\\n'\n")
    (tmp_path / "squeue").chmod(0o755)
    with mock.patch.dict(os.environ, PATH=f"{tmp_path}:{os.defpath}"):
        install_command_wrappers(is_imported=False)
        states, _ = asyncio.run(query_job_status(query_job_status_squeue("run"), logging.getLogger()))
    assert states == {"7": "FAILED", "8": "PENDING"}


def test_importing_workflow_keeps_its_conda(tmp_path):
    (tmp_path / "conda").touch(0o755)
    process = start_snakemake(tmp_path, "a", "which", path=f"{tmp_path}:{os.defpath}")
    output = process.communicate()[1]
    assert process.returncode == 0, output
    assert (tmp_path / "a/which").read_text() == f"{tmp_path}/conda\n"


@pytest.mark.parametrize(
    "options", [["--dag"], ["-n", "--profile", WORKFLOW_DIRECTORY / "profiles/slurm"]], ids=["dag", "slurm"]
)
def test_dry_run_needs_no_conda_and_builds_nothing(tmp_path, options):
    process = start_snakemake(
        tmp_path, "a", "results/triple/score", "--snakefile", WORKFLOW_DIRECTORY / "Snakefile", *options
    )
    output = process.communicate()[1]
    assert process.returncode == 0, output
    assert not list(tmp_path.glob(".cache/parseproof/envs/*"))
