"""Read and write lock files: conda environment files whose comments contain the hashes and the PyPI packages."""

import re
from typing import NamedTuple

_NAME_LINE = re.compile(r"^name: ([\w.-]+)$", re.MULTILINE)
# "  - NAME=VERSION=BUILD  # SUBDIR SUFFIX SHA256", with one group for each field of `CondaPin`.
_CONDA_LINE = re.compile(
    r"^  - (\S+)=(\S+)=(\S+)  # (linux-64|noarch) (\.conda|\.tar\.bz2) ([0-9a-f]{64})$", re.MULTILINE
)
_PYPI_LINE = re.compile(r"^# pypi: (.+)$", re.MULTILINE)


class CondaPin(NamedTuple):
    """One exact conda package file."""

    name: str
    version: str
    build: str
    subdir: str  # the channel's platform directory
    suffix: str  # of the package file
    sha256: str

    @property
    def spec(self) -> str:
        return f"{self.name}={self.version}={self.build}"

    @property
    def path(self) -> str:
        """The package file's path relative to the channel URL."""
        return f"{self.subdir}/{self.name}-{self.version}-{self.build}{self.suffix}"


class Pins(NamedTuple):
    """The exact packages of the environment `name`."""

    name: str
    conda: list[CondaPin]
    pypi: list[str]  # lines of a requirements file: NAME==VERSION --hash=sha256:...

    @property
    def pypi_versions(self) -> dict[str, str]:
        """The version of each PyPI package, by name."""
        return dict(line.split()[0].split("==") for line in self.pypi)

    def format_lock_file(self) -> str:
        lines = [
            f"# Made from requirements/{self.name}.in by `make lock ARGS={self.name}`.",
            f"name: {self.name}",
            "channels: [conda-forge]",
            "dependencies:",
            *(f"  - {pin.spec}  # {pin.subdir} {pin.suffix} {pin.sha256}" for pin in self.conda),
            *(f"# pypi: {line}" for line in self.pypi),
        ]
        return "\n".join(lines) + "\n"


def parse_pins(text: str) -> Pins:
    """Parse the lock file `text`. An ordinary conda environment file yields no pins."""
    name = _NAME_LINE.search(text)
    return Pins(
        name[1] if name else "", [CondaPin(*fields) for fields in _CONDA_LINE.findall(text)], _PYPI_LINE.findall(text)
    )
