"""Text that a scan blacks out, but that remains in its OCR layer, is in no file of the output directory."""

import gzip
from itertools import product

import pymupdf
import pytest

from tests.convert.test_missing_text import BODY, BODY_BOX, LINES
from tests.pages.files import write_file
from tests.support.server import format_block

SECRET = "Quetzalcoatl"


def build_redacted_scan(page_count):
    """Return a PDF of scanned pages on which a bar covers `SECRET`. The OCR layer contains every word.

    The bar is speckled, as on a photocopy, so the visibility filter cannot distinguish it from text.
    """
    with pymupdf.open() as original, pymupdf.open() as scan:
        printed_page = original.new_page(width=320, height=240)
        printed_page.insert_text((20, 90), [*LINES, f"Witness {SECRET}"], lineheight=2)
        bar = printed_page.search_for(SECRET)[0]
        printed_page.draw_rect(bar, fill=(0, 0, 0))
        for x, y in product(range(int(bar.x0), int(bar.x1), 3), range(int(bar.y0), int(bar.y1), 3)):
            printed_page.draw_rect((x, y, x + 1, y + 1), color=None, fill=(1, 1, 1))
        for _ in range(page_count):
            page = scan.new_page(width=320, height=240)
            page.insert_image(page.rect, pixmap=printed_page.get_pixmap(dpi=150))
            page.insert_text((20, 90), [*LINES, f"Witness {SECRET}"], lineheight=2, render_mode=3)
        return scan.tobytes()


def find_files_containing(directory, word):
    def read_content(path):
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    paths = (path for path in directory.rglob("*") if path.is_file())
    return [path.name for path in paths if word.lower().encode() in read_content(path).lower()]


@pytest.mark.parametrize("shard_count", [1, 2])
def test_ocr_layer_is_checked_but_not_stored(convert, monkeypatch, shard_count):
    """The patch drops an element after decoding, which only the check of the written Markdown can detect."""
    monkeypatch.setattr("parseproof.postprocess.document.arrange_margin_lines", lambda page: page[:1])
    write_file(convert.input_directory / "scan.pdf", build_redacted_scan(2) + b"%" * 400_000 + b"\n%%EOF")
    convert.respond = lambda _: (
        format_block("Text", (0.05, 0.7, 0.2, 0.8), "Witness") + format_block("Text", BODY_BOX, BODY)
    )
    convert(shard_count)
    assert len(list(convert.output_directory.glob(".parseproof/resources/listings/*"))) == shard_count
    assert find_files_containing(convert.output_directory, SECRET) == []
    assert [page["flags"] for page in convert.read_json("scan.pdf")["pages"]] == [["low_agreement"]] * 2
