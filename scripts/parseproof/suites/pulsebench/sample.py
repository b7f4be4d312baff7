"""Write a small dataset in PulseBench-Tab's file format, from the tables of parseproof's generated sample pages."""

from pathlib import Path

import pyarrow as pa
import pymupdf
from pyarrow import parquet

from parseproof.document.box import Box
from parseproof.sample.pages import HEIGHT, WIDTH, build_sample_pages

DPI = 200
MARGIN_POINTS = 6


def write_sample(root: Path) -> None:
    tables = [(page, element) for page in build_sample_pages() for element in page.elements if element.table]
    rows = [
        {
            "sample_id": f"english_{number:04}",
            "image": {"bytes": _render_crop(page.pdf, element.box), "path": f"english_{number:04}.png"},
            "ground_truth_html": element.markdown,
            "language": "english",
        }
        for number, (page, element) in enumerate(tables, 1)
    ]
    (root / "data").mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.Table.from_pylist(rows), root / "data/train-00000-of-00001.parquet")


def _render_crop(pdf: bytes, box: Box) -> bytes:
    """Return a PNG of `box`, which is in fractions of a page of `WIDTH` by `HEIGHT` points."""
    clip = (
        box.x1 * WIDTH - MARGIN_POINTS,
        box.y1 * HEIGHT - MARGIN_POINTS,
        box.x2 * WIDTH + MARGIN_POINTS,
        box.y2 * HEIGHT + MARGIN_POINTS,
    )
    with pymupdf.open(stream=pdf) as document:
        return bytes(document[0].get_pixmap(dpi=DPI, clip=clip).tobytes("png"))
