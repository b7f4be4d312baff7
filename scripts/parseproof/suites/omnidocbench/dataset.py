"""Read OmniDocBench's two formats: a TSV file with embedded images, or a JSON file and an `images` directory."""

import ast
import base64
import binascii
import codecs
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NamedTuple

import msgspec
from msgspec import UNSET, Struct, UnsetType

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage
from parseproof.storage import read_json
from parseproof.suites.discovery import find_files_by_suffix, require_rows


class LayoutElement(Struct):
    """A region of a page, such as a paragraph. This module's structs declare only the fields that parseproof uses."""

    category_type: str
    anno_id: int | str  # annotation ID
    order: int | float | None = None  # its position in the reading order
    text: str | UnsetType | None = UNSET
    latex: str | UnsetType | None = UNSET
    html: str | UnsetType | None = UNSET
    ignore: bool | int | UnsetType | None = UNSET


class Relation(Struct):
    """A link between two elements, such as the two parts of a paragraph that continues in another column."""

    source_anno_id: int | str
    target_anno_id: int | str
    relation_type: str


class AnnotationExtras(Struct):
    relation: list[Relation] = []


class PageAttribute(Struct):
    language: str
    # The remaining fields are used only to group scores in reports.
    data_source: str | None = None
    layout: str | None = None
    special_issue: list[str] | str | None = None  # difficulties of the page, such as a watermark
    subset: str | None = None


class PageInfo(Struct):
    image_path: str
    page_attribute: PageAttribute


class Annotation(Struct):
    """The ground truth of one page, with the dataset's field names."""

    layout_dets: list[LayoutElement]  # "layout detections"
    page_info: PageInfo
    extra: AnnotationExtras = msgspec.field(default_factory=AnnotationExtras)


class AnnotationEntry(NamedTuple):
    annotation: Annotation
    offset: int | None  # the byte offset of its row in the TSV file, or None in the JSON format


@cache
def index_pages(root: Path) -> dict[str, AnnotationEntry]:
    """Return the dataset's entries, keyed by image file name."""
    path = _find_annotation_file(root)
    entries = _read_tsv_entries(path) if path.suffix.lower() == ".tsv" else _read_json_entries(path)
    index = {}
    for entry in require_rows(path, entries):
        name = PurePosixPath(entry.annotation.page_info.image_path).name
        if name in index:
            raise UserError(f"{path} has two pages whose image is named {name!r}. Remove or rename one of them.")
        index[name] = entry
    return index


def read_rules(root: Path, pages: list[CatalogPage]) -> dict[str, Any]:
    """Return each page's rules (its ground truth annotation) as a JSON value, by page key."""
    index = index_pages(root)
    rules = {page.key: msgspec.to_builtins(index[page.key].annotation) for page in pages}
    for info in (page_rules["page_info"] for page_rules in rules.values()):
        info["page_attribute"] = {"language": info["page_attribute"]["language"]}  # only this affects a score
    return rules


def read_image(root: Path, name: str) -> bytes:
    """Return the encoded image whose file name is `name`, a key of `index_pages(root)`."""
    offset = index_pages(root)[name].offset
    if offset is None:
        try:
            return (root / "images" / name).read_bytes()
        except OSError as error:
            raise UserError(f"cannot read {error.filename}: {error.strerror}") from error
    with _find_annotation_file(root).open("rb") as file:
        column = _read_header(file).index(b"image")
        file.seek(offset)
        _, fields = next(read_tsv_rows(file))
    try:
        return base64.b64decode(fields[column])
    except binascii.Error as error:
        raise UserError(f"its `image` field is not base64: {error}") from error


def _find_annotation_file(root: Path) -> Path:
    candidates = [path for suffix in (".tsv", ".json") for path in find_files_by_suffix(root, suffix).values()]
    selected = [path for path in candidates if path.stem == "OmniDocBench"] or candidates
    if len(selected) != 1:
        raise UserError(
            f"{root} must contain exactly one .tsv or .json annotation file, and has "
            f"{', '.join(path.name for path in selected) or 'none'}. Specify a directory with only the file to score."
        )
    return selected[0]


def _read_json_entries(path: Path) -> list[AnnotationEntry]:
    return [AnnotationEntry(annotation, None) for annotation in read_json(path, list[Annotation])]


def _read_tsv_entries(path: Path) -> Iterator[AnnotationEntry]:
    with path.open("rb") as file:
        row_number = 1
        try:
            columns = _read_header(file)
            row_number += 1
            for offset, fields in read_tsv_rows(file):
                if len(fields) != len(columns):
                    raise ValueError(f"it has {len(fields)} fields, and the header has {len(columns)}")
                yield AnnotationEntry(_parse_annotation(fields[columns.index(b"answer")].decode()), offset)
                row_number += 1
        except (ValueError, TypeError, RecursionError, msgspec.ValidationError) as error:
            raise UserError(
                f"{path}, row {row_number}: {error}. Correct the row, or download the file again."
            ) from error


def _read_header(file: BinaryIO) -> list[bytes]:
    if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
        file.seek(0)
    _, columns = next(read_tsv_rows(file), (0, []))
    if not {b"image", b"answer"} <= set(columns):
        raise ValueError("the header must name the columns `image` and `answer`, with tabs between them, in UTF-8")
    return columns


def _parse_annotation(text: str) -> Annotation:
    """Parse a row's `answer` (ground truth) as JSON or else as a Python literal, as the EvalScope framework does."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError:
        try:
            value = ast.literal_eval(text)
        except (SyntaxError, ValueError, MemoryError):  # Python's parser raises MemoryError on deep nesting
            raise ValueError("`answer` is neither JSON nor a Python literal") from None
    return msgspec.convert(value, Annotation)


def read_tsv_rows(file: BinaryIO) -> Iterator[tuple[int, list[bytes]]]:
    """Yield the offset and fields of each row from the current position. Fields may be quoted; blank lines are skipped.

    The `csv` module is slow on fields of many megabytes, and does not report offsets.
    """
    offset = file.tell()
    fields: list[bytes] = []
    chunks: list[bytes] = []  # of the current field, which may contain tabs and newlines if it is quoted
    quote_count = 0
    while line := file.readline():
        for chunk in line.split(b"\t"):
            if chunks and not chunks[-1].endswith(b"\n"):
                chunks.append(b"\t")
            chunks.append(chunk)
            if chunks[0].startswith(b'"'):
                quote_count += chunk.count(b'"')
            if quote_count % 2 == 0:
                fields.append(_unquote_field(b"".join(chunks)))
                chunks = []
        if not chunks:
            if any(map(bytes.strip, fields)):
                yield offset, fields
            offset, fields = file.tell(), []
    if chunks:
        raise ValueError("the file ends inside a quoted field")


def _unquote_field(field: bytes) -> bytes:
    field = field.rstrip(b"\r\n")
    return field[1:-1].replace(b'""', b'"') if field.startswith(b'"') else field
