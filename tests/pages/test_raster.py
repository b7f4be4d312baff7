import io
import math

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from parseproof.errors import UserError
from parseproof.formats.pages import PageFile
from parseproof.pages.images import load_encoded_page
from parseproof.pages.raster import render_page
from parseproof.pages.sizes import MAX_SIDE_PIXELS, compute_fitting_scale
from parseproof.storage.hashes import hash_file
from tests.pages.files import ONLY_TOP_LEFT_DARK, PROSE, find_dark_quadrants, make_marked_image, write_pdf


def decode_pixels(data):
    image = Image.open(io.BytesIO(data))
    return image.mode, image.size, image.tobytes()


def render_reference_jpeg(path):
    return pymupdf.open(path)[0].get_pixmap(dpi=150).tobytes("jpeg", jpg_quality=92)


def test_pdf_page_matches_pymupdf_jpeg(tmp_path):
    with pymupdf.open(write_pdf(tmp_path / "text.pdf", PROSE, "second", size=(301.3, 400.7))) as document:
        document[0].draw_circle((150, 300), 40, color=(1, 0, 0), fill=(0, 0.5, 1))
        document[0].add_highlight_annot((20, 20, 100, 40))
        document.save(tmp_path / "a.pdf")
    page = render_page(tmp_path / "a.pdf")
    assert decode_pixels(page.data) == decode_pixels(render_reference_jpeg(tmp_path / "a.pdf"))
    assert (page.width, page.height, page.media_type, page.source_pages) == (628, 835, "image/jpeg", 2)


def test_real_pages_match_pymupdf_jpeg(shared):
    paths = sorted((shared / "data/olmocr/sample_data/pdfs").glob("*.pdf"))[:3]
    assert paths
    for path in paths:
        assert decode_pixels(render_page(path).data) == decode_pixels(render_reference_jpeg(path))


@pytest.mark.parametrize("name", ["a.JPG", "a.png"])
@pytest.mark.parametrize(("save_options", "size"), [({}, (1563, 2032)), ({"dpi": (72, 72)}, (2084, 2709))])
def test_image_file_matches_pymupdf_jpeg(tmp_path, name, save_options, size):
    make_marked_image((1000, 1300)).save(path := tmp_path / name, **save_options)
    page = render_page(path)
    assert (page.width, page.height, page.media_type, find_dark_quadrants(page.data)) == (
        *size,
        "image/jpeg",
        ONLY_TOP_LEFT_DARK,
    )
    assert decode_pixels(page.data) == decode_pixels(render_reference_jpeg(path))


def test_page_references_source_file(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", "one", "two")
    assert render_page(path, 2).file == PageFile(path=str(path), page=2, sha256=hash_file(path))


def test_page_number_out_of_range_raises(tmp_path):
    with pytest.raises(UserError, match="no page 2"):
        render_page(write_pdf(tmp_path / "a.pdf"), 2)


@pytest.mark.parametrize(("page_rotation", "expected"), [(0, 0), (90, 270), (180, 180), (270, 90)])
def test_rotation_is_detected_from_text_layer(tmp_path, page_rotation, expected):
    assert render_page(write_pdf(tmp_path / "a.pdf", rotation=page_rotation)).text_rotation == expected


def draw_invisible_text(page):
    page.insert_textbox(page.rect, PROSE, rotate=90, render_mode=3)


def draw_stamp(page):
    page.insert_text((20, 500), "Downloaded from the library on 3 May", rotate=90)


def draw_two_orientations(page):
    page.insert_textbox((0, 0, 300, 300), PROSE)
    page.insert_textbox((300, 300, 590, 600), PROSE, rotate=90)


def draw_text_under_scan(page):
    page.insert_textbox(page.rect, PROSE, rotate=90)
    scan = io.BytesIO()
    make_marked_image().save(scan, "PNG")
    page.insert_image(page.rect, stream=scan.getvalue(), keep_proportion=False)


@pytest.mark.parametrize("draw", [draw_invisible_text, draw_stamp, draw_two_orientations, draw_text_under_scan])
def test_unreliable_text_layer_gives_no_rotation(tmp_path, draw):
    with pymupdf.open() as document:
        draw(document.new_page())
        assert document[0].get_text()
        document.save(tmp_path / "a.pdf")
    assert render_page(tmp_path / "a.pdf").text_rotation is None


def test_load_encoded_page_reads_only_header():
    file = io.BytesIO()
    Image.new("1", (10142, 14342)).save(file, "PNG", compress_level=1)
    header = file.getvalue()[:200]
    page = load_encoded_page(header)
    assert (page.data, page.media_type, page.width, page.height) == (header, "image/png", 10142, 14342)


def test_load_encoded_page_rejects_other_formats():
    with pytest.raises(UserError, match="not a JPEG or PNG"):
        load_encoded_page(b"<html>")


@given(st.floats(1, 1e6), st.floats(1, 1e6), st.integers(10_000, 10**8))
def test_fitting_scale_respects_limits(width, height, limit):
    scale = compute_fitting_scale(width, height, limit)
    assert 0 < scale <= 1
    assert math.ceil(width * scale - 1e-3) * math.ceil(height * scale - 1e-3) <= limit
    assert max(width, height) * scale <= MAX_SIDE_PIXELS + 1e-3
    assert scale == 1 or (width + 1) * (height + 1) > limit or max(width, height) > MAX_SIDE_PIXELS
