"""Read and write Nemotron's prompt tokens, coordinate tokens (`<x_0.1><y_0.2>`) and class tokens (`<class_Text>`)."""

import re

from parseproof.document.box import Box

PARSE_PROMPT = "</s><s><predict_bbox><predict_classes><output_markdown><predict_text_in_pic>"
# Requests boxes and classes without text.
DETECTION_PROMPT = "</s><s><predict_bbox><predict_classes><output_no_text><predict_no_text_in_pic>"

CORNER_PATTERN = r"<x_([^<>]*+)><y_([^<>]*+)>"  # captures x and y, which may not be valid numbers
COORDINATE_PATTERN = r"[0-9]++(?:\.[0-9]++)?"

_ECHOED_PROMPT = re.compile(rf"\A(?:<pad>\s*+)?(?:{PARSE_PROMPT}|{DETECTION_PROMPT})")


def strip_prompt_echo(raw_out: str) -> str:
    """Remove the echoed prompt and the end token, which Transformers includes in the response text `raw_out`."""
    return _ECHOED_PROMPT.sub("", raw_out.strip()).removesuffix("</s>")


def read_box(*corners: float) -> Box:
    """Return the box between `corners` (x1, y1, x2, y2, normally fractions of the page), clipped to the page."""
    x1, y1, x2, y2 = corners
    if 0 <= x1 <= x2 <= 1 and 0 <= y1 <= y2 <= 1:
        return Box(round(x1, 6), round(y1, 6), round(x2, 6), round(y2, 6))
    # A value up to 1.5 is a fraction that overshoots the page. A larger one means that the unit is 1/1000 of the page.
    scale = 1000 if 1.5 < max(corners) <= 1000 else 1
    return Box.from_corners(*[round(corner / scale, 6) for corner in corners])


def write_block(label: str, box: Box | None, body: str) -> str:
    """Format one element as the model would. Coordinates have up to six decimal places, or are `?` without a `box`."""
    x1, y1, x2, y2 = [f"{value:.6f}".rstrip("0").rstrip(".") for value in box] if box else ["?"] * 4
    return f"<x_{x1}><y_{y1}>{body}<x_{x2}><y_{y2}><class_{label}>"
