"""A working directory of release 0.2.0: saved predictions, scored on two tables, with shortened package lists."""

import json
import tarfile
from pathlib import Path

import pytest

from parseproof.cli import main
from tests.support.workflow import parseproof

SCORE = "results/tables/saved/single/score"


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("run-0.2.tar.gz")) as archive_file:
        archive_file.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_stored_run_verifies_until_edited(working_directory):
    assert main(["verify", "."]) == 0
    (working_directory / "resources/catalogs/tables.jsonl").write_text("")
    assert main(["verify", "results"]) == 1


@pytest.mark.workflow
def test_stored_run_is_archived_restored_and_compared(working_directory, capsys):
    assert main(["archive", "results", "--output", "run.tar.gz"]) == 0
    assert (
        "are identical"
        in parseproof("restore", "run.tar.gz", "--output", "new", cwd=working_directory, conda=True).output
    )
    capsys.readouterr()
    assert main(["compare", SCORE, f"new/{SCORE}", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == "undecided"
