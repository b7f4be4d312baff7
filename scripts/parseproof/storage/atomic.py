"""Write files atomically, and remove the temporary files of killed writers. Standard library only.

A temporary file is named `.<host id>-<pid>.<hash of the target's name>.draft`.
"""

import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

# A writer on another host cannot be checked for liveness, so its temporary file is removed only at this age.
_MAX_TEMP_FILE_AGE_SECONDS = 24 * 3600


@contextmanager
def open_atomic(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that atomically replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_stale_temp_files_once(path.parent)
    temp_path = path.with_name(f".{_get_host_id()}-{os.getpid()}.{_hash_name(path.name)}.draft")
    try:
        with temp_path.open("wb") as file:
            yield file
        temp_path.replace(path)
    except OSError as error:
        if error.filename == str(temp_path):  # report the destination path, not the temporary one
            error.filename = str(path)
        raise
    finally:
        temp_path.unlink(missing_ok=True)


def remove_temp_files(path: Path) -> None:
    """Remove all temporary files for `path`, from any host. No other process may be writing `path`."""
    for temp_path in path.parent.glob(f".*.{_hash_name(path.name)}.draft"):
        temp_path.unlink(missing_ok=True)


def remove_stale_temp_files(directory: Path) -> None:
    """Remove the temporary files in `directory` whose writers have exited, or that are older than a day."""
    for temp_path in directory.glob(".[0-9]*.[0-9]*.draft"):
        host_id, _, pid = temp_path.name.split(".")[1].rpartition("-")
        with suppress(OSError):
            has_exited = host_id == _get_host_id() and not Path("/proc", pid).exists()
            if has_exited or time.time() - temp_path.stat().st_mtime > _MAX_TEMP_FILE_AGE_SECONDS:
                temp_path.unlink()


_remove_stale_temp_files_once = cache(remove_stale_temp_files)  # once per directory in each process


@cache
def _get_host_id() -> str:
    """Return an id shared by processes in one PID namespace. Containers can have the same host name."""
    return _hash_name(f"{os.uname().nodename} {os.getuid()} {os.path.realpath('/proc/self/ns/pid').rpartition('/')[2]}")


def _hash_name(name: str) -> str:
    return str(zlib.crc32(os.fsencode(name)))
