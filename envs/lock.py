"""Resolve envs/requirements/NAME.in into the lock file envs/NAME.yaml, keeping locked versions where possible.

A requirements file uses pip's format, with these directives in comments:

    # conda: python=3.11 imagemagick    conda-forge packages; Python defaults to .python-version
    # alone: PACKAGE==VERSION           install it without its dependencies
    # omit: PACKAGE                     exclude it even if another package depends on it
    # glibc: 2.31                       the oldest glibc to support; defaults to 2.28
    # uv: --exclude-newer 2026-10-20    further options of `uv pip compile`
"""

import re
import subprocess
import sys
import tomllib
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rattler import BuildString, GenericVirtualPackage, PackageName, Version

from parseproof.environments.conda import solve_specs
from parseproof.environments.pins import CondaPin, Pins, parse_pins
from parseproof.errors import UserError

ENVS_DIRECTORY = Path(__file__).parent
DEFAULT_PYTHON_VERSION = (ENVS_DIRECTORY.parent / ".python-version").read_text().strip()
NEWEST_GLIBC_VERSION = "2.40"  # the lock has the hashes of wheels for every glibc up to this one
# The built-in conda wrapper installs the PyPI packages itself. Any other conda installs only the conda packages.
POST_DEPLOY_SCRIPT = """\
#!/usr/bin/env bash
# Made by `make lock`. Installs the lock's PyPI packages, where a conda other than ours has built the environment.
[ -e "$CONDA_PREFIX/parseproof-lock.yaml" ] ||
    PYTHONPATH="$PARSEPROOF_SCRIPTS" python -s -m parseproof.environments.pypi --lock "$CONDA_PREFIX.yaml"
"""


def write_lock(name: str, upgrade: bool) -> None:
    requirements_path, lock_path = ENVS_DIRECTORY / "requirements" / f"{name}.in", ENVS_DIRECTORY / f"{name}.yaml"
    # A new environment starts from the pins of core.yaml, which users have downloaded already.
    previous_pins = parse_pins(
        "" if upgrade else (lock_path if lock_path.exists() else ENVS_DIRECTORY / "core.yaml").read_text()
    )
    glibc = next(iter(_read_directive(requirements_path, "glibc")), "2.28")
    conda = _lock_conda(_read_directive(requirements_path, "conda"), glibc, previous_pins)
    python = next(pin.version for pin in conda if pin.name == "python")
    lock_path.write_text(
        Pins(name, conda, _lock_pypi(requirements_path, python, glibc, previous_pins)).format_lock_file()
    )
    lock_path.with_name(f"{name}.post-deploy.sh").write_text(POST_DEPLOY_SCRIPT)


def _read_directive(requirements_path: Path, key: str) -> list[str]:
    return " ".join(re.findall(rf"^# {key}: (.*)", requirements_path.read_text(), re.MULTILINE)).split()


def _lock_conda(specs: list[str], glibc: str, previous_pins: Pins) -> list[CondaPin]:
    requested_names = {re.split(r"[=<>]", spec)[0] for spec in specs}
    specs = [
        *specs,
        *([] if "python" in requested_names else [f"python={DEFAULT_PYTHON_VERSION}"]),
        "pip",
        "setuptools",
        "uv",
    ]
    system_versions = {"__unix": "0", "__linux": "4.18", "__glibc": glibc}
    virtual_packages = [
        GenericVirtualPackage(PackageName(key), Version(value), BuildString("0"))
        for key, value in system_versions.items()
    ]
    options: dict[str, Any] = {"virtual_packages": virtual_packages, "platforms": ["linux-64", "noarch"]}
    previous_specs = [pin.spec for pin in previous_pins.conda]
    # Keep all previous versions if possible, or else those of the indirect dependencies, or else none.
    records = None
    for constraints in (
        previous_specs,
        [spec for spec in previous_specs if not spec.startswith((*requested_names, "libpython"))],
    ):
        with suppress(UserError):
            records = records or solve_specs(specs, constraints=constraints, **options)
    return sorted(
        CondaPin(
            record.name.source,
            str(record.version),
            str(record.build),
            record.subdir,
            ".conda" if record.file_name.endswith(".conda") else ".tar.bz2",
            (record.sha256 or b"").hex(),
        )
        for record in records or solve_specs(specs, **options)
    )


def _lock_pypi(requirements_path: Path, python: str, glibc: str, previous_pins: Pins) -> list[str]:
    """Return a requirement line per package, with the hashes of its x86-64 Linux wheels.

    The source distribution's hash is added if no wheel supports `glibc`.
    """
    options = [
        *_read_directive(requirements_path, "uv"),
        *(f"--no-emit-package={name}" for name in _read_directive(requirements_path, "omit")),
    ]
    with TemporaryDirectory() as temporary_directory:
        pinned_path = Path(temporary_directory, "pinned.txt")  # uv prefers the versions that it finds in its output
        pinned_path.write_text("".join(f"{name}=={version}\n" for name, version in previous_pins.pypi_versions.items()))
        _run_uv_compile(requirements_path, python, glibc, "--no-annotate", "--output-file", str(pinned_path), *options)
        pinned_path.write_text("\n".join([pinned_path.read_text(), *_read_directive(requirements_path, "alone")]))
        oldest_glibc_packages, newest_glibc_packages = (
            _resolve_package_files(pinned_path, python, version) for version in (glibc, NEWEST_GLIBC_VERSION)
        )
    lines = []
    for name, package in sorted(newest_glibc_packages.items()):
        files = package.get("wheels", []) + ([] if oldest_glibc_packages[name].get("wheels") else [package["sdist"]])
        hashes = sorted(f"--hash=sha256:{file['hashes']['sha256']}" for file in files)
        lines.append(" ".join([f"{name}=={package['version']}", *hashes]))
    return lines


def _resolve_package_files(pinned_path: Path, python: str, glibc: str) -> dict[str, Any]:
    listing = tomllib.loads(_run_uv_compile(pinned_path, python, glibc, "--no-deps", "--format", "pylock.toml"))
    return {package["name"]: package for package in listing.get("packages", [])}


def _run_uv_compile(requirements_path: Path, python: str, glibc: str, *options: str) -> str:
    platform = f"x86_64-manylinux_{glibc.replace('.', '_')}"
    command = [sys.executable, "-m", "uv", "pip", "compile", str(requirements_path), "--no-header", *options]
    process = subprocess.run(
        [*command, "--python-version", python, "--python-platform", platform], capture_output=True, text=True
    )
    if process.returncode:
        raise UserError(process.stderr)
    return process.stdout


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--upgrade", action="store_true", help="upgrade to the newest allowed versions")
    arguments = parser.parse_args()
    for name in arguments.names:
        try:
            write_lock(name, arguments.upgrade)
        except (UserError, OSError) as error:
            sys.exit(f"error: Could not lock {name}: {error}")
