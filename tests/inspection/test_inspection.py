import os
import subprocess
import textwrap

import pytest
from msgspec.structs import replace
from PIL import Image, ImageDraw

from parseproof.formats.pages import Inspection
from parseproof.inspection import job as inspection
from parseproof.pages.images import encode_page
from parseproof.pages.tars import write_tar
from parseproof.provenance.code import PACKAGE_DIRECTORY
from parseproof.storage import read_rows, write_rows
from tests.support.workflow import ensure_stage_python

BLANK_PAGE = Image.new("RGB", (620, 880), "white")


def make_text_page(text):
    image = BLANK_PAGE.copy()
    ImageDraw.Draw(image).text((60, 80), textwrap.fill(text, 70), fill="black", font_size=15)
    return image


TEXT_PAGE = make_text_page(
    "The survey covered three orchards in the valley, and each was visited twice during the harvest. " * 20
)


def write_manifest(directory, images, text_rotations=None):
    """Return the paths of a manifest of `images` and of its inspections. `text_rotations` is by image index."""
    manifest = directory / "manifest.jsonl"
    pages = [
        (f"page{index}", replace(encode_page(image), text_rotation=(text_rotations or {}).get(index)))
        for index, image in enumerate(images)
    ]
    write_rows(manifest, write_tar(directory / "pages.tar", manifest, pages))
    return manifest, directory / "inspections.jsonl"


def read_inspections(inspections):
    rows = list(read_rows(inspections, Inspection))
    assert [row.key for row in rows] == [f"page{index}" for index in range(len(rows))]
    return [(row.blank, row.rotation) for row in rows]


@pytest.mark.parametrize("blank", [True, False])
@pytest.mark.parametrize("rotation", [True, False])
def test_blank_and_rotation_checks_are_enabled_independently(tmp_path, monkeypatch, blank, rotation):
    monkeypatch.setattr(inspection, "find_rotation", lambda _: 180)
    manifest, inspections = write_manifest(tmp_path, [TEXT_PAGE, BLANK_PAGE, TEXT_PAGE, TEXT_PAGE], {0: 90, 3: 0})
    stats = inspection.inspect_pages(manifest, inspections, blank, rotation, worker_count=2)
    assert read_inspections(inspections) == [(False, 90 * rotation), (blank, 0), (False, 180 * rotation), (False, 0)]
    assert stats == {"pages": 4, "blank": blank, "turned": 2 * rotation, "not_inspected": 0}


def test_page_with_text_layer_is_not_opened(tmp_path):
    manifest, inspections = write_manifest(tmp_path, [TEXT_PAGE], {0: 270})
    (tmp_path / "pages.tar").unlink()
    inspection.inspect_pages(manifest, inspections, True, True, worker_count=1)
    assert read_inspections(inspections) == [(False, 270)]


def test_detector_crash_affects_only_its_page(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(inspection, "find_rotation", lambda image: 90 if image.width > image.height else os._exit(1))
    manifest, inspections = write_manifest(tmp_path, [TEXT_PAGE, TEXT_PAGE.rotate(90, expand=True)])
    assert inspection.inspect_pages(manifest, inspections, True, True, worker_count=1)["not_inspected"] == 1
    assert read_inspections(inspections) == [(False, 0), (False, 90)]
    assert "page0 could not be inspected" in caplog.text


@pytest.mark.workflow
def test_rotation_is_detected_unless_ambiguous(tmp_path):
    rotated_pages = [TEXT_PAGE.rotate(degrees, expand=True) for degrees in (0, 90, 180, 270)]  # anticlockwise
    disc = BLANK_PAGE.copy()
    ImageDraw.Draw(disc).ellipse((110, 240, 510, 640), fill="black")
    manifest, inspections = write_manifest(
        tmp_path, [*rotated_pages, disc, make_text_page("o"), TEXT_PAGE.crop((60, 80, 400, 100))]
    )
    code = (
        "import pathlib, sys; from parseproof.inspection.job import inspect_pages; "
        "assert not inspect_pages(*map(pathlib.Path, sys.argv[1:]), True, True, 1)['not_inspected']"
    )
    environment = os.environ | {"PYTHONPATH": str(PACKAGE_DIRECTORY.parent)}
    subprocess.run([ensure_stage_python("inspect"), "-c", code, manifest, inspections], env=environment, check=True)
    assert read_inspections(inspections) == [(False, degrees) for degrees in (0, 90, 180, 270, 0, 0, 0)]
