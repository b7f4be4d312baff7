"""Time one command on four scripted endpoints of equal latency, against the same command on one of them."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.measure import PARSEPROOF, Measurement, time_command
from parseproof.storage import write_json
from tests.support.saved import TABLE
from tests.support.server import ScriptedServer

MAX_SLOWDOWN = 1.3  # of four endpoints, relative to one
SECONDS_PER_PAGE = 4  # each endpoint processes the 15 sample pages sequentially, which takes 60 seconds


async def respond_after_delay(_: object) -> str:
    await asyncio.sleep(SECONDS_PER_PAGE)
    return str(TABLE)


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    with ExitStack() as stack:
        servers = [stack.enter_context(ScriptedServer(respond_after_delay, name)) for name in "abcd"]
        model_entry = {"protocol": "markdown", "revision": "1", "concurrency": 1, "check_page": False}
        write_json(
            scratch_directory / "config.json",
            {"models": {server.name: model_entry | {"endpoint": server.url} for server in servers}},
        )
        command = [*PARSEPROOF, "run", "--configfile", str(scratch_directory / "config.json")]
        time_command([*command, "--model", "a", "--conda-create-envs-only"], cwd=scratch_directory)
        seconds = []
        for models in ("a", "a,b,c,d"):
            (scratch_directory / models).mkdir()
            seconds.append(time_command([*command, "--model", models], cwd=scratch_directory / models)[0])
        assert servers[0].request_count == 2 * servers[-1].request_count  # `a` is in both commands
    yield Measurement(
        "`parseproof run` on four endpoints",
        seconds[1],
        round(1 / MAX_SLOWDOWN, 2),
        "the same on one endpoint",
        seconds[0],
    )
