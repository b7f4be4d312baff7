"""Exclusive locks across processes and hosts, including on file systems without `flock`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

from parseproof.errors import UserError

LEASE_SECONDS = 20  # without `flock`, a lock expires if its holder has not renewed it for this long


@contextmanager
def acquire_lock(path: Path, conflict_message: str | None = None) -> Iterator[None]:
    """Hold the lock at `path`. If it is taken, wait, or raise `UserError` with `conflict_message` if that is set."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = _create_and_acquire(path, wait=conflict_message is None)
    except Timeout as error:
        raise UserError(conflict_message) from error
    try:
        yield
    finally:
        lock.release()


def _create_and_acquire(path: Path, wait: bool) -> BaseFileLock:
    """Return the acquired lock. Without `wait`, raise `Timeout` if a live process holds it."""
    try:
        lock: BaseFileLock = FileLock(path, fallback_to_soft=False)
        lock.acquire(blocking=wait)
    except Timeout:
        raise
    except OSError:  # no flock, as on Lustre mounted without it, or NFS without its lock daemon
        # The holder renews a lease file, so detecting a dead holder takes more than `LEASE_SECONDS`.
        lock = SoftFileLease(f"{path}.lease", lease_duration=LEASE_SECONDS)
        lock.acquire(timeout=-1 if wait else 1.5 * LEASE_SECONDS)  # -1 waits indefinitely
    return lock
