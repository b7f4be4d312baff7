"""Prepare the simulated workload, start its server, and time a triple pass through `parseproof run`."""

import json
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pymupdf

from benchmarks.measure import PARSEPROOF, SEED, time_command
from benchmarks.simulation.server import OCCUPANCY_FILE
from benchmarks.simulation.workload import sample_response_length
from parseproof.formats.replies import Reply
from parseproof.storage import read_rows

MANIFEST = "resources/pages/generated/manifest.jsonl"
RESPONSE_FILES = ("direct.jsonl.gz", "triple/detection_predictions.jsonl.gz", "triple/crop_predictions.jsonl")


def prepare_workload(scratch_directory: Path, page_count: int) -> None:
    """Run every step that precedes inference, on the first `page_count` pages of the workload."""
    _write_pages(scratch_directory / "data", page_count)
    _run_workflow(scratch_directory, MANIFEST, "resources/checks/generated.receipt.json")
    # This model entry only triggers the build of the client's environment. No request is sent to it.
    unused_model = {"endpoint": "http://127.0.0.1:1/v1", "revision": "1"}
    _run_workflow(scratch_directory, "resources/models/unused/runtime.json", models={"unused": unused_model})


def _write_pages(root: Path, page_count: int) -> None:
    """Write pages in ParseBench's layout. The text grows with the response length, and does not predict loops."""
    (root / "docs").mkdir(parents=True)
    rows = []
    for index in range(page_count):
        rng, token_count = random.Random(f"{SEED} {index}"), sample_response_length("page", index).token_count
        lines = [" ".join(f"{rng.getrandbits(24):x}" for _ in range(17)) for _ in range(min(70, 5 + token_count // 35))]
        with pymupdf.open() as document:
            document.new_page(width=612, height=792).insert_text(
                (50, 50), lines, fontsize=8, lineheight=88 / len(lines)
            )
            document.save(root / f"docs/{index:05}.pdf")
        rule = {"category": "table", "type": "expected_markdown", "rule": "{}", "expected_markdown": "<table></table>"}
        rows.append(json.dumps({"pdf": f"docs/{index:05}.pdf", **rule}))
    (root / "table.jsonl").write_text("\n".join(rows))


@contextmanager
def open_simulated_server(scratch_directory: Path, timing_mode: str, core: int) -> Iterator[str]:
    command = [sys.executable, "-m", "benchmarks.simulation.server", str(scratch_directory / MANIFEST), timing_mode]
    with subprocess.Popen(["taskset", "-c", str(core), *command], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def format_occupancy(scratch_directory: Path, concurrency: int) -> str:
    """Format the time that the last simulated server spent with a full, partial and nearly empty batch."""
    seconds = json.loads((scratch_directory / MANIFEST).with_name(OCCUPANCY_FILE).read_text())  # indexed by batch size
    full_seconds = sum(duration for batch_size, duration in enumerate(seconds) if batch_size >= 0.9 * concurrency)
    idle_seconds = sum(duration for batch_size, duration in enumerate(seconds) if batch_size < 0.1 * concurrency)
    partial_seconds = sum(seconds) - full_seconds - idle_seconds
    return (
        f"the batch was over 90% full for {full_seconds:.0f} s, under 10% for {idle_seconds:.0f} s, "
        f"and between for {partial_seconds:.0f} s"
    )


def run_triple_pass(
    scratch_directory: Path, model: str, url: str, core: int | None = None, **model_entry: Any
) -> tuple[float, Any]:
    """Run inference against `url`, pinned to `core` if it is set. Return the seconds and each pass's response texts."""
    model_entry |= {"protocol": "nemotron", "endpoint": url, "served_name": "scripted", "revision": "1"}
    paths = [f"results/generated/{model}/{name}" for name in RESPONSE_FILES]
    seconds = _run_workflow(
        scratch_directory, *paths, core=core, models={model: model_entry}, model=model, modes=["triple"]
    )
    return seconds, [[row.raw_out for row in read_rows(scratch_directory / path, Reply)] for path in paths]


def _run_workflow(scratch_directory: Path, *targets: str, core: int | None = None, **config: Any) -> float:
    config["benchmarks"] = {"generated": {"suite": "parsebench", "path": "data"}}
    (scratch_directory / "config.json").write_text(json.dumps(config))
    affinity_prefix = [] if core is None else ["taskset", "-c", str(core)]
    return time_command(
        [*affinity_prefix, *PARSEPROOF, "run", *targets, "--configfile", "config.json"], cwd=scratch_directory
    )[0]
