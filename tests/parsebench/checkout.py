"""Git repositories of the scorer: a clone of run-llama/ParseBench, and a substitute made from the installed release."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import pytest

from parseproof.downloads.checkout import fetch_checkout
from parseproof.formats.pages import Source
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.storage import read_json

RELEASE_FILE_COUNT = 224
CLONE_VARIABLE = "PARSEPROOF_PARSEBENCH"
REVISIONS = {
    "9af4102e": "9af4102e26b51f234ab5f037e19fec05c0696ec6",
    "d1bf266e": "d1bf266e300951649b7a97e0597562df04668b43",
    "v2.4.0": "565cf06b5c89250e128308a3c10a682da076f2ae",
}


def get_clone() -> str:
    """Return the clone that `CLONE_VARIABLE` names, or skip the test. Its own HEAD and work tree are not used."""
    if not os.environ.get(CLONE_VARIABLE):
        pytest.skip(f"{CLONE_VARIABLE} does not name a git clone of run-llama/ParseBench")
    return str(Path(os.environ[CLONE_VARIABLE]).resolve())


def check_out_revision(name: str, directory: Path) -> Source:
    """Check out `REVISIONS[name]` from the clone into `directory`, as the workflow does."""
    fetch_checkout(directory / "scorer.json", revision=REVISIONS[name], repo=get_clone())
    return read_json(directory / "scorer.json", Source)


def assert_tests_pass_with_checkout(checkout: Source, test_file: Path) -> None:
    """Run pytest on `test_file` in a new process, which imports `parse_bench` from `checkout`."""
    search_path = os.pathsep.join([f"{checkout.root}/src", f"{WORKFLOW_DIRECTORY}/scripts"])
    command = [sys.executable, "-B", "-m", "pytest", "-q", test_file]
    result = subprocess.run(command, env=os.environ | {"PYTHONPATH": search_path}, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def run_git(root, *arguments):
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    process = subprocess.run(["git", *settings, *arguments], cwd=root, check=True, capture_output=True, text=True)
    return process.stdout.strip()


def make_checkout(root: Path, file_count: int = RELEASE_FILE_COUNT) -> str:
    """Commit the installed release, padded with empty modules to `file_count` Python files, and return the commit."""
    package = root / "src/parse_bench"
    installed = distribution("parse-bench").locate_file("parse_bench")
    shutil.copytree(installed, package, ignore=shutil.ignore_patterns("__pycache__"))
    for number in range(file_count - RELEASE_FILE_COUNT):
        (package / f"padding_{number}.py").touch()
    run_git(root, "init", "--quiet", "--initial-branch=main")
    run_git(root, "add", "--force", "src")
    run_git(root, "commit", "--quiet", "--message=The installed release")
    return run_git(root, "rev-parse", "HEAD")
