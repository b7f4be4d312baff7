"""Decode, join and store the parsed pages of a document that is being converted.

An image that is too tall for the model is split into horizontal strips, which are parsed separately and then joined
into one page. A record is the stored result of one document, with the responses for its pages.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from parseproof.convert.checks import FLAGS_BY_SEVERITY
from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.document.page import HEADER_FOOTER_KINDS, Element, Kind
from parseproof.errors import UserError
from parseproof.formats.documents import DocumentRecord, ListedFile, ParsedPage
from parseproof.parsers import load_parser
from parseproof.postprocess.conventions import Conventions
from parseproof.predictions.pages import PageResponses, predict_page
from parseproof.storage import read_rows, write_rows


class OutputOptions(Struct, kw_only=True):
    """The settings that determine a document's output files, given its responses."""

    model: str
    mode: str  # the parser's mode, such as `single` (one request per page) or `double` (also one per crop)
    protocol: str  # the parser that decodes the responses
    conventions: Conventions
    plain_text: bool = False  # the model writes plain text, so Markdown syntax in it is escaped
    page_marks: bool = False  # write `<!-- page N -->` where a page starts
    keep_furniture: bool = False  # `--keep-furniture`: keep page numbers and running headers and footers
    pipe_tables: bool = False  # write pipe tables instead of HTML where possible


class PageContent(NamedTuple):
    """A parsed page with its decoded elements, which are not stored in records."""

    page: ParsedPage
    # One sequence for each strip in `page.responses`. The boxes are relative to the image that was sent.
    elements: list[Sequence[Element]]


def decode_stored_page(page: ParsedPage, options: OutputOptions) -> PageContent:
    """Decode the elements of a page that another job parsed: its stored record contains only the responses."""
    parser = load_parser(options.protocol)
    strip_responses = (PageResponses(page.prediction.key, strip.reply, strip.crops) for strip in page.responses)
    return PageContent(page, [predict_page(strip, parser, options.conventions).elements for strip in strip_responses])


def join_strips(contents: Sequence[PageContent]) -> PageContent:
    """Join the strips of a tall image, ordered from top to bottom, into one page.

    If a strip could not be rendered (it has no `frame`), that strip is returned, so the whole page fails.
    """
    strips = [content.page for content in contents]
    frames = [strip.frame for strip in strips if strip.frame]
    if len(strips) == 1 or len(frames) < len(strips):
        return next((content for content in contents if not content.page.frame), contents[0])
    page_height, strip_top = sum(frame.height for frame in frames), 0.0
    blocks, responses = [], []
    for strip, frame in zip(strips, frames, strict=True):
        strip_box = Box(0, strip_top / page_height, 1, (strip_top + frame.height) / page_height)
        blocks += [_move_block_to_page(block, strip_box) for block in strip.prediction.blocks]
        responses += [replace(response, strip=strip_box) for response in strip.responses]
        strip_top += frame.height

    predictions = [strip.prediction for strip in strips]
    worst_prediction = max(  # supplies the page's status: a failed strip, then one with errors, then a non-empty one
        predictions,
        key=lambda prediction: (prediction.status == "failed", bool(prediction.errors), prediction.status != "empty"),
    )
    flags = {flag for strip in strips for flag in strip.check.flags}  # the results of the quality checks
    # A page is blank only if all of its strips are. "blank" is both a flag and an entry of `repairs`.
    ignored_flags = set() if all("blank" in strip.check.flags for strip in strips) else {"blank"}
    page = ParsedPage(
        number=strips[0].number,
        frame=replace(frames[0], height=page_height),
        prediction=replace(
            worst_prediction,
            raw_out="\n\n".join(prediction.raw_out for prediction in predictions),
            markdown="\n\n".join(filter(None, (prediction.markdown.strip("\n") for prediction in predictions))),
            blocks=blocks,
            errors=list(dict.fromkeys(error for prediction in predictions for error in prediction.errors)),
            truncated=any(prediction.truncated for prediction in predictions),
            repairs=sorted({repair for prediction in predictions for repair in prediction.repairs} - ignored_flags),
        ),
        check=replace(strips[0].check, flags=[flag for flag in FLAGS_BY_SEVERITY if flag in flags - ignored_flags]),
        responses=responses,
    )
    return PageContent(page, [elements for content in contents for elements in content.elements])


def _move_block_to_page(block: Block, strip_box: Box) -> Block:
    """Map the box of `block` from the strip's coordinates to the page's. A strip's header or footer becomes text."""
    box = block.box and block.box.map_to_parent(strip_box)
    return Block(Kind.TEXT.value if block.label in HEADER_FOOTER_KINDS else block.label, box, block.text)


class RecordStore:
    """Store one `DocumentRecord` for each converted document, in `directory`.

    Records are used to skip unchanged documents, to join a document that was split across shards, and to build the
    report. Each is a separate file, so jobs need no lock and a killed job loses no finished document.
    """

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def read(self, file: ListedFile) -> DocumentRecord | None:
        with suppress(UserError):  # the record is missing or corrupt, so the document is converted again
            return next(read_rows(self.get_path(file), DocumentRecord), None)
        return None

    def write(self, record: DocumentRecord) -> None:
        """Store `record` without the invisible OCR text of scanned pages, which may contain redacted words."""
        pages = list(map(_redact_ocr_layer, record.pages))
        write_rows(self.get_path(record.result.document.file), [replace(record, pages=pages)])

    def get_path(self, file: ListedFile) -> Path:
        """Return the path of the record of `file`. A document that is split across shards has one for each part."""
        part_suffix = f".{file.part + 1}-of-{file.parts}" if file.parts > 1 else ""
        return self._directory / file.id[:2] / f"{file.id}{part_suffix}.jsonl.gz"


def _redact_ocr_layer(page: ParsedPage) -> ParsedPage:
    lines = [line._replace(text="") if line.is_ocr_layer else line for line in page.text_lines]
    return replace(page, text_lines=lines)
