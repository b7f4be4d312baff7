"""The records of `parseproof convert`, from the listing of input files to the converted documents.

A shard is one job's share of the input files. A repair is an automatic correction, such as "rotation" or a retry of a
repetitive response ("loops"). A field's `name` is its key in the stored JSON.
"""

from typing import Literal, NamedTuple

from msgspec import Struct, field

from parseproof.document.box import Box
from parseproof.formats.predictions import Prediction
from parseproof.formats.record import Record
from parseproof.formats.replies import CropReply, Reply


class PageCheck(Record, kw_only=True):
    """A row of `checks.jsonl`: checks that need no ground truth, and do not measure accuracy. Worst pages first."""

    key: str  # the page's identifier
    source: str  # the input file's name
    page: int
    # Any of "failed", "apology" (the model refused), "truncated", "loop" (it repeated itself), "damaged" (a malformed
    # response), "empty" (no text for a non-blank page), "low_agreement", "missing_text", "rotated" and "blank".
    flags: list[str] = []
    text_agreement: float | None = None  # with the PDF's text layer, from 0 to 1; combines the next three fields
    text_recall: float | None = None  # the fraction of the text layer's words that are in the output
    text_precision: float | None = None  # the fraction of the output's words that are in the text layer
    text_order: float | None = None  # the fraction of adjacent word pairs that stay adjacent
    missing_words: str = ""  # the first few text layer words that the output lacks


class ListedFile(Record, kw_only=True):
    """A row of a shard's listing: an input file, before it is opened."""

    id: str
    name: str  # relative to the input directory, with control characters and non-UTF-8 bytes written as %XX
    source: str  # its name in reports: `name`, or the full path if two files share that name
    path: bytes  # encoded for the file system, since it may not be valid UTF-8
    # the file's size and timestamps, so that the listing changes when the file does
    stat_signature: list[int] = field(default=[], name="stamp")
    skipped: str | None = None  # the reason for skipping it, if it is not a document
    failed: str | None = None  # the error, if it cannot be read
    part: int = 0  # this job's index among the `parts` jobs that share a long file's pages
    parts: int = 1

    def get_page_key(self, page: int) -> str:
        return f"{self.id}_{page:06d}"


class PageFrame(Struct, kw_only=True):
    """The dimensions of a source page as a viewer displays it. The origin is the top left corner."""

    width: float
    height: float
    unit: Literal["pt", "px"]
    scale: float = 1.0  # below 1 if the page was shrunk to the pixel limit for the model


class UnrenderedContent(Struct, frozen=True):
    """Content of a file that its rendered pages do not show."""

    cause: str
    # True if it is content that should be converted, so that omitting it is a failure
    is_data_loss: bool = field(default=False, name="lost")


class Bookmark(Struct):
    level: int  # from 1
    title: str
    page: int


class ExaminedFile(Struct, kw_only=True):
    """A listed file with its metadata. A skipped or failed file has no pages."""

    file: ListedFile
    sha256: str = ""
    page_count: int = 0
    unrendered: list[UnrenderedContent] = field(default=[], name="unseen")
    bookmarks: list[Bookmark] = []
    # for each very tall page: its number, and the pixel rows at which it is split into strips
    strip_boundaries: list[tuple[int, list[int]]] = field(default=[], name="cuts")


class StripResponses(Struct, kw_only=True):
    """The responses for a page, or for one of the horizontal strips into which a very tall page is split."""

    reply: Reply  # for the whole page or strip
    crops: list[CropReply] = []
    strip: Box | None = None  # the strip's location on the page


class TextLine(NamedTuple):
    """A line of a PDF's text layer: either visible itself, or invisible OCR text over a scanned line."""

    box: Box
    text: str
    is_in_picture: bool = False  # inside a picture that is saved as an image file
    is_ocr_layer: bool = False  # invisible OCR text over a scan, which must not appear in any output


class TextRegion(NamedTuple):
    """A region of ink that has the shape of a word or phrase."""

    box: Box
    length: float  # its extent in the writing direction, in line heights


class ParsedPage(Struct, kw_only=True):
    number: int
    frame: PageFrame | None  # null if the page could not be rendered, and then the prediction's errors say why
    prediction: Prediction
    check: PageCheck
    unrendered: list[UnrenderedContent] = field(default=[], name="unseen")
    responses: list[StripResponses] = field(default=[], name="readings")
    text_lines: list[TextLine] = []  # with boxes on the image that was sent


class ConvertedPage(Struct, kw_only=True):
    page: int
    frame: PageFrame | None  # null if the page could not be rendered
    incomplete: str | None = None  # why the page was not fully converted
    flags: list[str] = []  # `PageCheck` describes this and `text_agreement`
    repairs: list[str] = []
    text_agreement: float | None = None


class ConvertedBlock(Struct, kw_only=True):
    page: int
    label: str = field(name="class")
    box: tuple[float, float, float, float] | None  # left, top, right and bottom, in the unit of the page's `frame`
    text: str


class ConvertedDocument(Record, kw_only=True):
    """The JSON file next to a document's Markdown."""

    source: str
    sha256: str  # of the source
    model: str
    mode: str
    complete: bool  # False if any content may be missing, including pages that `--pages` did not select
    page_count: int | None = None  # of the source; `--pages` may have selected fewer
    pages: list[ConvertedPage]
    blocks: list[ConvertedBlock]


class ConversionIssue(Record, kw_only=True):
    """A row of the output directory's `failures.jsonl` or `skipped.jsonl`."""

    source: str
    page: int | None = None  # null for a whole file
    cause: str


class DocumentResult(Record, kw_only=True):
    """A row of a conversion job's output: the result for one file."""

    document: ExaminedFile
    name: str | None = None  # the stem of its Markdown and JSON files in the output directory
    outputs: dict[str, str] = {}  # the digest of each file written, by path in the output directory
    checks: list[PageCheck] = []
    repairs: dict[str, int] = {}  # page counts by automatic correction of parsing, such as "rotation"
    failures: list[ConversionIssue] = []
    skipped: list[ConversionIssue] = []
    unfinished: bool = False  # a request or a write failed, so the next command retries it


class DocumentRecord(Record, kw_only=True):
    """The cached result and pages of a parsed document."""

    # the digest of the model's identity, the settings and the code
    config_hash: str = field(name="recipe")
    result: DocumentResult = field(name="outcome")
    pages: list[ParsedPage]


class WrittenFile(Record, kw_only=True):
    """A row of the output directory's manifest: a file that parseproof wrote, and its source."""

    path: str
    sha256: str
    source: bytes  # the input file's path
    source_sha256: str


class Conversion(Record, kw_only=True):
    """`conversion.json`: the data of the final summary. Its lists contain only the first few items."""

    model: str
    mode: str
    counts: dict[str, int]  # totals by name, such as "documents"
    flags: dict[str, int]  # page counts, by flag
    repairs: dict[str, int]  # page counts by automatic correction of parsing, such as "rotation"
    median_agreement: float | None  # of the pages' `text_agreement`
    flagged_pages: list[PageCheck] = field(name="suspects")
    failures: list[ConversionIssue]
    skipped: list[ConversionIssue]
    renamed: dict[str, str]  # by source, the Markdown files that could not take their default name
    files: dict[str, str]  # the names of `report.html` and of the full lists in the output directory, by kind
