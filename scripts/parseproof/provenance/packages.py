"""List the current interpreter's packages. Standard library only, for Python 3.8 or later.

Run as a script, it prints the package versions and the Python version as JSON.
"""

from __future__ import annotations

import json
import platform
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import distributions


def normalize_package_name(package: str) -> str:
    """Return the canonical form of the name `package`, as PEP 503 defines it."""
    return re.sub(r"[-_.]+", "-", package).lower()


def list_packages(normalize: Callable[[str], str] = normalize_package_name) -> dict[str, str]:
    """Return package versions by name. Of two copies of a package, the first on `sys.path` is reported."""
    versions = []
    for distribution in distributions():
        with suppress(FileNotFoundError):  # Python 3.15 raises it for a leftover directory without metadata
            metadata = distribution.metadata
            versions.append((metadata.get("Name"), metadata.get("Version")))
    return dict(sorted({normalize(name): version for name, version in reversed(versions) if name and version}.items()))


@lru_cache(maxsize=1)
def get_installed_packages() -> dict[str, str]:
    """Return package versions by lowercase name, for a receipt (the record that a workflow step writes).

    Unlike in `list_packages()`, the `_` and `.` in a name are not replaced with `-`.
    """
    return list_packages(str.lower)


if __name__ == "__main__":
    print(json.dumps({**list_packages(), "python": platform.python_version()}))
