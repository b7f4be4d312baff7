"""Measure the start-up time of commands that have no jobs to run."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.measure import PARSEPROOF, Measurement, time_command
from parseproof.storage import write_json
from tests.support.server import ScriptedServer
from tests.support.workflow import build_endpoint_config


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    with ScriptedServer() as server:
        write_json(scratch_directory / "config.json", build_endpoint_config(server))
        command = [*PARSEPROOF, "run", "all", "--configfile", "config.json"]
        time_command(command, cwd=scratch_directory)
        request_count = server.request_count
        rerun_seconds = median(time_command(command, cwd=scratch_directory)[0] for _ in range(5))
        assert server.request_count == request_count
    yield Measurement("`parseproof run all` with every output up to date (median of 5)", rerun_seconds, target=4)
    yield Measurement(
        "`parseproof --help` (median of 5)",
        median(time_command([*PARSEPROOF, "--help"])[0] for _ in range(5)),
        target=0.3,
    )
