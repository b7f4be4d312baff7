"""Usage: python -m benchmarks.simulation.server MANIFEST {simulated,instant}

Serves the workload over HTTP, and prints its URL. Whenever it becomes idle, it writes the seconds spent at each batch
size to `OCCUPANCY_FILE` in the manifest's directory.
"""

import asyncio
import json
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.simulation.engine import FITTED_LATENCY, MAX_BATCH_SIZE, BatchEngine
from benchmarks.simulation.workload import MAX_TOKENS, generate_regions, sample_response_length
from parseproof.formats.pages import PageImage
from parseproof.storage import read_rows
from tests.support.server import Request, ScriptedServer, build_completion, format_block, format_tabular

LOOP_TEXT = "7.2 "  # the token that a looping response repeats
OCCUPANCY_FILE = "occupancy.json"
_CHARACTERS_PER_TOKEN = 4


class Simulation:
    def __init__(self, manifest: Path, is_instant: bool) -> None:
        self._page_indices = {page.sha256: index for index, page in enumerate(read_rows(manifest, PageImage))}
        self._is_instant, self._engine, self._has_requests = is_instant, BatchEngine(FITTED_LATENCY), asyncio.Event()
        self._seconds_by_batch, self._occupancy_path = [0.0] * (MAX_BATCH_SIZE + 1), manifest.with_name(OCCUPANCY_FILE)

    async def build_response(self, request: Request) -> Any:
        pass_name = request.kind if request.digest in self._page_indices else "crop"
        image_id = request.size if pass_name == "crop" else self._page_indices[request.digest]
        length = sample_response_length(pass_name, image_id, request.body["temperature"])
        text, token_count, finish_reason = (
            _build_filler_text(pass_name, image_id, length.token_count),
            length.token_count,
            "stop",
        )
        if length.is_looping:
            repetition_detection = request.body.get("repetition_detection")
            token_count = (
                token_count + repetition_detection["min_count"] * repetition_detection["min_pattern_size"]
                if repetition_detection
                else MAX_TOKENS[pass_name]
            )
            text, finish_reason = (
                text + "<x_0.1><y_0.9>" + LOOP_TEXT * (token_count - length.token_count),
                "repetition" if repetition_detection else "length",
            )
        if not self._is_instant:
            finished_event = asyncio.Event()
            self._engine.submit(token_count, finished_event)
            self._has_requests.set()
            await finished_event.wait()
        return build_completion(text, finish_reason)

    async def run_engine(self) -> None:
        while await self._has_requests.wait():
            clock = time.monotonic()
            while self._engine:
                batch_size = min(len(self._engine), MAX_BATCH_SIZE)
                seconds, finished = self._engine.run_steps(max_step_count=1)
                self._seconds_by_batch[batch_size] += seconds
                clock += seconds
                await asyncio.sleep(clock - time.monotonic())
                for finished_event in finished:
                    finished_event.set()
            self._has_requests.clear()
            self._occupancy_path.write_text(json.dumps(self._seconds_by_batch))


def _build_filler_text(pass_name: str, image_id: Any, token_count: int) -> str:
    if pass_name == "detection":
        return "\n\n".join(format_block("Table", box) for box in generate_regions(image_id))
    if pass_name == "crop":
        return str(
            format_block(
                "Table",
                (0.05, 0.05, 0.95, 0.95),
                format_tabular(*(["row", str(row)] for row in range(1 + token_count // 4))),
            )
        )
    return str(
        format_block(
            "Text", (0.1, 0.1, 0.9, 0.9), " ".join(map(str, range(token_count)))[: token_count * _CHARACTERS_PER_TOKEN]
        )
    )


async def main(manifest: str, timing_mode: str) -> None:
    simulation = Simulation(Path(manifest), timing_mode == "instant")
    server = ScriptedServer(simulation.build_response, keep_requests=False)
    await server.start()
    print(server.url, flush=True)
    await simulation.run_engine()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
