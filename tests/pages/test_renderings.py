import io
import shutil

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from parseproof.formats.pages import Rendering
from parseproof.pages.images import flatten_alpha, load_encoded_page
from parseproof.pages.reader import read_page_file, render_page_image
from parseproof.pages.sizes import round_size
from parseproof.pages.views import View
from tests.pages.files import ONLY_TOP_LEFT_DARK, find_dark_quadrants, make_marked_image, write_file, write_pdf

US_LETTER_POINTS = (612, 792)


def get_rendered_size(path, **settings):
    page = render_page_image(path, 1, Rendering(**settings))
    assert Image.open(io.BytesIO(page.data)).size == (page.width, page.height)
    return page.width, page.height


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"dpi": 72}, US_LETTER_POINTS),
        ({"longest_side": 1288}, (996, 1288)),
        ({"dpi": 72, "least_short_side": 1224}, (1224, 1584)),
        ({"dpi": 200, "max_side": 396}, (306, 396)),
        ({"dpi": 200, "max_side": 700, "oversize_dpi": 72}, US_LETTER_POINTS),
        ({"dpi": 400, "max_pixels": 500_000, "whole_dpi": True}, (621, 803)),
        ({"dpi": 72, "multiple": 28}, (616, 784)),
        ({"dpi": 72, "multiple": 32, "max_pixels": 100_000}, (256, 352)),
    ],
)
@pytest.mark.parametrize("engine", ["mupdf", "pdfium", "poppler"])
def test_pdf_page_has_requested_size(tmp_path, engine, settings, expected):
    if engine == "poppler" and not shutil.which("pdftoppm"):
        pytest.skip("Poppler is not on the PATH")
    assert (
        get_rendered_size(write_pdf(tmp_path / "a.pdf", size=US_LETTER_POINTS), engine=engine, **settings) == expected
    )


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"dpi": 300}, (120, 80)),
        ({"longest_side": 60}, (60, 40)),
        ({"longest_side": 240}, (120, 80)),
        ({"longest_side": 240, "pictures": "enlarged"}, (240, 160)),
        ({"least_picture_side": 160}, (240, 160)),
        ({"dpi": 192, "pictures": "drawn"}, (240, 160)),
    ],
)
@pytest.mark.parametrize("name", ["a.png", "a.webp"])
def test_image_file_has_requested_size(tmp_path, name, settings, expected):
    make_marked_image().save(tmp_path / name)
    assert get_rendered_size(tmp_path / name, **settings) == expected


def test_downscaled_jpeg_rendering_does_not_affect_later_ones(tmp_path):
    Image.effect_noise((800, 800), 50).save(tmp_path / "a.jpg")
    first = render_page_image(tmp_path / "a.jpg", 1, Rendering(format="png"))
    render_page_image(tmp_path / "a.jpg", 1, Rendering(longest_side=50))
    assert render_page_image(tmp_path / "a.jpg", 1, Rendering(format="png")) == first
    assert (first.media_type, Image.open(io.BytesIO(first.data)).format) == ("image/png", "PNG")


@given(st.integers(200, 9000), st.integers(200, 9000), st.sampled_from([28, 32]))
def test_round_size_respects_limits(width, height, multiple):
    rounded_width, rounded_height = round_size(
        width, height, Rendering(multiple=multiple, min_pixels=200_000, max_pixels=10**6)
    )
    assert rounded_width % multiple == rounded_height % multiple == 0
    assert 200_000 <= rounded_width * rounded_height <= 10**6


def test_single_page_file_is_returned_unchanged(tmp_path):
    make_marked_image().save(picture := tmp_path / "picture.pdf", "JPEG")
    pdf = write_pdf(tmp_path / "download")
    assert [read_page_file(path, 1) for path in (picture, pdf)] == [
        (picture.read_bytes(), ".jpg"),
        (pdf.read_bytes(), ".pdf"),
    ]


def test_extracted_pdf_page_renders_equally_without_metadata(tmp_path):
    with pymupdf.open(write_pdf(tmp_path / "plain.pdf", "first", "second", rotation=90)) as document:
        document.set_metadata({"title": "Quarterly"})
        page = document[1]
        page.insert_text((20, 200), "switched off", oc=document.add_ocg("draft", on=False))
        field = pymupdf.Widget()
        field.field_name, field.field_value, field.field_type = "name", "Ada", pymupdf.PDF_WIDGET_TYPE_TEXT
        field.rect = pymupdf.Rect(20, 100, 200, 130)
        page.add_widget(field)
        path = write_file(tmp_path / "Quarterly.pdf", document.tobytes())
    original = render_page_image(path, 2, Rendering()).data
    data, suffix = read_page_file(path, 2)
    extracted = render_page_image(write_file(tmp_path / "alone", data), 1, Rendering())
    assert (suffix, extracted.source_pages, extracted.data) == (".pdf", 1, original)
    assert b"Quarterly" not in data
    assert read_page_file(path, 2)[0] == read_page_file(shutil.copy(path, tmp_path / "copy.pdf"), 2)[0] == data
    assert render_page_image(path, 2, Rendering()).data == original


def test_extracted_tiff_page_is_png(tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "a.tif", save_all=True, append_images=[make_marked_image()])
    data, suffix = read_page_file(tmp_path / "a.tif", 2)
    assert (suffix, find_dark_quadrants(data)) == (".png", ONLY_TOP_LEFT_DARK)


@pytest.mark.parametrize(("mode", "options"), [("RGB", {}), ("RGB", {"transparency": (0, 0, 0)}), ("P", {}), ("L", {})])
def test_raw_page_matches_png_and_is_sent_as_jpeg(tmp_path, mode, options):
    Image.effect_noise((30, 20), 60).convert(mode).save(tmp_path / "a.png", **options)
    raw, png = (
        View.from_page(render_page_image(tmp_path / "a.png", 1, Rendering(format=kind))) for kind in ("raw", "png")
    )
    assert View.from_image(raw.render_pixels()).encode() == png.encode()
    data, media_type = raw.encode()
    assert (media_type, Image.open(io.BytesIO(data)).size) == ("image/jpeg", (30, 20))


def test_flatten_alpha_equals_compositing_over_white():
    """Cached responses depend on these pixels, so every pair of level and alpha is compared."""
    levels = Image.linear_gradient("L")
    image = Image.merge("RGBA", [levels] * 3 + [levels.transpose(Image.Transpose.TRANSPOSE)])
    expected = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    assert flatten_alpha(image).tobytes() == expected.tobytes()


def test_truncated_png_raises():
    Image.effect_noise((30, 20), 60).convert("RGB").save(file := io.BytesIO(), "PNG")
    with pytest.raises(OSError, match="truncated"):
        View.from_page(load_encoded_page(file.getvalue()[:-200])).render_pixels()
