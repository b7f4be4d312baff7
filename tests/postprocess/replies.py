"""Helpers that format a response and build its prediction."""

from parseproof.document.box import Box, Window
from parseproof.formats.replies import CropReply, Reply
from parseproof.parsers import load_decoder
from parseproof.postprocess import page
from tests.postprocess.fragments import CONVENTIONS

DEFAULT_BOX = (0.1, 0.4, 0.9, 0.8)


def format_block(label, text, box=DEFAULT_BOX):
    return f"<x_{box[0]}><y_{box[1]}>{text}<x_{box[2]}><y_{box[3]}><class_{label}>\n\n"


def format_tabular(*rows, columns=None):
    declared = "c" * (columns or rows[0].count(" & ") + 1)
    return f"\\begin{{tabular}}{{{declared}}}\n" + "".join(f"{row}\\\\\n" for row in rows) + "\\end{tabular}"


def format_chart(*lines):
    return "\n".join(['<chart type="bar">', *lines, "</chart>"])


def make_crop(raw_out, label="Table", **fields):
    """Build a crop response. By default the crop covers the whole page, so its boxes are in page coordinates."""
    fields = {"key": "page", "box": Box(*DEFAULT_BOX), "window": Window(0, 0, 1000, 2000), **fields}
    return CropReply(raw_out=raw_out, label=label, page_size=(1000, 2000), **fields)


def build_prediction(raw_out, conventions="parsebench", protocol="nemotron", crops=(), **fields):
    reply = Reply(key="page", raw_out=raw_out, **fields)
    resolved_conventions = CONVENTIONS[conventions]
    return page.render_page(reply, crops, load_decoder(protocol, resolved_conventions.published), resolved_conventions)


def build_markdown(*arguments, **options):
    """Return the prediction's Markdown without unit spans, to keep expected values short."""
    return build_prediction(*arguments, **options).markdown.replace(' colspan="1"', "").replace(' rowspan="1"', "")
