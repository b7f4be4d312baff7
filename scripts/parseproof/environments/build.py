"""Build an environment from its lock file exactly once, even if several processes need it concurrently.

`pins` is a parsed lock file, and `prefix` is the environment's directory.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from parseproof.environments import conda, pypi
from parseproof.environments.pins import Pins, parse_pins
from parseproof.environments.pypi import open_cache_directory
from parseproof.errors import UserError
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.storage.hashes import hash_value
from parseproof.storage.locks import acquire_lock

# The copy of the lock file inside an environment. It is written last, so it also marks the build as complete.
INSTALLED_LOCK_NAME = "parseproof-lock.yaml"
# This must match `conda-prefix` in the Snakemake profile profiles/default.
DEFAULT_ENVIRONMENTS_DIRECTORY = Path("~/.cache/parseproof/envs").expanduser()


def ensure_environment_python(name: str, environments: Path = DEFAULT_ENVIRONMENTS_DIRECTORY) -> Path:
    """Return the interpreter of the shared environment for envs/`name`.yaml, building it if necessary."""
    pins = read_packaged_pins(name)
    build_environment(pins, prefix := get_shared_prefix(pins, environments))
    return prefix / "bin" / "python"


def read_packaged_pins(name: str) -> Pins:
    """Read envs/`name`.yaml, one of the lock files that parseproof includes."""
    lock_paths = {path.stem: path for path in sorted(WORKFLOW_DIRECTORY.glob("envs/*.yaml"))}
    if name not in lock_paths:
        raise UserError(f"Unknown environment `{name}`. Choose one of: {', '.join(lock_paths)}.")
    return parse_pins(lock_paths[name].read_text())


def is_built(prefix: Path) -> bool:
    return (prefix / INSTALLED_LOCK_NAME).exists() and (prefix / "bin" / "python").exists()


def get_shared_prefix(pins: Pins, environments: Path, additions: object = None) -> Path:
    """Return the environment's directory under `environments`, named by the hash of `pins` and `additions`.

    `additions` is any JSON value that identifies the packages which are installed on top of `pins`.
    """
    return environments.resolve() / f"{pins.name}-{hash_value([pins.format_lock_file(), additions])[:16]}"


def build_environment(
    pins: Pins, prefix: Path, install_extras: Callable[[Path], None] = lambda cache_directory: None
) -> None:
    """Install `pins` at `prefix` unless it is already built.

    `install_extras` is called with uv's cache directory to install packages that are not in the lock file.
    """
    if is_built(prefix):
        return
    with acquire_lock(prefix.with_name(f"{prefix.name}.lock")):
        if is_built(prefix):  # another process built it while this one waited
            return
        shutil.rmtree(prefix, ignore_errors=True)
        with open_build_cache(pins.name, prefix) as cache_directory:
            conda.install_packages(conda.build_pinned_records(pins.conda), prefix, cache_directory / "conda")
            pypi.install_pins(prefix, pins, cache_directory / "uv")
            install_extras(cache_directory / "uv")
        (prefix / INSTALLED_LOCK_NAME).write_text(pins.format_lock_file())


@contextmanager
def open_build_cache(name: str, prefix: Path) -> Iterator[Path]:
    """Yield the package cache for building the environment `name`, and add advice to any `UserError`.

    The cache is a sibling of `prefix`, so environments can share files through hard links.
    """
    try:
        with open_cache_directory(prefix.parent / "packages") as cache_directory:
            yield cache_directory
    except UserError as error:
        raise UserError(
            f"{error}\nCould not build the environment `{name}`. Check that conda-forge and PyPI, or your mirrors of "
            f"them, are reachable and that {prefix.parent} has free space, and run the command again."
        ) from error
