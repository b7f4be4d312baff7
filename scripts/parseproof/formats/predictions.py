"""A parser's final output for a page."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, UnsetType

from parseproof.document.block import Block, Status
from parseproof.formats.record import Record

PAGE_BREAK = "\n\n\f\n\n"  # separates the texts of pages that are joined into a document
PixelCount = Annotated[int, Meta(ge=1)]


class Prediction(Record, kw_only=True):
    """A row of `predictions.jsonl.gz`. A saved prediction is one that the user supplied, from another tool's output."""

    key: str
    raw_out: str = ""  # the model's response text, with its responses for crops merged in
    markdown: str
    # Boxes are fractions of the page image's width and height.
    coordinate_frame: Literal["content_normalized"] = "content_normalized"
    blocks: list[Block] = []  # the layout: each element's label, box on the page image and text, with tables as HTML
    status: Status | Literal["failed"] = "ok"  # "failed": a request got no response, and `errors` says why
    errors: list[str] = []
    truncated: bool = False  # the page's response was truncated, and not recovered
    repairs: list[str] = []  # the corrections that were applied, such as "rotation" or "loops"
    repeats: list[str] = []  # saved predictions only: the Markdown of further runs on the same page
    # The remaining fields are written only when set.
    whole: str | UnsetType = UNSET  # the Markdown of the document that starts on this page, if it is scored as a whole
    native: dict[str, Any] | UnsetType = UNSET  # saved predictions only: the original, in the benchmark's format
    # The width and height that the boxes are fractions of. For a model's run, `inputs.jsonl` has them instead.
    image_size: tuple[PixelCount, PixelCount] | UnsetType = UNSET
    # Saved predictions only: the clockwise rotation of each block's box around its centre, in degrees, in pixel space.
    rotations: list[float] | UnsetType = UNSET


def merge_page_predictions(keys: Sequence[str], rows: Mapping[str, Prediction]) -> Prediction | None:
    """Merge the predictions in `rows` for one document's page `keys` under the first key. Return None if none exists.

    The result has the status "failed" if any page failed or has no prediction.
    """
    first = rows.get(keys[0])
    document_markdown = first.whole if first else UNSET
    if (len(keys) == 1 and document_markdown is UNSET) or not any(key in rows for key in keys):
        return first
    pages = [
        rows.get(key) or Prediction(key=key, markdown="", status="failed", errors=["no prediction"]) for key in keys
    ]
    return Prediction(
        key=keys[0],
        markdown=PAGE_BREAK.join(page.markdown for page in pages if page.markdown)
        if document_markdown is UNSET
        else document_markdown,
        raw_out=PAGE_BREAK.join(page.raw_out for page in pages if page.raw_out),
        blocks=pages[0].blocks,
        image_size=pages[0].image_size,
        rotations=pages[0].rotations,
        status="failed" if any(page.status == "failed" for page in pages) else "ok",
        errors=[f"page {number}: {error}" for number, page in enumerate(pages, 1) for error in page.errors],
        truncated=any(page.truncated for page in pages),
    )


class Unmatched(Record, kw_only=True):
    """`unmatched.json`: the user's prediction files or rows that match no page of the benchmark."""

    names: list[str]
    expected: str | None = None  # as an example, the file name for the first page that has no prediction
