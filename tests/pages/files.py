"""Generate small documents for tests."""

import io

import pymupdf
from PIL import Image, ImageDraw

PROSE = "The quick brown fox jumps over the lazy dog, and then it runs home again. " * 5


def write_pdf(path, *texts, size=(300, 400), rotation=0, **save_options):
    with pymupdf.open() as document:
        for text in texts or [PROSE]:
            page = document.new_page(width=size[0], height=size[1])
            page.insert_textbox((20, 20, 280, 380), text)
            page.set_rotation(rotation)
        return write_file(path, document.tobytes(**save_options))


def write_endless_pdf(path):
    """Write a PDF whose page 1 takes a trillion steps to render, through nested forms. Page 2 is normal."""
    with pymupdf.open() as document:
        resources, content = "<<>>", b" "
        for _ in range(12):
            form = document.get_new_xref()
            document.update_object(form, f"<</Subtype/Form/BBox[0 0 9 9]/Resources{resources}>>")
            document.update_stream(form, content)
            resources, content = f"<</XObject<</F {form} 0 R>>>>", b"/F Do " * 10
        page = document.new_page(width=50, height=50)
        page.draw_line((0, 0), (9, 9))
        document.update_stream(page.get_contents()[0], content)
        document.xref_set_key(page.xref, "Resources", resources)
        document.new_page(width=50, height=50).insert_text((5, 20), "end")
        return write_file(path, document.tobytes())


def write_file(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def make_marked_image(size=(120, 80)):
    """Return a white image with a black top left quadrant."""
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).rectangle((0, 0, size[0] // 2, size[1] // 2), fill="black")
    return image


def find_dark_quadrants(data):
    """Return whether each quadrant of the encoded image is dark: top left, top right, bottom left, bottom right."""
    return [value < 128 for value in Image.open(io.BytesIO(data)).convert("L").resize((2, 2), Image.BOX).tobytes()]


# The result of `find_dark_quadrants` for `make_marked_image`.
ONLY_TOP_LEFT_DARK = [True, False, False, False]
