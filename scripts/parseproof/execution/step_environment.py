"""The environment variables and the core count that a step runs with. Standard library only."""

import os

# Steps spread their work over processes, so numerical libraries get one thread each.
THREAD_LIMIT_VARIABLES = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
# Environments are installed without bytecode, to save time, so Python must be free to cache it.
STEP_VARIABLES = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "", **THREAD_LIMIT_VARIABLES}


def get_usable_core_count(requested: int | None = None) -> int:
    """Return the requested core count, limited to the cores in this process's CPU affinity."""
    available = len(os.sched_getaffinity(0))
    return max(1, min(requested or available, available))
