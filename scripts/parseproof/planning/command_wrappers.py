"""Put two wrapper scripts on Snakemake's PATH.

The `conda` wrapper lets concurrent commands build environments safely. The `squeue` wrapper reports a preempted Slurm
job as failed, so that Snakemake resubmits it.
"""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from parseproof.provenance.code import PACKAGE_DIRECTORY


def build_conda_variables() -> dict[str, str]:
    """Return the environment variables that select the `conda` wrapper."""
    wrapper_directory = PACKAGE_DIRECTORY / "environments"
    return {
        "PATH": _prepend_to_path(wrapper_directory / "bin"),
        "PARSEPROOF_CONDA": str(wrapper_directory),  # read by the wrapper's shell code
        "PARSEPROOF_PYTHON": sys.executable,  # the interpreter that the wrapper runs
    }


def install_command_wrappers(is_imported: bool) -> None:
    """Put the wrappers first on PATH.

    If another workflow imports this one (`is_imported`), an installed `conda` or `squeue` is not replaced. Nor is
    `conda` replaced if Snakemake's environment lacks the libraries that the wrapper needs.
    """
    if all(map(find_spec, ("rattler", "filelock", "msgspec"))) and not (is_imported and shutil.which("conda")):
        os.environ.update(build_conda_variables())
    if shutil.which("squeue") and not is_imported:
        os.environ["PATH"] = _prepend_to_path(PACKAGE_DIRECTORY / "planning" / "slurm")  # contains the `squeue` wrapper


def _prepend_to_path(directory: Path) -> str:
    return os.pathsep.join([str(directory), *(entry for entry in os.get_exec_path() if entry != str(directory))])
