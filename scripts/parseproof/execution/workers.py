"""A pool of long-lived worker processes with time and memory limits. A hang or a crash fails only one task.

Workers are either forked, sharing the caller's imports and caches, or started from another environment's `Interpreter`.
A worker's output and tracebacks go to the log, and it exits when its parent process does.
"""

import logging
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from queue import LifoQueue, SimpleQueue
from typing import Any, Self, TypeVar

from parseproof.errors import UserError
from parseproof.execution.worker_loop import OUT_OF_MEMORY, PICKLE_PROTOCOL, RAISED
from parseproof.execution.worker_process import Interpreter, WorkerProcess

__all__ = [
    "RENDERING_LIMITS",
    "Interpreter",
    "ResourceLimits",
    "TaskFailure",
    "WorkerPool",
    "map_with_limits",
    "run_in_background",
]

logger = logging.getLogger(__name__)

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class ResourceLimits:
    timeout_seconds: float  # per task, including any imports and loading that it triggers
    memory_mb: int  # per worker; 0 means unlimited


RENDERING_LIMITS = ResourceLimits(timeout_seconds=300, memory_mb=4000)  # for rendering one benchmark page


@dataclass(frozen=True)
class TaskFailure:
    """The result of a task that raised an exception, crashed or exceeded a limit."""

    cause: str


@dataclass(frozen=True)
class _Call:
    function: Callable[..., Any] | str
    arguments: tuple[Any, ...]
    timeout_seconds: float
    future: Future[Any]


class WorkerPool:
    """Runs calls in worker processes, which are forked immediately or, with `interpreter`, started on demand."""

    def __init__(self, worker_count: int, limits: ResourceLimits, interpreter: Interpreter | None = None) -> None:
        self._limits, self._interpreter, self._is_closed = limits, interpreter, False
        self._owner_pid = os.getpid()
        self._calls: SimpleQueue[_Call | None] = SimpleQueue()  # None stops one dispatch thread
        # None is a slot whose worker has not been started.
        self._idle_workers: LifoQueue[WorkerProcess | None] = LifoQueue()
        for _ in range(worker_count):
            self._idle_workers.put(None if interpreter else self._start_worker())
        self._close_read_fd, self._close_write_fd = os.pipe()  # a write interrupts the running calls
        self._threads = [threading.Thread(target=self._dispatch_calls, daemon=True) for _ in range(worker_count)]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(
        self, function: Callable[..., Result] | str, *arguments: Any, timeout_seconds: float | None = None
    ) -> Future[Result | TaskFailure]:
        """Schedule a call. Thread-safe.

        If the pool has an `interpreter`, give `function` as "module:function", and use only built-in types in
        `arguments` and the result.

        Any error in the worker becomes a `TaskFailure` result. The future raises only if the task could not be sent.
        """
        if self._is_closed or os.getpid() != self._owner_pid:
            raise RuntimeError("the pool is closed, or was created by a parent process before a fork")
        call = _Call(function, arguments, timeout_seconds or self._limits.timeout_seconds, Future())
        self._calls.put(call)
        return call.future

    def close(self) -> None:
        """Cancel the pending tasks, and stop the running ones, which return `TaskFailure`."""
        if self._is_closed or os.getpid() != self._owner_pid:
            return
        self._is_closed = True
        os.write(self._close_write_fd, b".")
        for _ in self._threads:
            self._calls.put(None)
        for thread in self._threads:
            thread.join()
        os.close(self._close_read_fd)
        os.close(self._close_write_fd)

    def _start_worker(self) -> WorkerProcess:
        return WorkerProcess(self._interpreter, self._limits.memory_mb)

    def _dispatch_calls(self) -> None:
        while call := self._calls.get():
            if self._is_closed:
                call.future.cancel()
            if call.future.set_running_or_notify_cancel():
                try:
                    call.future.set_result(self._run_call(call))
                except Exception as error:
                    call.future.set_exception(error)
            del call  # its arguments and result may be large
        if worker := self._idle_workers.get():
            worker.stop()

    def _run_call(self, call: _Call) -> Any:
        request = pickle.dumps((call.function, call.arguments), PICKLE_PROTOCOL)
        worker, reusable_worker = self._idle_workers.get(), None
        try:
            if worker and worker.has_exited():  # it exited while idle, so this task is not the cause
                worker.stop()
                worker = None
            worker = worker or self._start_worker()
            result, reusable_worker = self._send_request(worker, request, call.timeout_seconds)
        finally:
            self._idle_workers.put(reusable_worker)
        if captured_output := worker.take_output():
            logger.info("A worker printed:\n%s", captured_output)
        return result

    def _send_request(
        self, worker: WorkerProcess, request: bytes, timeout_seconds: float
    ) -> tuple[Any, WorkerProcess | None]:
        """Return the result of `request`, and `worker` if it can be reused."""
        try:
            response = worker.exchange(request, timeout_seconds, self._close_read_fd)
        except TimeoutError:
            worker.stop()
            return TaskFailure(f"stopped at the time limit of {timeout_seconds:g} s"), None
        except EOFError:
            status = worker.stop()
            return TaskFailure(
                "its pool was closed" if self._is_closed else f"its worker crashed with status {status}"
            ), None
        try:
            result_kind, value = pickle.loads(response)
        except Exception as error:
            return TaskFailure(f"its result is not plain data: {error}"), worker
        if result_kind == OUT_OF_MEMORY:
            worker.stop()
            return TaskFailure(f"stopped at the memory limit of {self._limits.memory_mb} MB"), None
        return TaskFailure(value) if result_kind == RAISED else value, worker


def map_with_limits(
    function: Callable[[Task], Result] | str,
    tasks: Iterable[Task],
    worker_count: int,
    limits: ResourceLimits,
    backlog: int = 64,
    interpreter: Interpreter | None = None,
) -> Iterator[tuple[Task, Result | TaskFailure]]:
    """Yield each task with its result, in order, with at most `backlog` running or waiting to be collected.

    `backlog` is raised to two tasks per worker if it is smaller.
    """
    pending: deque[tuple[Task, Future[Result | TaskFailure]]] = deque()
    with WorkerPool(worker_count, limits, interpreter) as pool:
        for task in tasks:
            pending.append((task, pool.submit(function, task)))
            if len(pending) >= max(backlog, 2 * worker_count):
                yield _wait_for_result(*pending.popleft())
        while pending:
            yield _wait_for_result(*pending.popleft())


@contextmanager
def run_in_background(function: Callable[..., Result], *arguments: Any) -> Iterator[Callable[[], Result]]:
    """Run `function` in a forked worker, without limits, during the block. Yield a callable that awaits its result."""

    def wait_for_result() -> Result:
        if isinstance(value := future.result(), TaskFailure):
            raise UserError(f"{function.__name__} failed: {value.cause}")
        return value

    with WorkerPool(1, ResourceLimits(timeout_seconds=inf, memory_mb=0)) as pool:
        future = pool.submit(function, *arguments)
        yield wait_for_result
        wait_for_result()


def _wait_for_result(task: Task, future: Future[Result | TaskFailure]) -> tuple[Task, Result | TaskFailure]:
    return task, future.result()
