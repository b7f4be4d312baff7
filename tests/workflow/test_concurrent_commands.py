"""Concurrent commands in one working directory."""

import asyncio
import csv
import os
import subprocess
import sys
import threading
from subprocess import PIPE

import pytest

from tests.support.saved import TABLE, write_tables_dataset
from tests.support.server import ScriptedServer
from tests.support.workflow import ENVIRONMENT, build_command_line, parseproof

pytestmark = pytest.mark.workflow


@pytest.fixture
def start_run(tmp_path):
    """A function that starts `run`. The model `slow` delays its responses until `start_run.release` is set."""
    processes = []

    def start_run(*options):
        command = build_command_line(
            "run", "--benchmark", "x", "--configfile", "test-config.json", *options, cwd=tmp_path
        )
        pipes = {"stdout": PIPE, "stderr": subprocess.STDOUT, "text": True}
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=os.environ | ENVIRONMENT, **pipes))
        return processes[-1]

    async def respond_after_release(_):
        start_run.request_received.set()
        await asyncio.to_thread(start_run.release.wait, 200)
        return TABLE

    start_run.request_received, start_run.release = threading.Event(), threading.Event()
    write_tables_dataset(tmp_path / "x")
    with (
        ScriptedServer(respond_after_release, "slow") as start_run.slow,
        ScriptedServer(lambda _: TABLE, "quick") as quick,
    ):
        entry = {"protocol": "markdown", "revision": "1", "check_page": False}
        models = {server.name: entry | {"endpoint": server.url} for server in (start_run.slow, quick)}
        models["reseeded"] = {"extends": "slow", "seed": 2}
        config = {"models": models, "benchmarks": {"x": {"suite": "pulsebench", "path": "x"}}, "benchmark": "x"}
        prepared_targets = ("resources/pages/x/manifest.jsonl", "resources/checks/x.receipt.json")
        parseproof("run", *prepared_targets, cwd=tmp_path, config=config)
        yield start_run
        start_run.release.set()
        for process in processes:
            process.terminate()
            process.wait()


def test_other_model_runs_concurrently_and_same_model_waits(start_run, tmp_path):
    first = start_run("--model", "slow")
    assert start_run.request_received.wait(200)
    concurrent = start_run("--model", "quick")
    output, _ = concurrent.communicate()
    assert (concurrent.returncode, first.poll()) == (0, None), output
    assert "is building the overview" in output
    # By now, Snakemake would have removed the first command's lock.
    duplicate = start_run("--model", "slow")
    assert duplicate.stdout.readline().startswith("Waiting for another command")

    start_run.release.set()
    assert [process.communicate() and process.returncode for process in (first, duplicate)] == [0, 0]
    assert start_run.slow.request_count == len((tmp_path / "resources/pages/x/manifest.jsonl").read_text().splitlines())
    with (tmp_path / "results/overview/leaderboard.csv").open(newline="") as file:
        assert {row["model"] for row in csv.DictReader(file)} == {"quick", "slow"}


@pytest.mark.long
def test_entry_of_same_served_model_waits_then_updates_result_links(start_run, tmp_path):
    first = start_run("--model", "slow")
    assert start_run.request_received.wait(200)
    reseeded = start_run("--model", "reseeded")
    assert "has locked the served model slow" in reseeded.stdout.readline()

    start_run.release.set()
    assert [process.communicate() and process.returncode for process in (first, reseeded)] == [0, 0]
    assert "reseeded" in (tmp_path / "results/single/score").readlink().parts
    with (tmp_path / "results/overview/leaderboard.csv").open(newline="") as file:
        assert {row["model"] for row in csv.DictReader(file)} == {"slow", "reseeded"}


def test_lock_of_killed_command_is_released(tmp_path):
    def start_command(statement):
        program = (
            f"from parseproof.planning.file_locks import lock_files; lock_files({{'a'}}, {{'b'}}, print); {statement}"
        )
        return subprocess.Popen([sys.executable, "-uc", program], cwd=tmp_path, stdout=PIPE, stderr=PIPE, text=True)

    with start_command("print(); import time; time.sleep(200)") as first:
        first.stdout.readline()
        error = start_command("").communicate()[1]
        first.kill()
    assert "Another command in this directory has locked b." in error
    assert start_command("print('done')").communicate() == ("done\n", "")
    assert not list(tmp_path.glob(".snakemake/parseproof/claims/*.json"))
