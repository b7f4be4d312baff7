import io
import os

import pymupdf
import pytest
from msgspec.structs import replace
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from parseproof.convert.discovery import find_files
from parseproof.convert.page_loader import read_file_metadata, render_document_page
from parseproof.formats.pages import Rendering
from parseproof.pages.reader import open_document
from parseproof.pages.text_layer import extract_text_lines
from tests.pages.files import ONLY_TOP_LEFT_DARK, PROSE, find_dark_quadrants, make_marked_image, write_file, write_pdf

register_heif_opener()


def read_metadata(path):
    document = read_file_metadata(find_files([path], ())[0])
    return document.file, document.page_count


def render_page(path, number=1, max_pixels=10**6):
    metadata, image, _ = render_document_page(path, number, Rendering(max_pixels=max_pixels), None, False)
    return image, replace(metadata.frame, scale=image.scale)


def read_text(path, number=1):
    display_list = open_document(path).render_page(number, Rendering(dpi=10)).display_list
    return " ".join(line.text for line in extract_text_lines(display_list))


def encode_image(image, kind):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic", "avif", "gif", "bmp", "jp2", "ppm"])
def test_common_image_format_is_rendered(tmp_path, suffix):
    make_marked_image().save(path := tmp_path / f"a.{suffix}")
    image, frame = render_page(path)
    assert (read_metadata(path)[1], find_dark_quadrants(image.data)) == (1, ONLY_TOP_LEFT_DARK)
    assert (frame.width, frame.height, frame.unit) == (120, 80, "px")


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic", "avif"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_exif_orientation_is_applied(tmp_path, suffix, orientation):
    stored = make_marked_image()
    stored.getexif()[0x112] = orientation
    expected = ImageOps.exif_transpose(stored)
    make_marked_image().save(path := tmp_path / f"a.{suffix}", exif=stored.getexif().tobytes())
    image, frame = render_page(path)
    assert find_dark_quadrants(image.data) == find_dark_quadrants(encode_image(expected, "PNG"))
    assert (image.width, image.height) == (frame.width, frame.height) == expected.size
    assert not Image.open(io.BytesIO(image.data)).getexif()


def make_transparent_image(mode):
    image = Image.new("RGBA", (120, 80), "black")
    image.putalpha(ImageOps.invert(make_marked_image().convert("L")))
    return image.convert(mode)


def make_high_depth_image(mode, ink, background):
    image = Image.new(mode, (120, 80), background)
    image.paste(Image.new(mode, (60, 40), ink))
    return image


@pytest.mark.parametrize(
    ("image", "name"),
    [
        (make_transparent_image("RGBA"), "a.png"),
        (make_transparent_image("LA"), "a.png"),
        (make_transparent_image("RGBA"), "a.gif"),
        (make_high_depth_image("I;16", 9000, 65535), "a.png"),
        (make_high_depth_image("I;16", 500, 4095), "a.tif"),
        (make_high_depth_image("I;16B", 9000, 65535), "a.tif"),
        (make_high_depth_image("F", 0.1, 1.0), "a.tif"),
        (make_marked_image().convert("CMYK"), "a.jpg"),
        (make_marked_image().convert("CMYK"), "a.tif"),
        (make_marked_image().convert("1"), "a.tif"),
    ],
)
def test_any_bit_depth_and_color_model_renders_on_white(tmp_path, image, name):
    image.save(tmp_path / name)
    assert find_dark_quadrants(render_page(tmp_path / name)[0].data) == ONLY_TOP_LEFT_DARK


@pytest.mark.parametrize("suffix", ["tif", "heic"])
def test_multipage_scan_renders_every_page(tmp_path, suffix):
    make_marked_image().save(
        path := tmp_path / f"a.{suffix}",
        save_all=True,
        append_images=[make_marked_image((64, 96)), make_marked_image((96, 64))],
    )
    assert read_metadata(path)[1] == 3
    assert [render_page(path, number)[0].width for number in (2, 1, 3)] == [64, 120, 96]


def test_animation_has_one_page(tmp_path):
    make_marked_image().save(path := tmp_path / "a.gif", save_all=True, append_images=[make_marked_image().rotate(180)])
    assert (read_metadata(path)[1], find_dark_quadrants(render_page(path)[0].data)) == (1, ONLY_TOP_LEFT_DARK)


def test_fax_is_resampled_to_square_pixels(tmp_path):
    make_marked_image().convert("1").save(path := tmp_path / "a.tif", compression="group4", dpi=(200, 100))
    image, frame = render_page(path)
    assert ((image.width, image.height), (frame.width, frame.height)) == ((120, 160), (120, 80))


def test_oversized_page_is_scaled_to_max_pixels(tmp_path):
    make_marked_image((4000, 3000)).save(tmp_path / "a.jpg")
    write_pdf(tmp_path / "a.pdf", size=(14400, 14400))
    for name, width, full_width in [("a.jpg", 4000, 4000), ("a.pdf", 14400, 30000)]:
        image, frame = render_page(tmp_path / name)
        assert 0.99e6 < image.width * image.height <= 1e6
        assert frame.width == width
        assert image.scale == frame.scale == pytest.approx(image.width / full_width, rel=0.01)


def test_pdf_frame_includes_rotation(tmp_path):
    path = write_pdf(tmp_path / os.fsdecode(b"caf\xe9.pdf"), "Hello", rotation=90)
    _, frame = render_page(path)
    assert (frame.width, frame.height, frame.unit, read_text(path)) == (400, 300, "pt", "Hello")


def test_format_is_detected_from_content(tmp_path):
    pdf = write_pdf(tmp_path / "scan.jpg", "one", "two")
    assert read_metadata(pdf)[1] == read_metadata(write_file(tmp_path / "download", pdf.read_bytes()))[1] == 2
    assert read_metadata(write_file(tmp_path / "mailed.pdf", b"Content-Type: x\r\n\r\n" + pdf.read_bytes()))[1] == 2
    assert render_page(write_file(tmp_path / "picture.pdf", encode_image(make_marked_image(), "PNG")))[1].unit == "px"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", b"", "empty"),
        ("a.pdf", b"<html>Please log in</html>", "neither a PDF"),
        ("a.pdf", b"%PDF-1.7\nrubbish", "get another copy"),
        ("a.PNG", b"\x89PNG\r\n\x1a\nrubbish", "neither a PDF nor a readable image"),
    ],
)
def test_corrupt_document_fails_with_cause(tmp_path, name, data, cause):
    file, count = read_metadata(write_file(tmp_path / name, data))
    assert (cause in file.failed, count) == (True, 0)


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.txt", b"BMW sales"), ("a.csv", b"P1 P2 P3"), ("a.md", b"See %PDF-1.4"), ("._a.pdf", b"\0\5"), ("empty", b"")],
)
def test_other_files_are_skipped(tmp_path, name, data):
    file, _ = read_metadata(write_file(tmp_path / name, data))
    assert (file.skipped, file.failed) == ("not a PDF or an image", None)


def test_encrypted_pdf_fails_only_with_user_password(tmp_path):
    encryption = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner"}
    assert "password" in read_metadata(write_pdf(tmp_path / "a.pdf", user_pw="user", **encryption))[0].failed
    assert "quick brown fox" in read_text(write_pdf(tmp_path / "b.pdf", **encryption))


def test_truncated_pdf_is_reported(tmp_path):
    data = write_pdf(tmp_path / "whole.pdf", PROSE, PROSE).read_bytes()
    document = read_file_metadata(
        find_files([path := write_file(tmp_path / "a.pdf", data[: data.rindex(b"\nstream")])], ())[0]
    )
    assert ("truncated" in document.unrendered[0].cause, document.page_count) == (True, 2)
    assert "quick brown fox" in read_text(path)
    assert render_page(path, 2)[0].damage


def test_truncated_image_raises(tmp_path):
    with pytest.raises(OSError, match="truncated"):
        render_page(write_file(tmp_path / "a.jpg", encode_image(make_marked_image((900, 900)), "JPEG")[:3000]))
