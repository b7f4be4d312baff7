"""Usage: python -m parseproof.runs.links RUN LINK

Creates LINK, such as results/triple/score, as a relative symbolic link to the same path under results/RUN, where RUN is
`<dataset>/<model>` and `triple` is a mode. Earlier links into another run are removed, so that all links refer to RUN.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path


def create_link(link: Path, run: str) -> None:
    for existing_link in _list_result_links(_get_results_directory(link)):
        with suppress(OSError):  # another job has just removed it
            if existing_link.readlink() != get_link_target(existing_link, run):
                existing_link.unlink()
    link.symlink_to(get_link_target(link, run))


def get_link_target(link: Path, run: str) -> Path:
    """Return the relative path that `link` must contain to point into `run`."""
    results_directory = _get_results_directory(link)
    return Path(os.path.relpath(results_directory / run / link.relative_to(results_directory), link.parent))


def is_result_link(path: Path) -> bool:
    """Return whether `path` is a link from `create_link`, and not from the user or another Snakemake workflow."""
    with suppress(OSError):  # not a link
        run_parts = [part for part in path.readlink().parts if part != os.pardir][:2]
        return len(run_parts) == 2 and path.readlink() == get_link_target(path, "/".join(run_parts))
    return False


def remove_dangling_links(results_directory: Path) -> None:
    """Remove the links whose target was deleted or whose job failed. Snakemake fails on a dangling link."""
    for link in _list_result_links(results_directory):
        if not link.exists():
            link.unlink(missing_ok=True)


def _get_results_directory(link: Path) -> Path:
    """Return the `results` directory, which contains `link` either directly or in a subdirectory."""
    return link.parent if link.parent.name == "results" else link.parents[1]


def _list_result_links(results_directory: Path) -> list[Path]:
    paths = (path for pattern in ("*.json*", "*/*.json*", "*/score") for path in results_directory.glob(pattern))
    return list(filter(is_result_link, paths))


if __name__ == "__main__":
    create_link(Path(sys.argv[2]), sys.argv[1])
