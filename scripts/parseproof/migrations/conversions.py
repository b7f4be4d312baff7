"""Handles the `convert` working directories of releases 0.1 and 0.2, which stored every page's image."""

import shutil
from pathlib import Path

from parseproof.formats.documents import Conversion
from parseproof.storage import read_json

_OBSOLETE_PATTERNS = ("listings", "resources/pages/documents", "resources/catalogs", "results/documents/*/*")


def is_legacy_conversion_model(model: str, working_directory: Path, conversion_file: str) -> bool:
    """Return whether release 0.1 or 0.2 ran `model` in `working_directory`, and no other model was run since.

    `conversion_file` is the relative path of the latest conversion's record.
    """
    # Only those releases kept a journal (a cache of responses) in each model's directory.
    if not (working_directory / "results" / "documents" / model / "journal").is_dir():
        return False
    path = working_directory / conversion_file
    return not path.exists() or read_json(path, Conversion).model == model


def remove_legacy_files(working_directory: Path) -> None:
    """Remove the files of releases 0.1 and 0.2, except the journals, which cache the model's responses.

    No step reads the removed files, and they would be reported as out of date.
    """
    paths = [path for pattern in _OBSOLETE_PATTERNS for path in working_directory.glob(pattern)]
    for path in (path for path in paths if path.name != "journal"):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
