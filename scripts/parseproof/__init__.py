"""Run document parsers, score them on benchmarks, and record the provenance of each result."""

from typing import Any

__all__ = ["load_results", "open_benchmark", "score_single"]


def __getattr__(name: str) -> Any:
    # Imported lazily, because most of the workflow steps' environments lack the libraries that these modules need.
    if name == "load_results":
        from parseproof.api.results import load_results

        return load_results
    if name == "open_benchmark":
        from parseproof.api.benchmark import open_benchmark

        return open_benchmark
    if name == "score_single":
        from parseproof.suites.pulsebench.tlag import score_single

        return score_single
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
