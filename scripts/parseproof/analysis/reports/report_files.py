"""Manages the files of a report directory, including the viewer's page data and images."""

import re
from contextlib import AbstractContextManager
from pathlib import Path

from parseproof.errors import UserError
from parseproof.migrations.scores import is_legacy_report
from parseproof.storage import link_or_copy
from parseproof.storage.ownership import track_outputs

REPORT_FILES_DIRECTORY = "report_files"  # next to report.html; contains the data and images of its page viewer
PAGES_PER_FILE = 25  # in each of the viewer's data files

_REPORT_FILES = ("report.html", "leaderboard.csv", "leaderboard.md", "slices.csv", "slices.md")
_RESULT_FILES = ("comparison.json", "ranking.json", "disagreement.json")  # the data of each kind of report
_VIEWER_FILE = re.compile(r"pages-\d+\.js|image-[0-9a-f]{20}-\d+\.jpg")  # a data file or a thumbnail
_PAIR_REPORT = re.compile(r"pair-\d+-\d+-\d+\.html")  # numbers: the leaderboard, then its two compared runs


def resolve_report_path(output: Path, result_file: str) -> Path:
    """Return the path of the HTML report in `output`.

    `result_file` names this report's data, such as "ranking.json". Raise `UserError` if `output` has a report
    without that file, which is therefore of another kind.
    """
    if not (output / result_file).exists():
        for name in _REPORT_FILES:
            if (output / name).exists():
                raise UserError(
                    f"{output / name} is another kind of report and would be overwritten. Choose another --output."
                )
    return output / "report.html"


def track_report(output: Path) -> AbstractContextManager[None]:
    """Return a context in which a report may be written to `output`. It raises if a user's file would be replaced."""
    # Releases up to 0.3 did not record which files they wrote.
    is_legacy = is_legacy_report([output / name for name in _RESULT_FILES], output / REPORT_FILES_DIRECTORY)
    return track_outputs(output, _list_report_files, is_legacy)


def _list_report_files(output: Path) -> list[Path]:
    paths = [output / name for name in (*_REPORT_FILES, *_RESULT_FILES)] + list_pair_reports(
        output / REPORT_FILES_DIRECTORY
    )
    paths += [
        path for directory in (output / REPORT_FILES_DIRECTORY).glob("*/") for path in list_viewer_files(directory)
    ]
    return [path for path in paths if path.exists()]


def list_pair_reports(directory: Path) -> list[Path]:
    """Return the pairwise comparisons that a ranking has written to `directory`."""
    return [path for path in directory.glob("pair-*") if _PAIR_REPORT.fullmatch(path.name)]


def remove_viewer_files(directory: Path) -> None:
    """Remove the generated viewer files from `directory`, leaving other files."""
    for path in list_viewer_files(directory):
        path.unlink()


def copy_viewer_files(source: Path, target: Path) -> None:
    remove_viewer_files(target)
    for path in list_viewer_files(source):
        link_or_copy(path, target / path.name)


def list_viewer_files(directory: Path, pattern: str = "*") -> list[Path]:
    """Return the viewer's data files and thumbnails in `directory` that match the glob `pattern`."""
    return [path for path in directory.glob(pattern) if _VIEWER_FILE.fullmatch(path.name)]
