"""Read user-supplied predictions: one Markdown file per document, named like its ground truth."""

from pathlib import Path
from unicodedata import normalize

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage
from parseproof.formats.predictions import Prediction
from parseproof.storage import read_text
from parseproof.suites.discovery import find_files_by_suffix, list_visible_files
from parseproof.suites.truth.dataset import list_markdown_stems


def saved_name(page: CatalogPage) -> str:
    """Return the relative path of the file that has the prediction for the document of `page`."""
    return f"{page.source}.md"


def read_saved(path: Path, pages: list[CatalogPage]) -> tuple[list[Prediction], list[str]]:
    """Return the predictions in the directory `path`, and the names of the Markdown files that match no document.

    Other files are skipped, so that `path` can be the output directory of `convert`. A document's text becomes the
    prediction for its first page, and its other pages get empty predictions.
    """
    if not path.is_dir():
        raise UserError(f"{path} is not a directory. Pass a directory with files such as {saved_name(pages[0])}.")
    files_by_stem = {
        normalize("NFC", stem): file for stem, file in find_files_by_suffix(path, ".md", nested=True).items()
    }
    sources_by_file: dict[Path, str] = {}
    for source in (page.source for page in pages if not page.part_of):  # only a document's later pages have `part_of`
        # The prediction for report.pdf is report.pdf.md or report.md.
        for file in (matches := [files_by_stem[stem] for stem in list_markdown_stems(source) if stem in files_by_stem]):
            if sources_by_file.setdefault(file, source) != source:
                raise UserError(
                    f"{file} may be the prediction for {sources_by_file[file]} or {source}. Rename it to {source}.md."
                )
        if len(matches) > 1:
            raise UserError(f"{matches[0]} and {matches[1]} are both predictions for {source}. Keep one of them.")
    texts_by_source = {source: read_text(file) for file, source in sources_by_file.items()}
    predictions = [
        Prediction(key=page.key, markdown="" if page.part_of else texts_by_source[page.source])
        for page in pages
        if page.source in texts_by_source
    ]
    # If there is no Markdown at all, report the other files, which may be misnamed predictions.
    candidates = files_by_stem.values() or list_visible_files(path, nested=True)
    return predictions, [file.relative_to(path).as_posix() for file in candidates if file not in sources_by_file]
