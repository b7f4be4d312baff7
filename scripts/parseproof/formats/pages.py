"""The stored records for datasets, their pages, and the rendering of pages to images."""

from typing import Literal

from msgspec import Struct

from parseproof.formats.record import Record

SUFFIX_BY_MEDIA_TYPE = {"image/jpeg": ".jpg", "image/png": ".png"}


class Source(Record, kw_only=True):
    """The location and origin of a dataset, a model's weights or a scorer's checkout."""

    root: str
    origin: str  # a repository, "local path", or "generated" for parseproof's sample dataset
    revision: str | None = None
    sha256: dict[str, str] = {}  # by relative path
    # A digest of the files' content. When they change, so does this record, and the jobs that read it rerun.
    state: str | None = None


class CatalogPage(Record, kw_only=True):
    """A page of a benchmark, as its annotations list it. It is never given to a parser."""

    key: str
    source: str  # the dataset's own name for the file or row
    page: int = 1
    document: str  # shared by the pages of one document, which confidence intervals resample together
    categories: list[str] = []
    part_of: str | None = None  # the key of the page that this one is scored with, if the ground truth covers both
    attributes: dict[str, list[str]] = {}  # further annotations, such as the layout, by which scores are grouped


class Rendering(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings for rendering a page to an image. Size settings apply in field order, and lengths are in pixels."""

    engine: Literal["mupdf", "pdfium", "poppler"] = "mupdf"  # for PDFs; Poppler's `pdftoppm` must be on the PATH
    dpi: float = 150
    longest_side: int | None = None  # overrides `dpi`
    least_short_side: int = 0  # the minimum for the shorter side, reached by raising the resolution
    max_side: int | None = None  # the maximum for the longer side
    oversize_dpi: float | None = None  # for a page that exceeds `max_side`; by default it is scaled down to fit
    min_pixels: int = 0  # this and `max_pixels` limit the area: width times height
    max_pixels: int | None = None
    fine_scans: bool = False  # render a scan at its native resolution, within the limits, if `dpi` would lose detail
    whole_dpi: bool = False  # round the resolution down to an integer
    # If above 1, the page is rendered first and then resized to the pixel limits, with sides that are multiples of this
    # value, as the Qwen models' processor does.
    multiple: int = 1
    # How a page that was resized to a pixel limit is rounded to those multiples: "inwards" stays within the limit.
    rounding: Literal["inwards", "nearest"] = "inwards"
    resampling: Literal["lanczos", "bicubic"] = "lanczos"
    # How an image file is sized: "kept" keeps its size within the limits, "enlarged" also scales it up to
    # `longest_side`, and "drawn" renders it with MuPDF like a PDF page, using its embedded resolution.
    pictures: Literal["kept", "enlarged", "drawn"] = "kept"
    least_picture_side: int = 0  # the minimum for the shorter side of an image file
    # `raw` is lossless and the fastest, for a parser that sends only images derived from the page. No server accepts
    # it, so a whole page would be sent as a JPEG of quality 100.
    format: Literal["jpeg", "png", "raw"] = "jpeg"


class PrunedPdf(bytes):
    """A one-page PDF from which other pages' objects were removed."""

    unpruned_sha256: str  # used in cache keys, so that responses that version 0.3 cached before pruning are reused


class PageFile(Struct, frozen=True, kw_only=True):
    """The file that contains a page."""

    path: str
    page: int = 1
    sha256: str  # of the whole file
    bookmarks: tuple[tuple[int, str, int], ...] = ()  # the PDF outline as (level, title, page), for heading levels


class RenderedPage(Struct, kw_only=True):
    """A page image."""

    data: bytes
    media_type: str
    width: int
    height: int
    source_pages: int = 1  # the page count of its file
    scale: float = 1.0  # below 1 if the page was shrunk to the pixel limit
    text_rotation: int | None = None  # the clockwise rotation that makes the text layer upright, if unambiguous
    damage: str | None = None  # why a part of the page could not be rendered
    file: PageFile | None = None


class PageImage(Record, kw_only=True):
    """A row of `manifest.jsonl`: everything that inference knows about a page."""

    key: str
    archive: str  # a tar file, relative to the manifest; empty if only the page's `file` is listed
    offset: int  # of the image's bytes in `archive`
    length: int
    media_type: str
    width: int
    height: int
    sha256: str
    scale: float = 1.0  # below 1 if the page was shrunk to the pixel limit
    text_rotation: int | None = None  # the clockwise rotation that makes the text layer upright, if unambiguous
    file: PageFile | None = None  # if None, the image itself is the page's file


class Inspection(Record, kw_only=True):
    """The result of checking a page image for blankness and rotation, before it is sent to a model."""

    key: str
    blank: bool = False
    rotation: int = 0  # the clockwise rotation that makes the page upright


class InputPage(Record, kw_only=True):
    """A row of a run's `inputs.jsonl`: the size and digest of a page image that the parser was given."""

    key: str
    source: str
    page: int
    width: int
    height: int
    sha256: str


class Preparation(Record, kw_only=True):
    """`preparation.json`: how a benchmark's sources were rendered to page images."""

    pages: int  # the page count
    archives: dict[str, int]  # page counts, by archive path relative to the manifest
    further_pages: dict[str, int]  # the page count of each source that has pages which the benchmark does not use
    scaled: dict[str, float]  # scale factors, by key, of the pages that were scaled down to the pixel limit
