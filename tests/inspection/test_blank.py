import io

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from parseproof.inspection.blank import is_blank

SIZE = (500, 600)


def make_page(background="white", text="", ink="black", size=12):
    image = Image.new("RGB", SIZE, background)
    ImageDraw.Draw(image).text((20, 20), text, fill=ink, font_size=size)
    return image


def simulate_scan(image, noise=0):
    pixels = np.asarray(image) + np.random.default_rng(0).normal(0, noise, (*SIZE[::-1], 1))
    file = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=92)
    return Image.open(file)


def draw_boxes(*boxes):
    image = make_page()
    for box in boxes:
        image.paste("black", box)
    return image


SHOW_THROUGH = ImageOps.mirror(make_page(text="From the other side of the leaf\n" * 15, ink="#d8d8d8", size=24))
BLANK_PAGES = {
    "white": simulate_scan(make_page()),
    "grey": simulate_scan(make_page("#a0a0a0")),
    "black": simulate_scan(make_page("black")),
    "noisy": simulate_scan(make_page("#c8c8c8"), noise=25),
    "unevenly lit": simulate_scan(Image.linear_gradient("L").resize(SIZE).point(lambda v: 150 + v // 3).convert("RGB")),
    "show-through": simulate_scan(SHOW_THROUGH.filter(ImageFilter.GaussianBlur(1)), noise=3),
    "dusty": simulate_scan(draw_boxes((50, 50, 53, 53), (300, 420, 302, 422))),
    "shadow and streak": simulate_scan(draw_boxes((0, 0, 25, 600), (200, 0, 202, 600))),
}
NON_BLANK_PAGES = {
    "page number": simulate_scan(make_page(text="1")),
    "small word": simulate_scan(make_page(text="end", size=7)),
    "light grey word": simulate_scan(make_page(text="end", ink="#c8c8c8", size=20)),
    "yellow word": simulate_scan(make_page(text="end", ink="yellow", size=20)),
    "white on black": simulate_scan(make_page("black", "end", "white")),
    "word in noise": simulate_scan(make_page("#c8c8c8", "end"), noise=25),
    "drawing": simulate_scan(draw_boxes((100, 100, 400, 400))),
}


@pytest.mark.parametrize("name", BLANK_PAGES)
def test_page_with_only_scan_artifacts_is_blank(name):
    assert is_blank(BLANK_PAGES[name])


@pytest.mark.parametrize("name", NON_BLANK_PAGES)
def test_page_with_ink_is_not_blank(name):
    assert not is_blank(NON_BLANK_PAGES[name])


def test_real_scan_with_show_through_is_blank(shared):
    with pymupdf.open(shared / "data/olmocr/sample_data/pdfs/blank_book_pg1.pdf") as document:
        assert is_blank(document[0].get_pixmap(dpi=150).pil_image())
