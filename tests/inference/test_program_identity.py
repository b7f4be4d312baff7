"""A custom program with no `revision` is identified by its own files."""

import os
import shutil
import subprocess
import sys

import pytest

from parseproof.planning.programs import get_program_settings
from parseproof.provenance.code import PACKAGE_DIRECTORY, WORKFLOW_DIRECTORY

FILES = {
    "parser.yaml": "program: {environment: client}\n",
    "parser.py": "from parseproof.parsers import Exchanges\n",
    "library.py": "PROMPT_FILE = 'prompt.txt'\n",
    "prompt.txt": "Read.",
}
# The SHA-256 is a stored format: if it changes, users repeat their requests.
EXPECTED_DIGEST = "17b1296fbd60c6e8f7bb89f3acf8e41ef1ccaaf12f5552441315eab2a6c0b28c"


def write_parser(directory, overrides):
    directory.mkdir()
    for name, text in (FILES | overrides).items():
        (directory / name).write_text(text)
    return str(directory)


@pytest.mark.parametrize(
    ("overrides", "is_changed"),
    [
        ({}, False),
        ({"library.py": "# A comment.\nPROMPT_FILE = (\n'prompt.txt')\n", "README.md": "Notes."}, False),
        ({"library.py": "PROMPT_FILE = 'prompt.txt'\nLIMIT = 1\n"}, True),
        ({"prompt.txt": "Transcribe."}, True),
        ({"parser.yaml": "program: {environment: local}\n"}, True),
    ],
)
def test_digest_depends_on_file_content_and_not_on_directory(tmp_path, overrides, is_changed):
    settings = get_program_settings({"protocol": write_parser(tmp_path / "mine", overrides)})
    assert (settings["files_digest"] != EXPECTED_DIGEST) == is_changed


def test_digest_is_unchanged_by_parseproof_upgrade(tmp_path):
    package = shutil.copytree(PACKAGE_DIRECTORY, tmp_path / "scripts/parseproof")
    shutil.copytree(WORKFLOW_DIRECTORY / "config", tmp_path / "config")
    with (package / "parsers/__init__.py").open("a") as file:
        file.write("EDITED = True\n")
    script = (
        "import sys; from parseproof.parsers import EDITED; from parseproof.planning import programs; "
        "print(programs.get_program_settings({'protocol': sys.argv[1]})['files_digest'])"
    )
    command = [sys.executable, "-c", script, write_parser(tmp_path / "mine", {})]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(package.parent)}, text=True)
    assert output.strip() == EXPECTED_DIGEST
