"""Add each document's Markdown to a run's predictions, for benchmarks whose ground truth covers whole documents."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from parseproof.document.page import Element
from parseproof.formats.documents import Bookmark
from parseproof.formats.pages import PageFile, PageImage
from parseproof.formats.predictions import Prediction
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.document import write_document
from parseproof.postprocess.page import DecodedPage
from parseproof.predictions.pages import build_document_page
from parseproof.storage import read_rows


def add_document_markdown(
    decoded_pages: Iterable[DecodedPage], manifest: Path, conventions: Conventions, plain_text: bool
) -> Iterator[Prediction]:
    """Yield the predictions of `decoded_pages`. Each document's Markdown is stored in its first page's `whole`.

    `manifest` lists the pages and their files. With `plain_text`, the parser's text is literal instead of Markdown.
    `decoded_pages` must be sorted by page key. A document's predictions are buffered until its last page arrives.
    """
    documents = _group_pages_by_document(manifest)
    last_key_by_first_key = {first_key: max(pages) for first_key, pages in documents.items()}
    pending_predictions: deque[Prediction] = deque()
    elements_by_key: dict[str, Sequence[Element]] = {}

    def add_markdown(prediction: Prediction) -> Prediction:
        if files := documents.get(prediction.key):
            pages = [
                # The page is one image, not split into horizontal strips, so that image's box is None.
                build_document_page(file.page, [(elements_by_key.pop(key, ()), None)], plain_text)
                for key, file in files.items()
            ]
            bookmarks = [Bookmark(*entry) for entry in files[prediction.key].bookmarks]
            prediction.whole = write_document(pages, conventions, bookmarks)
        return prediction

    for prediction, elements in decoded_pages:
        pending_predictions.append(prediction)
        elements_by_key[prediction.key] = elements
        while pending_predictions and last_key_by_first_key.get(pending_predictions[0].key, "") <= prediction.key:
            yield add_markdown(pending_predictions.popleft())
    yield from map(add_markdown, pending_predictions)


def _group_pages_by_document(manifest: Path) -> dict[str, dict[str, PageFile]]:
    """Map the key of each document's first page to all of its pages, by key and in page order."""
    pages_by_path: dict[str, dict[str, PageFile]] = defaultdict(dict)
    for page in sorted(read_rows(manifest, PageImage), key=lambda page: page.file.page if page.file else 0):
        if page.file:
            pages_by_path[page.file.path][page.key] = page.file
    return {next(iter(pages)): pages for pages in pages_by_path.values()}
