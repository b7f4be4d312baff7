"""Several models on several benchmarks, in one command."""

import asyncio
import csv
import json
import threading
from types import SimpleNamespace

import pytest
from aiohttp import web

from parseproof.cli import main
from tests.support.saved import TABLE, write_tables_dataset
from tests.support.server import ScriptedServer
from tests.support.workflow import SERVER_COMMAND, parseproof

pytestmark = pytest.mark.workflow

RUN_OPTIONS = ("--cores", "1", "--model", "launched,good", "--model", "broken", "--benchmark", "x,y")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A finished run on one core, in which each of two endpoints responds only after the other has had a request."""
    directory, request_events = (
        tmp_path_factory.mktemp("pairs"),
        {"good": threading.Event(), "broken": threading.Event()},
    )
    timed_out_waits = []

    def create_server(name, build_response):
        async def respond(_):
            request_events[name].set()
            timed_out_waits.extend(
                [event for event in request_events.values() if not await asyncio.to_thread(event.wait, 200)]
            )
            return build_response()

        return ScriptedServer(respond, name)

    for name in "xy":
        write_tables_dataset(directory / name)
    with (
        create_server("good", lambda: TABLE) as good,
        create_server("broken", lambda: web.Response(status=401)) as broken,
    ):
        entry = {"protocol": "markdown", "revision": "1", "check_page": False}
        models = {server.name: entry | {"endpoint": server.url} for server in (good, broken)}
        command = [*SERVER_COMMAND, "--port", "{port}", "--name", "launched", "--record", str(directory / "record.log")]
        models["launched"] = entry | {"server": {"kind": "command", "command": command}}
        config = {"models": models, "benchmarks": {name: {"suite": "pulsebench", "path": name} for name in "xy"}}
        result = parseproof("run", *RUN_OPTIONS, cwd=directory, config=config, check=False)
        yield SimpleNamespace(directory=directory, config=config, result=result, timed_out_waits=timed_out_waits)


def test_endpoints_run_concurrently(run):
    assert run.timed_out_waits == []


def test_launched_server_starts_once_for_all_benchmarks(run):
    assert [json.loads(line)[0] for line in (run.directory / "record.log").read_text().splitlines()].count("start") == 1


def test_failed_model_does_not_block_ranking_of_others(run):
    with (run.directory / "results/overview/leaderboard.csv").open(newline="") as file:
        ranked = {(row["benchmark"], row["model"]) for row in csv.DictReader(file)}
    assert ranked == {(benchmark, model) for benchmark in "xy" for model in ("good", "launched")}
    table, _, error = run.result.output.partition("Overview: results/overview/report.html\n")
    assert run.result.returncode == 1
    assert table.rindex("good") < table.rindex("launched")
    assert error.startswith("error: broken on ")
    assert len(error.splitlines()) <= 6
    assert main(["verify", str(run.directory)]) == 0


def test_unselected_models_do_not_run(run):
    assert sorted(path.name for path in (run.directory / "resources/models").iterdir()) == sorted(run.config["models"])


def test_shared_job_score_stays_current_when_other_dataset_changes(run):
    write_tables_dataset(run.directory / "y", TABLE.replace("Apples", "Grapes"))
    output = parseproof("run", "--model", "launched", "--benchmark", "x", "-n", cwd=run.directory, config=run.config)
    assert "rule score_pages" not in output.output
    assert "rule infer" not in output.output
