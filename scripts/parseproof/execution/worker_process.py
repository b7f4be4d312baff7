"""The parent's handle on a worker process: start it, exchange messages, capture its output and stop it."""

import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

from parseproof.execution import worker_loop

_SHUTDOWN_TIMEOUT_SECONDS = 1.0  # for a task's subprocesses, such as a browser, to exit cleanly
_MAX_POLL_SECONDS = 3600  # `poll` rejects an infinite timeout
_MAX_OUTPUT_BYTES = 64 * 1024  # only this many trailing bytes of a task's output are captured

# A worker detects its parent's death when a pipe closes, so no other process may hold the parent's descriptors.
_parent_fds: set[int] = set()
_fds_lock = threading.Lock()


def _close_parent_fds() -> None:
    global _fds_lock
    _fds_lock = threading.Lock()
    while _parent_fds:
        os.close(_parent_fds.pop())


os.register_at_fork(after_in_child=_close_parent_fds)


@dataclass(frozen=True)
class Interpreter:
    """Another environment's Python. It can import parseproof, its own packages, and modules in `import_paths`."""

    python: Path | str
    import_paths: Sequence[Path | str] = ()
    variables: Mapping[str, str] = field(default_factory=dict)  # additional environment variables
    directory: Path | str | None = None  # the working directory; by default, the parent's

    def start(self, channel_fd: int, parent_death_fd: int, output_fd: int, memory_mb: int) -> "subprocess.Popen[bytes]":
        """Start a worker that exchanges messages on the socket `channel_fd`, and prints to `output_fd`.

        `parent_death_fd` is the read end of a pipe that closes when the parent dies.
        """
        python = Path(self.python).absolute()  # not resolved, because a virtual environment's Python is a symlink
        inherited = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}
        search_path = os.pathsep.join([str(python.parent), os.environ.get("PATH", os.defpath)])
        arguments = [
            channel_fd,
            parent_death_fd,
            memory_mb,
            *(Path(directory).absolute() for directory in self.import_paths),
        ]
        return subprocess.Popen(
            [python, "-s", "-u", worker_loop.__file__, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=output_fd,
            stderr=output_fd,
            pass_fds=(channel_fd, parent_death_fd),
            process_group=0,
            cwd=self.directory,
            env={**inherited, "PATH": search_path, **self.variables},
        )


class _Channel(Connection):
    def __del__(self) -> None:
        """Do nothing: the descriptor is closed with the other `_parent_fds`."""


class WorkerProcess:
    """A worker that is started from `interpreter`, or forked if that is None. A `memory_mb` of 0 means unlimited."""

    def __init__(self, interpreter: Interpreter | None, memory_mb: int) -> None:
        self._captured_output = b""
        with _fds_lock:
            channel_fd, child_channel_fd = (fd.detach() for fd in socket.socketpair())
            os.set_blocking(channel_fd, True)  # overrides any `socket.setdefaulttimeout`
            os.set_blocking(child_channel_fd, True)
            death_read_fd, death_write_fd = os.pipe()  # the worker reads EOF when the parent dies
            self._output_fd, child_output_fd = os.pipe()
            self._channel, self._fds = _Channel(channel_fd), (channel_fd, death_write_fd, self._output_fd)
            _parent_fds.update(self._fds)
            child_fds = (child_channel_fd, death_read_fd, child_output_fd)
            try:
                self._subprocess = interpreter.start(*child_fds, memory_mb) if interpreter else None
                self._pid = self._subprocess.pid if self._subprocess else _fork_worker(*child_fds, memory_mb)
            except OSError:
                self._close_fds()
                raise
            finally:
                for fd in child_fds:
                    os.close(fd)

    def has_exited(self) -> bool:
        """Return whether the worker has exited. Between tasks, the channel becomes readable only at EOF."""
        return bool(_poll_readable([self._channel.fileno()], timeout_seconds=0))

    def exchange(self, request: bytes, timeout_seconds: float, interrupt_fd: int) -> bytes:
        """Send `request` to the worker and return its response.

        Raises `TimeoutError` after `timeout_seconds`, and `EOFError` if the worker exits or `interrupt_fd` becomes
        readable.
        """
        deadline = time.monotonic() + timeout_seconds
        polled_fds = [self._channel.fileno(), self._output_fd, interrupt_fd]
        try:
            self._channel.send_bytes(request)
            while True:
                ready = _poll_readable(polled_fds, deadline - time.monotonic())
                if self._output_fd in ready and not self._read_output():
                    polled_fds.remove(self._output_fd)
                if self._channel.fileno() in ready:
                    return self._channel.recv_bytes()
                if interrupt_fd in ready:
                    raise EOFError
                if time.monotonic() >= deadline:
                    break
        except OSError as error:
            raise EOFError from error
        raise TimeoutError

    def take_output(self) -> str:
        """Return what the worker has printed since the last call."""
        captured_output, self._captured_output = self._captured_output, b""
        return captured_output.decode(errors="backslashreplace").rstrip()

    def stop(self) -> int:
        """Terminate the worker and its descendants, and return its exit status."""
        groups = {self._pid, *_find_descendant_groups(self._pid)} - {os.getpgrp()}
        _signal_groups(groups, signal.SIGTERM)
        deadline = time.monotonic() + _SHUTDOWN_TIMEOUT_SECONDS
        while (
            (remaining_seconds := deadline - time.monotonic()) > 0
            and _poll_readable([self._output_fd], remaining_seconds)
            and self._read_output()
        ):
            pass  # the pipe closes when the last process has exited
        _signal_groups(groups, signal.SIGKILL)
        with _fds_lock:
            self._close_fds()
        return self._subprocess.wait() if self._subprocess else os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])

    def _read_output(self) -> bool:
        """Capture one chunk of the worker's output. Return False at EOF."""
        chunk = os.read(self._output_fd, _MAX_OUTPUT_BYTES)
        self._captured_output = (self._captured_output + chunk)[-_MAX_OUTPUT_BYTES:]
        return bool(chunk)

    def _close_fds(self) -> None:
        _parent_fds.difference_update(self._fds)
        for fd in self._fds:
            os.close(fd)


def _fork_worker(channel_fd: int, parent_death_fd: int, output_fd: int, memory_mb: int) -> int:
    if not (pid := os.fork()):
        _run_forked_worker(channel_fd, parent_death_fd, output_fd, memory_mb)
    with suppress(OSError):
        os.setpgid(pid, pid)  # also set by the parent, in case the worker is stopped before it runs
    return pid


def _run_forked_worker(channel_fd: int, parent_death_fd: int, output_fd: int, memory_mb: int) -> NoReturn:
    try:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output_fd, 1)
        os.dup2(output_fd, 2)
        # Keep references to the parent's streams: finalizing them would flush the parent's buffered output.
        _parent_streams = sys.stdout, sys.stderr, sys.__stderr__
        stream = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
        vars(sys).update(stdout=stream, stderr=stream, __stderr__=stream)
        worker_loop.serve(channel_fd, parent_death_fd, memory_mb)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _poll_readable(fds: list[int], timeout_seconds: float) -> list[int]:
    poller = select.poll()
    for fd in fds:
        poller.register(fd, select.POLLIN)
    return [fd for fd, _ in poller.poll(1000 * min(max(timeout_seconds, 0), _MAX_POLL_SECONDS))]


def _find_descendant_groups(pid: int) -> Iterator[int]:
    """Yield the process groups of the descendants of `pid`, since some create their own group."""
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (thread / "children").read_text().split()):
                yield os.getpgid(child)
                yield from _find_descendant_groups(child)


def _signal_groups(groups: set[int], signal_number: int) -> None:
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal_number)
