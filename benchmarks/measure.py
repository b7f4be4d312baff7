"""Shared helpers. Each benchmark module defines `run_benchmark(scratch_directory: Path) -> Iterator[Measurement]`."""

import ctypes
import os
import signal
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from parseproof.formats.receipts import Receipt
from parseproof.formats.run_files import is_receipt
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.storage import read_json

# The command that `make run` installs. The test environment also has Snakemake plugins, which slow start-up.
PARSEPROOF = [str(WORKFLOW_DIRECTORY / ".venv/bin/parseproof")]
PYTHON = WORKFLOW_DIRECTORY / ".venv/bin/python"  # the interpreter of that installation, for the Python API
# Set another seed to generate inputs that the code was not tuned on.
SEED = int(os.environ.get("PARSEPROOF_BENCH_SEED", "0"))
_PR_SET_CHILD_SUBREAPER = 36  # from <linux/prctl.h>


@dataclass(frozen=True)
class Measurement:
    """One row of the output table. A module asserts that the measured results are correct before yielding it."""

    label: str
    seconds: float  # for a `Duration`, here and in `baseline_seconds`, the row also shows CPU time
    # With `baseline_seconds`, the minimum speed-up; with `page_count`, the minimum pages/s; with `disk_kb_per_page`,
    # its maximum; otherwise the maximum `seconds`.
    target: float | None = None
    baseline: str | None = None
    baseline_seconds: float | None = None
    page_count: int | None = None
    profile: str | None = None  # a breakdown of `seconds`
    disk_kb_per_page: float | None = None


class Duration(float):
    """A wall time in seconds, with the CPU seconds that all processes used during it."""

    cpu_seconds: float

    def __new__(cls, wall_seconds: float, cpu_seconds: float) -> Self:
        duration = super().__new__(cls, wall_seconds)
        duration.cpu_seconds = cpu_seconds
        return duration


def time_call[Result](function: Callable[[], Result]) -> tuple[Duration, Result]:
    """Call `function`, and return its duration and result. CPU time includes the child processes that it waits for."""
    wall_start, cpu_start = time.perf_counter(), sum(os.times()[:4])
    result = function()
    return Duration(time.perf_counter() - wall_start, sum(os.times()[:4]) - cpu_start), result


def time_command(command: Sequence[str | Path], input_text: str = "", **options: Any) -> tuple[Duration, str]:
    """Run `command` and return its duration and its standard output. Raises `RuntimeError` if it fails."""
    # A multiprocessing fork server outlives its parent. Adopt it, or the CPU time of its workers is not counted.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

    def run_command() -> str:
        with subprocess.Popen(command, text=True, process_group=0, **streams, **options) as process:
            try:
                stdout, stderr = process.communicate(input_text)
            except KeyboardInterrupt:  # the terminal signals only its foreground process group
                os.killpg(process.pid, signal.SIGINT)
                raise
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{stderr[-4000:]}")
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-process.pid, 0)
        return str(stdout)

    return time_call(run_command)


def get_dataset_fraction(default: float = 1) -> float:
    """Return the fraction of a real dataset's page count that a `measure_default` function generates."""
    return float(os.environ.get("PARSEPROOF_BENCH_FRACTION", default))


def format_step_profile(working_directory: Path, seconds: float) -> str:
    """Format a breakdown of a command's `seconds` by step, from the receipts under `working_directory`."""
    step_seconds: dict[str, float] = defaultdict(float)
    for receipt in (read_json(path, Receipt) for path in working_directory.rglob("*.json") if is_receipt(path)):
        audit_seconds = receipt.stats.get("audit", {}).get("seconds", 0)
        step_seconds[f"`{receipt.step.partition(':')[2]}`"] += receipt.seconds - audit_seconds
        step_seconds["the official engine's audit"] += audit_seconds
    long_steps = {
        name: step_seconds[name]
        for name in sorted(step_seconds, key=lambda name: -step_seconds[name])
        if step_seconds[name] >= 0.3
    }
    long_steps["start-up and short steps"] = seconds - sum(long_steps.values())
    return ", ".join(f"{name} {duration:.1f} s" for name, duration in long_steps.items())
