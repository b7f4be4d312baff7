"""A pool of single-threaded OCR worker processes, which start on demand."""

import asyncio
import sys
from pathlib import Path

import psutil

from parseproof.errors import UserError
from parseproof.execution.step_environment import get_usable_core_count
from parseproof.execution.workers import Interpreter, ResourceLimits, TaskFailure, WorkerPool

_WORKER_LIMITS = ResourceLimits(timeout_seconds=1800, memory_mb=0)  # 0 means no memory limit
WORKER_MEMORY_BYTES = 1500 * 2**20  # the memory to reserve for each worker
WORKER_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def get_max_worker_count(requested_count: int) -> int:
    """Return `requested_count`, limited by the available cores and memory. The result is at least 1."""
    memory = min([psutil.virtual_memory().available, *_read_cgroup_memory_limits()])
    return get_usable_core_count(max(1, min(requested_count, memory // WORKER_MEMORY_BYTES)))


def _read_cgroup_memory_limits() -> list[int]:
    """Return the limits in bytes that a container or Slurm sets on this process's v2 cgroup and its ancestors."""
    cgroup = Path(Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip())
    files = [Path("/sys/fs/cgroup", ancestor, "memory.max") for ancestor in (cgroup, *cgroup.parents)]
    return [int(limit) for file in files if file.is_file() and (limit := file.read_text().strip()).isdigit()]


class OcrWorkerPool:
    """Start another worker only when all others are busy. A worker's crash fails only its current request."""

    def __init__(self, worker_count: int) -> None:
        self.pool = WorkerPool(worker_count, _WORKER_LIMITS, Interpreter(sys.executable, variables=WORKER_ENVIRONMENT))

    async def read(self, image: bytes, with_text: bool) -> str:
        """Parse the encoded `image` in a worker, and return the response: only boxes unless `with_text`."""
        result = await asyncio.wrap_future(self.pool.submit(_read_in_worker, image, with_text))
        if isinstance(result, TaskFailure):
            raise RuntimeError(result.cause)
        if isinstance(result, UserError):
            raise result
        return result


def _read_in_worker(image: bytes, with_text: bool) -> str | UserError:
    from parseproof.parsers.local.page_reader import read_page  # only workers load the models

    try:
        return read_page(image, with_text)
    except UserError as error:  # an invalid image: return the error, so that it does not become a `TaskFailure`
        return error
