"""Tests of the workflow steps of `convert`, called directly, against a mock model server."""

import io
import json
import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import msgspec
import pymupdf
import pytest
from aiohttp import web
from PIL import Image, ImageDraw

from parseproof.cli import main
from parseproof.convert import finalize, page_loader
from parseproof.convert.discovery import find_files, require_no_page_loss
from parseproof.convert.finalize import finalize_conversion
from parseproof.convert.job import convert_shard
from parseproof.convert.output_directory import read_output_manifest
from parseproof.convert.shards import encode_listings, partition_files, write_listings
from parseproof.execution.step import _build_arguments
from parseproof.formats.documents import Conversion
from parseproof.formats.replies import Runtime
from parseproof.planning.config import load_config
from parseproof.planning.conversion_settings import ConversionSettings
from parseproof.planning.plan import Plan
from parseproof.storage import read_json, write_json
from tests.pages.files import PROSE, make_marked_image, write_endless_pdf, write_file, write_pdf
from tests.support.server import ScriptedServer, format_block
from tests.support.workflow import build_endpoint_config

NO_REPAIRS = dict.fromkeys(("blank", "rotation", "loops", "truncation"), False)
BOX = (0.1, 0.3, 0.9, 0.4)


class Converter:
    """Run the steps of `convert` on `directory/in`, writing to `directory/out`.

    The mock server answers with `respond(width)`, so a test identifies each page by its image width in pixels.
    """

    def __init__(self, directory):
        self.input_directory, self.output_directory = directory / "in", directory / "out"
        self.respond = lambda width: format_block("Text", BOX, f"Width {width}")
        self.server = ScriptedServer(lambda request: self.respond(request.size[0]))

    def __call__(self, shard_count=1, entry=(), **documents):
        """Convert, and return the summary. `entry` overrides model settings, and `documents` conversion settings."""
        self.server.requests.clear()
        entry = {"repairs": NO_REPAIRS, "attempts": 1, "check_page": False, **dict(entry)}
        files = partition_files(find_files([self.input_directory], ()), shard_count)
        write_listings(Path(), listings := encode_listings(files))
        documents |= {"listings": list(listings)}
        settings = ConversionSettings(
            Plan(load_config(build_endpoint_config(self.server, **entry) | {"documents": documents}))
        )
        write_json(Path("runtime"), Runtime(identity={"revision": entry.get("revision")}, endpoint=self.server.url))
        common_arguments = {
            "runtime": "runtime",
            "index": "index",
            "log": "log",
            "worker_count": 2,
            "conversion": "conversion",
        }
        for shard in settings.list_shard_wildcards():
            shard_settings = settings.get_shard_settings(msgspec.defstruct("Wildcards", shard)(**shard))
            convert_shard(
                **_build_arguments(
                    convert_shard, common_arguments | {"document_results": str(shard["shard_index"])}, shard_settings
                )
            )
        common_arguments["shard_results"] = list(map(str, range(len(listings))))
        finalize_conversion(
            **_build_arguments(finalize_conversion, common_arguments, settings.get_finalize_settings(None))
        )
        return read_json(Path("conversion"), Conversion)

    def read_markdown(self, name):
        return (self.output_directory / f"{name}.md").read_text()

    def read_json(self, name):
        return json.loads((self.output_directory / f"{name}.json").read_text())

    def write_image(self, name, width):
        self.input_directory.mkdir(exist_ok=True)
        make_marked_image((width, 80)).save(self.input_directory / name, "PNG")

    def write_pdf(self, name, widths, padding=0):
        """Write a PDF whose pages render at `widths` pixels. `padding` adds bytes, so that shards split the file."""
        with pymupdf.open() as document:
            for width in widths:
                document.new_page(width=width * 72 / 150, height=40).insert_text((2, 20), "Print")
            return write_file(self.input_directory / name, document.tobytes() + b"%" * padding + b"\n%%EOF")


def respond_with_error(width):
    return web.json_response({"error": {"message": "down"}}, status=400)


def get_causes_by_location(issues):
    return {(item.source, item.page): item.cause for item in issues}


def test_page_timeout_does_not_affect_other_pages(convert):
    write_endless_pdf(convert.input_directory / "endless.pdf")
    write_pdf(convert.input_directory / "fine.pdf")
    [(location, cause)] = get_causes_by_location(convert(timeout_seconds=2).failures).items()
    assert (location, "time limit of 2 s" in cause) == (("endless.pdf", 1), True)
    assert convert.read_markdown("endless.pdf").endswith("could not be rendered.\n\nWidth 105\n")
    assert convert.read_json("fine.pdf")["complete"]


def test_repeated_crashes_skip_remaining_pages(convert, monkeypatch):
    read_page_metadata = page_loader.read_page_metadata
    monkeypatch.setattr(
        page_loader,
        "read_page_metadata",
        lambda path, page_number: os._exit(11) if "bad" in path.name else read_page_metadata(path, page_number),
    )
    write_pdf(convert.input_directory / "bad.pdf", *["text"] * 30)
    write_pdf(convert.input_directory / "fine.pdf")
    convert()
    pages = [page["incomplete"] for page in convert.read_json("bad.pdf")["pages"]]
    assert ("crashed with status 11" in pages[0], "not tried" in pages[29]) == (True, True)
    assert convert.read_json("fine.pdf")["complete"]


def test_document_is_written_before_later_documents_are_requested(convert):
    for number in range(40):
        convert.write_image(f"{number:02d}.png", 100 + number)
    respond, is_written_by_width = convert.respond, {}
    convert.respond = lambda width: (
        is_written_by_width.setdefault(width, (convert.output_directory / "00.png.md").exists()),
        respond(width),
    )[1]
    convert(entry={"concurrency": 1})
    assert (is_written_by_width[100], is_written_by_width[139]) == (False, True)
    assert not [path for path in Path().rglob("*") if path.suffix in (".jpg", ".png", ".tar")]


@pytest.mark.parametrize("shard_count", [1, 4])
def test_page_order_is_independent_of_shard_count(convert, shard_count):
    widths = range(100, 1100, 25)
    convert.write_pdf("long.pdf", widths, padding=400_000)
    conversion = convert(shard_count)
    assert convert.read_markdown("long.pdf") == "\n".join(f"Width {width}\n" for width in widths)
    assert (len(convert.server.requests), conversion.counts["documents"], conversion.counts["pages"]) == (40, 1, 40)
    assert len(list(Path("resources/listings").iterdir())) == shard_count


def test_document_with_unchanged_content_is_skipped(convert, monkeypatch):
    path = convert.write_pdf("a.pdf", [100])
    convert()
    path.write_bytes(path.read_bytes())
    with monkeypatch.context() as patch:
        patch.setattr(page_loader, "read_page_metadata", lambda *_: 1 / 0)
        assert convert().counts["failures"] == 0
    original_stat = path.stat()
    convert.write_pdf("a.pdf", [200])
    os.utime(path, ns=(original_stat.st_atime_ns, original_stat.st_mtime_ns))
    convert()
    assert convert.read_markdown("a.pdf") == "Width 200\n"


@pytest.mark.parametrize("respond", [respond_with_error, lambda _: "", lambda _: "I'm sorry, I can't help with that."])
def test_run_without_text_retains_previous_output(convert, respond):
    convert.write_pdf("a.pdf", [100, 200])
    convert()
    before, respond_normally, convert.respond = (
        (convert.read_markdown("a.pdf"), convert.read_json("a.pdf")),
        convert.respond,
        respond,
    )
    failures = get_causes_by_location(convert(entry={"revision": "2"}).failures)
    assert (convert.read_markdown("a.pdf"), convert.read_json("a.pdf")) == before
    assert "previous output is retained" in failures["a.pdf", None]
    assert sorted(path.name for path in convert.output_directory.glob("a.*")) == ["a.pdf.json", "a.pdf.md"]

    convert.respond = respond_normally
    convert(entry={"revision": "3"})
    assert convert.read_markdown("a.pdf") == before[0]


def test_run_without_page_loss_replaces_incomplete_output(convert):
    convert.write_pdf("a.pdf", [100, 200])
    respond_normally, convert.respond = convert.respond, respond_with_error
    convert()
    convert.respond = lambda width: respond_with_error(width) if width == 200 else respond_normally(width)
    convert()
    assert convert.read_markdown("a.pdf").startswith("Width 100\n\n> **Incomplete.** Page 2")


def test_non_blank_page_without_output_is_incomplete(convert):
    responses = {
        100: "",
        125: "I'm sorry, but I can't transcribe this image.",
        150: "",
        175: format_block("Picture", BOX, ""),
    }
    for width in (100, 125, 175):
        convert.write_image(f"{width}.png", width)
    Image.new("L", (150, 80), "white").save(convert.input_directory / "150.png")
    convert.respond = responses.get
    assert set(get_causes_by_location(convert().failures)) == {("100.png", 1), ("125.png", 1)}
    assert [convert.read_json(f"{width}.png")["pages"][0]["flags"][:1] for width in responses] == [
        ["empty"],
        ["apology"],
        ["blank"],
        [],
    ]
    assert convert.read_markdown("100.png").startswith("> **Incomplete.**")


def test_tall_image_is_split_into_strips_between_lines(convert):
    draw = ImageDraw.Draw(image := Image.new("L", (300, 4500), "white"))
    for top in range(0, 4500, 45):
        draw.text((9, top + 9), f"Message {top}", font_size=24)
    convert.input_directory.mkdir()
    image.save(convert.input_directory / "chat.png")
    convert.respond = lambda _: (
        format_block("Page-header", (0, 0, 1, 0.1), "Top") + format_block("Text", (0, 0.1, 1, 1), "Rest")
    )
    assert convert().counts["pages"] == 1

    strips = [Image.open(io.BytesIO(request.image)) for request in convert.server.requests]
    assert (sum(strip.height for strip in strips), max(strip.height for strip in strips) <= 1500) == (4500, True)
    edges = [strip.crop((0, row, 300, row + 1)) for strip in strips for row in (0, strip.height - 1)]
    assert min(edge.convert("L").getextrema()[0] for edge in edges) > 200
    assert convert.read_markdown("chat.png").split() == ["Top", "Rest"] * len(strips)
    converted = convert.read_json("chat.png")
    bottoms = [item["box"][3] for item in converted["blocks"] if item["class"] == "Text"]
    assert (bottoms, len(bottoms)) == (sorted(bottoms), 2 * len(strips))
    assert bottoms[-1] == converted["pages"][0]["frame"]["height"] == 4500


def test_only_selected_pages_are_converted(convert):
    convert.write_pdf("long.pdf", [100, 125, 150, 175])
    convert.write_pdf("short.pdf", [200])
    conversion = convert(pages=[[4, 9], [2, 2]])
    assert (convert.read_markdown("long.pdf"), len(convert.server.requests)) == ("Width 125\n\nWidth 175\n", 2)
    converted = convert.read_json("long.pdf")
    assert ([page["page"] for page in converted["pages"]], converted["page_count"]) == ([2, 4], 4)
    assert not converted["complete"]
    assert (conversion.failures, list(get_causes_by_location(conversion.skipped))) == ([], [("short.pdf", None)])


def test_page_range_does_not_replace_a_conversion_with_other_pages(convert, capsys):
    convert.write_pdf("a.pdf", [100, 125, 150])
    convert(pages=[[1, 2]])
    assert (
        main(["convert", str(convert.input_directory), "--output", str(convert.output_directory), "--pages", "2-3"])
        == 1
    )
    assert "a.pdf.md: it has page 1" in capsys.readouterr().err
    assert convert.read_markdown("a.pdf") == "Width 100\n\nWidth 125\n"
    files, written_files = (
        find_files([convert.input_directory], ()),
        read_output_manifest(Path("written.jsonl")).values(),
    )
    require_no_page_loss([[1, 3]], files, convert.output_directory, written_files)


def test_converted_directory_has_no_documents(convert):
    convert.respond = lambda _: format_block("Picture", (0.1, 0.1, 0.9, 0.9))
    convert.write_image("a.png", 100)
    convert()
    write_file(convert.output_directory / "a.png.pictures/scan.png", b"user content")
    images = {
        file.name: file.skipped
        for file in find_files([convert.output_directory], ())
        if file.name.endswith((".png", ".jpg"))
    }
    assert images.pop("a.png.pictures/scan.png") is None
    assert {name.partition("/")[0] for name in images} == {"a.png.pictures", "report_files"}
    assert set(images.values()) == {"an image that parseproof wrote"}


def test_attachments_and_comments_are_reported(convert):
    with pymupdf.open(write_pdf(convert.input_directory / "a.pdf", PROSE)) as document:
        document.embfile_add("minutes\x1b.pdf", b"%PDF-")
        document[0].add_text_annot((9, 9), "Is this right?")
        document.saveIncr()
    conversion = convert()
    assert "minutes\\x1b.pdf" in get_causes_by_location(conversion.failures)["a.pdf", None]
    assert "comments" in get_causes_by_location(conversion.skipped)["a.pdf", 1]
    assert (convert.read_json("a.pdf")["complete"], convert.read_markdown("a.pdf").startswith("> **Incomplete.**")) == (
        False,
        True,
    )


@pytest.mark.parametrize("case", ["portfolio/portfolio.pdf", "broken-scan/broken-scan.pdf"])
def test_portfolio_and_corrupt_scan_are_failures(convert, shared, case):
    convert.input_directory.mkdir()
    shutil.copy(shared / "cases" / case, convert.input_directory / "a.pdf")
    assert convert().failures
    assert not convert.read_json("a.pdf")["complete"]


def test_report_has_thumbnails_and_preserves_user_files(convert, monkeypatch):
    monkeypatch.setattr(finalize, "MIN_IMAGE_COUNT", 2)
    user_file = write_file(convert.output_directory / "report_files/image-1.jpg", b"mine")
    for widths in ([100, 125, 150], [200, 225, 250]):
        convert.write_pdf("a.pdf", widths)
        convert()
    assert user_file.read_text() == "mine"
    assert sorted(Image.open(path).width for path in convert.output_directory.glob("report_files.2/*.jpg")) == [
        200,
        225,
    ]
    assert '"report_files.2"' in (convert.output_directory / "report.html").read_text()


def find_linked_paths(convert, name):
    directory = (convert.output_directory / name).parent
    return [directory / unquote(path) for path in re.findall(r"!\[\w+\]\((.*)\)", convert.read_markdown(name))]


@pytest.mark.parametrize("shard_count", [1, 2])
def test_pictures_are_saved_once_and_linked(convert, shard_count):
    with pymupdf.open() as document:
        for color in [(1, 0, 0), (0, 0, 1), (1, 0, 0)]:
            page = document.new_page(width=100, height=100)
            page.draw_rect((45, 45, 100, 100), color=color, fill=color)
        write_file(
            convert.input_directory / "in a folder/a (1).pdf", document.tobytes() + b"%" * 3_000_000 + b"\n%%EOF"
        )
    convert.respond = lambda width: format_block("Picture", (0.5, 0.5, 1, 1), "North\npier")
    assert not convert(shard_count).failures
    red, blue, repeated_red = find_linked_paths(convert, "in a folder/a (1).pdf")
    assert (red, red.parent.name) == (repeated_red, "a (1).pdf.pictures")
    assert [Image.open(path).getcolors()[0][1] for path in (red, blue)] == [(255, 0, 0), (0, 0, 255)]
    assert convert.read_markdown("in a folder/a (1).pdf").endswith(".png)\n\n> Text in the picture: North pier\n")
    blue.unlink()
    convert(shard_count)
    assert (blue.exists(), convert.server.requests) == (True, [])


def test_picture_directory_does_not_replace_user_file(convert):
    convert.write_image("a.png", 200)
    write_file(convert.output_directory / "a.png.pictures", b"mine")
    convert.respond = lambda width: format_block("Picture", (0, 0, 0.5, 0.5), "")
    convert()
    [picture] = find_linked_paths(convert, "a.png")
    assert (picture.parent.name, Image.open(picture).size) == ("a.png.pictures.2", (101, 40))
    assert (convert.output_directory / "a.png.pictures").read_bytes() == b"mine"


def test_page_marks_and_footers_are_written_from_cached_responses(convert):
    convert.write_pdf("a.pdf", [101, 102])
    halves = {101: "It must on no account be", 102: "sold."}
    convert.respond = lambda width: (
        format_block("Text", BOX, halves[width]) + format_block("Page-footer", (0, 0.9, 1, 1), "Foot")
    )
    convert()
    assert convert.read_markdown("a.pdf") == "It must on no account be sold.\n"
    assert [block["text"] for block in convert.read_json("a.pdf")["blocks"]] == [
        halves[101],
        "Foot",
        halves[102],
        "Foot",
    ]
    convert(page_marks=True, keep_furniture=True)
    assert convert.read_markdown("a.pdf").split("\n\n") == [
        *["<!-- page 1 -->", halves[101], "Foot", "<!-- page 2 -->", halves[102], "Foot\n"]
    ]
    assert convert.server.requests == []


def test_pipe_tables_are_written_from_cached_responses(convert):
    convert.write_image("a.png", 100)
    convert.respond = lambda width: format_block(
        "Table", BOX, "<table><tr><th>Port</th></tr><tr><td>Leith</td></tr></table>"
    )
    convert()
    assert convert.read_markdown("a.png").startswith("<table>")
    convert(pipe_tables=True)
    assert (convert.read_markdown("a.png"), convert.server.requests) == ("| Port |\n| --- |\n| Leith |\n", [])


def test_plain_text_setting_escapes_markdown(convert):
    convert.write_image("a.png", 100)
    convert.respond = lambda width: format_block("Text", BOX, "- 40 **kg**")
    convert()
    assert convert.read_markdown("a.png") == "- 40 **kg**\n"
    convert(entry={"plain_text": True})
    assert convert.read_markdown("a.png") == "\\- 40 \\*\\*kg\\*\\*\n"
