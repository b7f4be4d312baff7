"""Reads the score directories and the `compare --output` directories that parseproof 0.4 or older wrote."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from parseproof.formats.scores import PageScore

# The notes that `analysis/warnings.py` has reworded since 0.4: a pattern of the old text, and the current text.
_REWORDED_NOTES = {
    r"A smoke run on pages chosen by (.*): it is no benchmark result\.": (
        r"This is a smoke run on pages selected by \1, so its score is not a benchmark result."
    ),
    r"The published score is from (.*)\. It is only an expectation\.": (
        r"The published score is from \1. It is shown for reference, and was not measured in this run."
    ),
    r"Intervals are rough where fewer than 10 documents count: (.*)\.": (
        r"Intervals are approximate for categories with fewer than 10 documents: \1."
    ),
}


def upgrade_note(note: str) -> str:
    """Return a summary's `note` in the current wording. Comparisons merge and replace notes by their exact text."""
    for pattern, replacement in _REWORDED_NOTES.items():
        if match := re.fullmatch(pattern, note):
            return match.expand(replacement)
    return note


def has_annotation_digests(pages: Iterable[PageScore]) -> bool:
    """Return whether each of `pages` has a digest of its annotations. Some scores from before 0.3 have none."""
    return all(page.annotations_sha256 for page in pages)


def is_legacy_report(result_paths: Sequence[Path], viewer_directory: Path) -> bool:
    """Return whether these paths are the output of `compare` 0.3 or older, which wrote no list of its files.

    `viewer_directory` must exist, and so must one of the JSON files `result_paths`. Each of those that exists must
    have parseproof's `format_version` field.
    """
    existing_paths = [path for path in result_paths if path.is_file()]
    return (
        bool(existing_paths)
        and viewer_directory.is_dir()
        and all(b'"format_version"' in path.read_bytes() for path in existing_paths)
    )
