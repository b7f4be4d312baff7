"""Find the content of a PDF that its rendered pages do not show: attachments, XFA forms, media and comments.

XFA is Adobe's XML form format. An item with `is_data_loss` fails the conversion; others are listed as skipped.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pymupdf
from pymupdf import mupdf

from parseproof.formats.documents import UnrenderedContent
from parseproof.pages.kinds import PDF_SIGNATURE, has_document_name

# The MuPDF warnings that mean that an image or a part of the page content is missing.
_DATA_LOSS_WARNING = re.compile(
    r"truncated image|read error|premature end|(jpeg|jbig2dec|zlib) error: (?!incorrect data check)|unknown filter"
    r"|failed to (read|decode)|cannot (find xobject|load (image|object)|decode)|not a stream|ignoring rest of page",
    re.IGNORECASE,
)
_MEDIA_SUBTYPES = {"Sound", "Movie", "Screen", "RichMedia", "3D"}
# The annotation subtypes whose `/Contents` is not a comment: it is shown on the page, or only describes the annotation.
_NON_COMMENT_SUBTYPES = {"FreeText", "Link", "Widget", "Popup", "FileAttachment", "Watermark", "PrinterMark", "TrapNet"}


def is_data_loss_warning(warning: str) -> bool:
    return bool(_DATA_LOSS_WARNING.search(warning))


def find_unrendered_in_document(document: pymupdf.Document) -> Iterator[UnrenderedContent]:
    """Yield an item for an XFA form that has no static PDF version, and for each file attached to `document` itself."""
    pdf = mupdf.pdf_specifics(document.this)
    catalog = mupdf.pdf_dict_gets(mupdf.pdf_trailer(pdf), "Root")
    form = mupdf.pdf_dict_gets(catalog, "AcroForm")
    if mupdf.pdf_dict_gets(form, "XFA").m_internal and (
        mupdf.pdf_to_bool(mupdf.pdf_dict_gets(catalog, "NeedsRendering"))
        or not mupdf.pdf_array_len(mupdf.pdf_dict_gets(form, "Fields"))
    ):
        yield UnrenderedContent(
            "it is an XFA form, which only Adobe software can render; print it to a new PDF from Adobe Reader",
            is_data_loss=True,
        )
    is_portfolio = bool(mupdf.pdf_is_dict(mupdf.pdf_dict_gets(catalog, "Collection")))  # a container of files
    embedded_files = mupdf.pdf_load_name_tree(pdf, mupdf.pdf_new_name("EmbeddedFiles"))
    associated_files = mupdf.pdf_dict_gets(catalog, "AF")
    file_specifications = [
        mupdf.pdf_dict_get_val(embedded_files, index) for index in range(mupdf.pdf_dict_len(embedded_files))
    ]
    file_specifications += [
        mupdf.pdf_array_get(associated_files, index) for index in range(mupdf.pdf_array_len(associated_files))
    ]
    yield from dict.fromkeys(_describe_attachment(file, is_portfolio) for file in file_specifications)


def find_unrendered_on_page(document: pymupdf.Document, page_number: int) -> Iterator[UnrenderedContent]:
    """Yield an item for each file attached to the page, one for its media, and one for its comments."""
    page = mupdf.pdf_lookup_page_obj(mupdf.pdf_specifics(document.this), page_number - 1)
    annotations, counts_by_description = mupdf.pdf_dict_gets(page, "Annots"), Counter[str]()
    for index in range(mupdf.pdf_array_len(annotations)):
        annotation = mupdf.pdf_array_get(annotations, index)
        subtype = mupdf.pdf_to_name(mupdf.pdf_dict_gets(annotation, "Subtype"))
        if subtype == "FileAttachment":
            yield _describe_attachment(mupdf.pdf_dict_gets(annotation, "FS"))
        elif subtype in _MEDIA_SUBTYPES:
            counts_by_description["audio, video or 3D annotations"] += 1
        elif subtype not in _NON_COMMENT_SUBTYPES and _get_text_entry(annotation, "Contents").strip():
            counts_by_description["comments"] += 1
    for description, count in counts_by_description.items():
        yield UnrenderedContent(f"the page's {description} are not converted ({count:,} in total)")


def _describe_attachment(file_specification: Any, in_portfolio: bool = False) -> UnrenderedContent:
    """Describe an attached file. It is data loss if it is a PDF or an image, is encrypted, or is in a portfolio."""
    name = _get_text_entry(file_specification, "UF") or _get_text_entry(file_specification, "F")  # Unicode name first
    relationship = mupdf.pdf_to_name(mupdf.pdf_dict_gets(file_specification, "AFRelationship"))
    if relationship == "EncryptedPayload" or name.startswith("MicrosoftIRMServices"):  # rights management
        return UnrenderedContent(
            "the PDF is only a wrapper for an encrypted document; save an unencrypted copy", is_data_loss=True
        )
    if in_portfolio or has_document_name(name) or _read_signature(file_specification).startswith(PDF_SIGNATURE):
        return UnrenderedContent(
            f"the attachment {name} is not converted; extract it and convert it separately", is_data_loss=True
        )
    return UnrenderedContent(f"the attachment {name} is not a PDF or an image")


def _read_signature(file_specification: Any) -> bytes:
    """Return the leading bytes of an attached file's stream (`/EF/F`), or no bytes if it cannot be read."""
    try:
        stream = mupdf.pdf_open_stream(mupdf.pdf_dict_getp(file_specification, "EF/F"))
        return bytes(max(0, mupdf.fz_read_byte(stream)) for _ in PDF_SIGNATURE)
    except mupdf.FzErrorBase:
        return b""


def _get_text_entry(dictionary: Any, key: str) -> str:
    text: str = mupdf.pdf_to_text_string(mupdf.pdf_dict_gets(dictionary, key))
    return text.encode(errors="replace").decode()
