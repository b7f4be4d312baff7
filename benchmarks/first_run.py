"""Time `make run` in a new clone with empty caches, against release 0.2.0. Both times include all downloads."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Duration, Measurement, format_step_profile, time_command
from parseproof.formats.summary import Summary
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.storage import read_json

BASELINE_COMMIT = "9ded3ae"  # release 0.2.0
USER_CONFIG_FILES = (".config", ".condarc", ".pip", ".netrc")  # these configure the user's package mirrors


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    baseline_seconds, seconds = (
        _time_make_run(scratch_directory / commit, commit) for commit in (BASELINE_COMMIT, "HEAD")
    )
    profile = format_step_profile(scratch_directory / "HEAD" / "clone", seconds).replace(
        "start-up", "installs, start-up"
    )
    yield Measurement("`make run` from empty caches", seconds, 2, "release 0.2.0", baseline_seconds, profile=profile)


def _time_make_run(home: Path, commit: str) -> Duration:
    """Run `make run` in a clone of `commit` under `home`, and return its duration."""
    clone = home / "clone"
    time_command(["git", "clone", "--quiet", WORKFLOW_DIRECTORY, clone])
    time_command(["git", "checkout", "--quiet", commit], cwd=clone)
    for name in USER_CONFIG_FILES:
        if (Path.home() / name).exists():
            (home / name).symlink_to(Path.home() / name)
    variables = {name: value for name, value in os.environ.items() if "CACHE" not in name and name != "PYTHONPATH"}
    seconds, _ = time_command(
        ["make", "run", "ARGS=", f"PYTHON={sys.executable}"], cwd=clone, env=variables | {"HOME": str(home)}
    )
    assert read_json(clone / "results/triple/score/summary.json", Summary).pages.scored == 15
    return seconds
