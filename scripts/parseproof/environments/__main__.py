"""Build the environment of a conda environment file, as `conda env create` would."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

import yaml

from parseproof.environments import conda, pypi
from parseproof.environments.build import build_environment, get_shared_prefix, open_build_cache
from parseproof.environments.pins import Pins, parse_pins
from parseproof.errors import UserError


def create_environment(file: Path, prefix: Path, shared: bool) -> None:
    """Build the environment of `file` in the directory `prefix`.

    If `shared` is set and `file` is a lock file, `prefix` is a symlink to a sibling that is named by the pins' hash.
    """
    text = file.read_text(encoding="utf-8-sig")
    pins = parse_pins(text)
    if not pins.conda:  # not a lock file
        _create_unlocked(text, file.name, prefix)
    elif shared:
        _create_shared(pins, prefix)
    else:
        build_environment(pins, prefix)


def _create_shared(pins: Pins, prefix: Path) -> None:
    """Build in the directory that all environments with these `pins` share, then make `prefix` a symlink to it.

    Snakemake deletes an incomplete prefix, even while another process is building it, so the link is created last.
    """
    shared_directory, link = get_shared_prefix(pins, prefix.parent), prefix.with_suffix(f".{os.getpid()}.link")
    build_environment(pins, shared_directory)
    prefix.with_suffix(".env_setup_done").touch()  # Snakemake's marker of a complete environment
    link.symlink_to(shared_directory.name)
    link.replace(prefix)


def _create_unlocked(text: str, name: str, prefix: Path) -> None:
    """Build from `text`, which is not a lock file: a conda environment file, or an `@EXPLICIT` list of package URLs."""
    with open_build_cache(name, prefix) as cache_directory:
        if text.startswith("@EXPLICIT"):
            conda.install_packages(conda.read_package_records(text.split()[1:]), prefix, cache_directory / "conda")
            return
        definition = yaml.safe_load(text)
        specs = [entry for entry in definition["dependencies"] if isinstance(entry, str)]
        pypi_requirements = [
            line for entry in definition["dependencies"] if isinstance(entry, dict) for line in entry["pip"]
        ]
        channels = [name for name in definition.get("channels", ["conda-forge"]) if name != "nodefaults"]
        conda.install_packages(
            conda.solve_specs([*specs, *(["uv"] if pypi_requirements else [])], channels),
            prefix,
            cache_directory / "conda",
        )
        if pypi_requirements:
            pypi.run_uv_pip(
                prefix, ["install", "--requirement", "-"], cache_directory / "uv", "\n".join(pypi_requirements)
            )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--file", type=Path, required=True)
    parser.add_argument("--prefix", type=Path, required=True)
    parser.add_argument(
        "--shared", action="store_true", help="build in a sibling directory and make --prefix a symlink to it"
    )
    arguments, _ = parser.parse_known_args()  # `bin/conda` forwards all of Snakemake's conda options
    try:
        create_environment(arguments.file, arguments.prefix.absolute(), arguments.shared)
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
