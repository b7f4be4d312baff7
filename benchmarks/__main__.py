"""Usage: python -m benchmarks [MODULE[:FUNCTION] ...]

Prints the tables of docs/performance.md. Run it on an otherwise idle machine.

The modules parsebench, parsebench_2, omnidocbench, omnidocbench_v16 and omni_parse_bench have `measure_default`, which
only compares the default settings with the official command. PARSEPROOF_BENCH_FRACTION sets its fraction of the real
dataset's page count.
"""

import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Duration, Measurement

MODULES = (
    "inference",
    "client",
    "pages",
    "postprocess",
    "open_weights",
    "mineru",
    "granite_cpu",
    "libraries",
    "conversion",
    "pdftext",
    "scans_and_forms",
    "parsebench",
    "parsebench_2",
    "olmocr",
    "tlag",
    "omnidocbench",
    "pairs",
    "omnidocbench_v16",
    "omni_parse_bench",
    "truth",
    "ranking",
    "leaderboard",
    "plan",
    "startup",
    "first_run",
)


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" + (f" ({seconds.cpu_seconds:.1f} s CPU)" if isinstance(seconds, Duration) else "")


def format_cells(measurement: Measurement) -> list[str]:
    """Return the Work, Time, Baseline, Result and Target cells. Only the last says whether a target was met."""
    baseline = "-"
    if measurement.baseline_seconds is not None:
        value, unit, baseline = (
            measurement.baseline_seconds / measurement.seconds,
            "x",
            f"{measurement.baseline}: {format_duration(measurement.baseline_seconds)}",
        )
    elif measurement.page_count is not None:
        value, unit = measurement.page_count / measurement.seconds, " pages/s"
    elif measurement.disk_kb_per_page is not None:
        value, unit = measurement.disk_kb_per_page, " kB/page"
    else:
        value, unit = measurement.seconds, " s"
    target = "-"
    if measurement.target is not None:
        is_met = value <= measurement.target if unit in (" s", " kB/page") else value >= measurement.target
        target = f"{measurement.target:g}{unit}, {'met' if is_met else '**missed**'}"
    result = f"{value:.2f}{unit}"
    if isinstance(measurement.seconds, Duration) and isinstance(measurement.baseline_seconds, Duration):
        result += f" ({measurement.baseline_seconds.cpu_seconds / measurement.seconds.cpu_seconds:.2f}x CPU)"
    return [measurement.label, format_duration(measurement.seconds), baseline, result, target]


def main(module_names: list[str]) -> None:
    print("| Work | Time | Baseline | Result | Target |\n|---|--:|---|--:|---|")
    profiles: dict[str, str] = {}
    for name in module_names:
        module_name, _, function_name = name.partition(":")
        run_benchmark = getattr(import_module(f"benchmarks.{module_name}"), function_name or "run_benchmark")
        with TemporaryDirectory(prefix="parseproof-bench-") as scratch_directory:
            for measurement in run_benchmark(Path(scratch_directory)):
                print("|", " | ".join(format_cells(measurement)), "|", flush=True)
                if measurement.profile and measurement.target:
                    profiles[measurement.label] = measurement.profile
    print("\n| Work | Time breakdown |\n|---|---|")
    print("\n".join(f"| {label} | {profile} |" for label, profile in profiles.items()))


main(sys.argv[1:] or list(MODULES))
