"""Remove from a one-page copy of a PDF the objects that belong to the source document's other pages.

Copying a page copies everything that it references: a `/Resources` dictionary that all pages share, or a form field's
sibling fields. Content streams are not rewritten here, so the page's text and rendering stay the same.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pymupdf
from pymupdf import mupdf

from parseproof.formats.pages import PrunedPdf
from parseproof.storage.hashes import hash_bytes

# The keys of `/Resources` whose entries are pruned.
# `/ColorSpace` is not pruned: it has no page content, and entries such as `/DefaultRGB` apply without a reference.
_RESOURCE_CATEGORIES = ("XObject", "Pattern", "Shading", "ExtGState", "Font", "Properties")
# These are always deleted: `/XFA` has all of a form's values, and `/PieceInfo` a PDF editor's document copy.
_DOCUMENT_DATA_KEYS = ("XFA", "PieceInfo")
# A name token in a content stream, such as `/Im1`, and an escaped byte inside one, such as `#20`.
_PDF_NAME = re.compile(rb"/([^\s\0/<>\[\](){}%]*)")
_PDF_NAME_ESCAPE = re.compile(rb"#([0-9A-Fa-f]{2})")

type PdfObject = Any  # `mupdf.PdfObj`, which has no type annotations


def prune_page_copy(data: bytes) -> bytes:
    """Return the one-page PDF `data` without the objects that its page does not use.

    A changed PDF is a `PrunedPdf`, which records the digest of `data`, because cache keys use the unpruned digest.
    """
    with pymupdf.open(stream=data) as document:
        pdf = mupdf.pdf_specifics(document.this)
        _delete_other_pages_objects(pdf)
        _ResourcePruner().prune(mupdf.pdf_dict_gets(mupdf.pdf_trailer(pdf), "Root"))
        if not document.is_dirty:
            return data
        pruned = PrunedPdf(document.tobytes(garbage=1, no_new_id=True))
    pruned.unpruned_sha256 = hash_bytes(data)
    return pruned


def _delete_other_pages_objects(pdf: PdfObject) -> None:
    """Delete other pages, and the annotations and form fields that are not on the first page of `pdf`."""
    page = mupdf.pdf_lookup_page_obj(pdf, 0)
    retained_object_numbers = {page.pdf_to_num()}
    for node in _iterate_array(mupdf.pdf_dict_gets(page, "Annots")):
        while node.pdf_is_dict() and node.pdf_to_num() not in retained_object_numbers:
            retained_object_numbers.add(node.pdf_to_num())
            node = mupdf.pdf_dict_gets(node, "Parent")
    for object_number in set(range(1, mupdf.pdf_xref_len(pdf))) - retained_object_numbers:
        node = mupdf.pdf_new_indirect(pdf, object_number, 0)
        is_page = mupdf.pdf_dict_gets(node, "Type").pdf_to_name() == "Page"
        is_annotation = mupdf.pdf_dict_gets(node, "Rect").pdf_is_array()
        is_field = mupdf.pdf_dict_gets(node, "T").pdf_is_string()  # `/T` is a form field's name
        if is_page or is_annotation or is_field:
            mupdf.pdf_delete_object(pdf, object_number)


@dataclass
class _ResourceDictionary:
    """A dictionary of named resources, such as `/XObject`, with the entries that no content stream has used so far."""

    dictionary: PdfObject
    names: frozenset[str]  # of all entries, used or not
    unused_entries: dict[str, tuple[PdfObject, PdfObject]]  # key and value, by name


class _ResourcePruner:
    """Mark and sweep over resource dictionaries. A resource is marked if a marked content stream contains its name."""

    def __init__(self) -> None:
        self._dictionaries_by_address: dict[int, _ResourceDictionary] = {}
        self._visited_addresses: set[int] = set()
        self._pending: list[PdfObject] = []
        # The names that a stream uses but its own resources lack. Viewers look them up in the enclosing streams'
        # resources, so they are retained in every dictionary.
        self._unresolved_names: set[str] = set()

    def prune(self, root: PdfObject) -> None:
        """Delete the unused resources, and the `_DOCUMENT_DATA_KEYS`, from all objects reachable from `root`."""
        self._pending.append(root)
        while self._pending:
            while self._pending:
                self._visit(self._pending.pop())
            for resource_dictionary in self._dictionaries_by_address.values():
                self._mark_used(resource_dictionary, self._unresolved_names)
        for resource_dictionary in self._dictionaries_by_address.values():
            for key, _ in resource_dictionary.unused_entries.values():
                mupdf.pdf_dict_del(resource_dictionary.dictionary, key)

    def _visit(self, node: PdfObject) -> None:
        """Queue the children of `node`. Of its resources, only those that its content streams name are queued."""
        if (
            not (node.pdf_is_dict() or node.pdf_is_array())
            or (address := _get_address(node)) in self._visited_addresses
        ):
            return
        self._visited_addresses.add(address)
        if node.pdf_is_array():
            if not node.pdf_array_get(0).pdf_is_number():  # skips long arrays of glyph widths
                self._pending += _iterate_array(node)
            return
        entries = _read_entries(node)
        used_names = {name for content in _iterate_content(node) for name in _parse_pdf_names(content)}
        unresolved_names = set(used_names)
        for name, (key, value) in entries.items():
            if name in _DOCUMENT_DATA_KEYS:
                mupdf.pdf_dict_del(node, key)
            elif name in ("Resources", "DR"):  # `/DR` is a form's default resources
                for resource_dictionary in self._iterate_resource_dictionaries(value):
                    self._mark_used(resource_dictionary, used_names)
                    unresolved_names -= resource_dictionary.names
            else:
                self._pending.append(value)
        self._unresolved_names |= unresolved_names

    def _iterate_resource_dictionaries(self, resources: PdfObject) -> Iterator[_ResourceDictionary]:
        for name in _RESOURCE_CATEGORIES:
            if (dictionary := mupdf.pdf_dict_gets(resources, name)).pdf_is_dict():
                if (address := _get_address(dictionary)) not in self._dictionaries_by_address:
                    entries = _read_entries(dictionary)
                    self._dictionaries_by_address[address] = _ResourceDictionary(
                        dictionary, frozenset(entries), entries
                    )
                yield self._dictionaries_by_address[address]

    def _mark_used(self, resource_dictionary: _ResourceDictionary, names: set[str]) -> None:
        """Keep the entries of `resource_dictionary` that have one of `names`, and queue them to be visited."""
        self._pending += (
            resource_dictionary.unused_entries.pop(name)[1]
            for name in names & resource_dictionary.unused_entries.keys()
        )


def _iterate_content(node: PdfObject) -> Iterator[bytes]:
    """Yield the drawing operators of a page, form XObject, tiling pattern or Type 3 font.

    For a form field, yield its default appearance string, `/DA`, which names a font.
    """
    contents = mupdf.pdf_dict_gets(node, "Contents")
    streams = [contents, *_iterate_array(contents)]
    streams += (glyph for _, glyph in _read_entries(mupdf.pdf_dict_gets(node, "CharProcs")).values())
    if mupdf.pdf_dict_gets(node, "BBox").pdf_is_array() or mupdf.pdf_dict_gets(node, "Subtype").pdf_to_name() == "Form":
        streams.append(node)
    yield from (mupdf.pdf_load_stream(stream).fz_buffer_extract() for stream in streams if stream.pdf_is_stream())
    yield mupdf.pdf_dict_gets(node, "DA").pdf_to_text_string().encode(errors="surrogateescape")


def _parse_pdf_names(content: bytes) -> Iterator[str]:
    for name in set(_PDF_NAME.findall(content)):
        yield _PDF_NAME_ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), name).decode(errors="surrogateescape")


def _read_entries(dictionary: PdfObject) -> dict[str, tuple[PdfObject, PdfObject]]:
    """Return the key object and the value of each entry of a PDF `dictionary`, by name."""
    keys = (dictionary.pdf_dict_get_key(index) for index in range(dictionary.pdf_dict_len()))
    return {key.pdf_to_name(): (key, dictionary.pdf_dict_get_val(index)) for index, key in enumerate(keys)}


def _iterate_array(array: PdfObject) -> Iterator[PdfObject]:
    return (array.pdf_array_get(index) for index in range(array.pdf_array_len()))


def _get_address(node: PdfObject) -> int:
    """Return the identity of `node`. A direct object has no object number, so this is its memory address."""
    return int(node.pdf_resolve_indirect_chain().m_internal_value())
