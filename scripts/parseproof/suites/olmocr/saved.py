"""Read and write predictions as olmOCR-Bench's files: `<pdf's path without .pdf>_pg<page>_repeat<n>.md`.

The repeats of a page are independent predictions for it. A benchmark test must pass on most of them.
"""

import posixpath
import re
from collections import defaultdict
from pathlib import Path

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage
from parseproof.formats.predictions import Prediction
from parseproof.storage import read_text
from parseproof.suites.discovery import list_visible_files

_FILE_NAME = re.compile(r"(?P<page>.*)_repeat(?P<repeat>\d+)\.(?i:md)")


def format_page_name(pdf: str, page: int) -> str:
    """Return the file name prefix of the predictions for `page` of `pdf`."""
    return f"{posixpath.splitext(pdf)[0]}_pg{page}"


def saved_name(page: CatalogPage) -> str:
    """Return the relative path of the file that has the first repeat for `page`."""
    return f"{format_page_name(page.source, page.page)}_repeat1.md"


def format_saved(page: CatalogPage, prediction: Prediction) -> dict[str, str]:
    """Return the text of each repeat by relative path.

    A failed page gets no file, because an empty one would pass the tests for absent text.
    """
    repeats = [] if prediction.status == "failed" else [prediction.markdown, *prediction.repeats]
    prefix = format_page_name(page.source, page.page)
    return {f"{prefix}_repeat{number}.md": markdown for number, markdown in enumerate(repeats, 1)}


def read_saved(path: Path, pages: list[CatalogPage]) -> tuple[list[Prediction], list[str]]:
    """Return the predictions in the directory `path`, and the names of the files that match no page."""
    if not path.is_dir():
        raise UserError(f"{path} is not a directory. Specify the directory of <pdf>_pg<page>_repeat<n>.md files.")
    keys_by_page_name = {format_page_name(page.source, page.page): page.key for page in pages}
    repeat_files: dict[str, dict[int, Path]] = defaultdict(dict)
    unmatched_names = []
    for file in list_visible_files(path, nested=True):
        name = file.relative_to(path).as_posix()
        if (match := _FILE_NAME.fullmatch(name)) and match["page"] in keys_by_page_name:
            if (
                existing_file := repeat_files[keys_by_page_name[match["page"]]].setdefault(int(match["repeat"]), file)
            ) != file:
                raise UserError(f"{existing_file} and {file} are the same repeat of one page. Keep one of them.")
        else:
            unmatched_names.append(name)

    predictions = []
    for key, files in sorted(repeat_files.items()):
        first_repeat, *other_repeats = (read_text(file) for _, file in sorted(files.items()))
        predictions.append(Prediction(key=key, markdown=first_repeat, repeats=other_repeats))
    return predictions, unmatched_names
