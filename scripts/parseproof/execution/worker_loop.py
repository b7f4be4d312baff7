"""The worker process's loop: receive a call, run it, send the result. Standard library only, for Python 3.8+."""

from __future__ import annotations

import faulthandler
import fcntl
import importlib
import importlib.util
import os
import pickle
import resource
import signal
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

PICKLE_PROTOCOL = 5  # fixed because the two ends may run different Python versions
RETURNED, RAISED, OUT_OF_MEMORY = "returned", "raised", "out of memory"  # the kinds of result that a call can have
_STDERR_FD = 2


def serve(channel_fd: int, parent_death_fd: int, memory_mb: int) -> None:
    """Handle calls from `channel_fd` until it closes, and then kill this process's group.

    This process must be the leader of its process group. `parent_death_fd` is a pipe whose other end only the parent
    holds, so it closes when the parent exits. A `memory_mb` of 0 means unlimited.
    """
    channel = Connection(channel_fd)
    os.set_inheritable(channel_fd, False)  # the parent learns of a crash when the channel closes
    os.register_at_fork(after_in_child=channel.close)
    _exit_with_parent(parent_death_fd)
    _enable_stack_dumps()
    if memory_mb:
        _limit_memory(memory_mb)
    with suppress(EOFError, ConnectionError):
        while True:
            response = _handle_request(channel.recv_bytes())
            for stream in (sys.stdout, sys.stderr):
                with suppress(Exception):  # a library may have closed or replaced it
                    stream.flush()
            channel.send_bytes(response)
    os.killpg(0, signal.SIGKILL)


def _handle_request(request: bytes) -> bytes:
    """Run a pickled (function or "module:name", arguments), and return a pickled (kind of result, value)."""
    try:
        function, arguments = pickle.loads(request)
        if isinstance(function, str):
            module, _, name = function.partition(":")
            function = getattr(importlib.import_module(module), name)
        return pickle.dumps((RETURNED, function(*arguments)), PICKLE_PROTOCOL)
    except MemoryError:
        return pickle.dumps((OUT_OF_MEMORY, None), PICKLE_PROTOCOL)
    except BaseException as error:  # libraries call `sys.exit` too
        traceback.print_exc(file=sys.__stderr__)
        return pickle.dumps((RAISED, _format_error(error)), PICKLE_PROTOCOL)


def _format_error(error: BaseException) -> str:
    # The class is matched by name, because this module imports only the standard library.
    is_user_error = any(error_type.__name__ == "UserError" for error_type in type(error).__mro__)
    return str(error) if is_user_error else f"{type(error).__name__}: {error}"


def _exit_with_parent(parent_death_fd: int) -> None:
    """Have the kernel kill this process group when the parent's end of the pipe closes, even during a C call."""
    fcntl.fcntl(parent_death_fd, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(parent_death_fd, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(parent_death_fd, fcntl.F_SETFL, os.O_ASYNC)


def _enable_stack_dumps() -> None:
    """Print the stack on a crash, and on the SIGTERM that stops a task at its timeout."""
    signal.set_wakeup_fd(-1)  # a forked worker can inherit an event loop's wakeup descriptor
    faulthandler.unregister(signal.SIGTERM)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    faulthandler.enable(_STDERR_FD)
    faulthandler.register(signal.SIGTERM, _STDERR_FD, chain=True)


def _limit_memory(megabytes: int) -> None:
    """Let this process allocate `megabytes` more. The data that it inherited from a fork does not count."""
    inherited_memory_pages = int(Path("/proc/self/statm").read_text().split()[5])  # the size of data and stack
    # RLIMIT_DATA, not RLIMIT_AS: browsers and BLAS reserve far more address space than they use.
    _, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
    soft_limit = inherited_memory_pages * resource.getpagesize() + (megabytes << 20)
    resource.setrlimit(
        resource.RLIMIT_DATA,
        (soft_limit if hard_limit == resource.RLIM_INFINITY else min(soft_limit, hard_limit), hard_limit),
    )


def _import_parseproof() -> None:
    """Import parseproof by file path, because its parent directory may be another Python's site-packages."""
    spec: Any = importlib.util.spec_from_file_location("parseproof", Path(__file__).parents[1] / "__init__.py")
    sys.modules["parseproof"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["parseproof"])


if __name__ == "__main__":
    # The arguments are the three of `serve`, and then the import paths, which replace this script's directory.
    _serve_arguments, sys.path[:1], sys.argv[1:] = sys.argv[1:4], sys.argv[4:], []
    _import_parseproof()
    serve(*map(int, _serve_arguments))
