"""Generate pages, and the response that each model would return for them."""

import json
from html import escape
from random import Random
from typing import NamedTuple

PROTOCOLS = ("chandra", "dots", "infinity", "lightonocr", "deepseek", "olmocr", "mineru")
IMAGE_SIZE = (1700, 2200)
RESIZED_SIZE = (1708, 2212)  # IMAGE_SIZE after dots.mocr's server has resized it
# The start of olmOCR's response. Format it with (is_rotation_valid, rotation_correction).
FRONT_MATTER = """---
primary_language: en
is_rotation_valid: {}
rotation_correction: {}
is_table: False
is_diagram: False
---
"""

# Each model's label for each class, in the order of PROTOCOLS. olmOCR has no labels.
LABELS = {
    "Page-header": ("Page-Header", "Page-header", "header", "header", "header", "", "header"),
    "Title": ("Section-Header", "Title", "title", "title", "title", "", "title"),
    "Text": ("Text", "Text", "text", "text", "text", "", "text"),
    "Formula": ("Equation-Block", "Formula", "formula", "formula", "equation", "", "equation"),
    "Caption": ("Caption", "Caption", "table_caption", "caption", "table_caption", "", "table_caption"),
    "Table": ("Table", "Table", "table", "table", "table", "", "table"),
    "Picture": ("Image", "Picture", "figure", "image", "image", "", "image"),
    "Footnote": ("Footnote", "Footnote", "page_footnote", "footnote", "footnote", "", "page_footnote"),
}


class GeneratedBlock(NamedTuple):
    label: str
    box: tuple[int, int, int, int]  # in thousandths
    text: str  # HTML for a table, LaTeX for a formula, and plain text otherwise


def generate_phrase(rng, min_words, max_words):
    sizes = (rng.randint(2, 9) for _ in range(rng.randint(min_words, max_words)))
    return " ".join("".join(rng.choices("etaoinshrdlucé", k=size)) for size in sizes)


def generate_page(seed, paragraphs=(8, 24)):
    """Generate a page's blocks. `paragraphs` is the range of the paragraph count. An even `seed` adds a table."""
    rng = Random(seed)
    parts = [("Page-header", generate_phrase(rng, 2, 6)), ("Title", generate_phrase(rng, 2, 8))]
    parts += [("Text", generate_phrase(rng, 5, 50)) for _ in range(rng.randint(*paragraphs))]
    parts += [("Formula", rf"\frac{{a}}{{b}} = x^{rng.randrange(9)}"), ("Picture", "")]
    if seed % 2 == 0:
        width, height = rng.randint(3, 10), rng.randint(4, 30)
        rows = [
            [generate_phrase(rng, 1, 3), *(str(rng.randrange(9000)) for _ in range(width - 1))] for _ in range(height)
        ]
        cells = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        parts += [("Caption", generate_phrase(rng, 4, 12)), ("Table", f"<table>{cells}</table>")]
    parts.append(("Footnote", generate_phrase(rng, 4, 12)))
    step = 1000 // len(parts)
    return [
        GeneratedBlock(label, (100, index * step, 900, (index + 1) * step - 2), text)
        for index, (label, text) in enumerate(parts)
    ]


def build_response(protocol, blocks):
    labelled = [(LABELS[block.label][PROTOCOLS.index(protocol)], block) for block in blocks]
    match protocol:
        case "chandra":
            return "".join(build_div(label, _format_html(block), block.box) for label, block in labelled)
        case "dots":
            return json.dumps(
                [_build_json_block(label, block, RESIZED_SIZE) for label, block in labelled], ensure_ascii=False
            )
        case "infinity":
            json_blocks = [_build_json_block(label, block, (1000, 1000)) for label, block in labelled]
            return f"```json\n{json.dumps(json_blocks)}\n```"
        case "lightonocr":
            template = "![{}]({},{},{},{}) {}"
            return "\n\n".join(template.format(label, *block.box, _format_markdown(block)) for label, block in labelled)
        case "deepseek":
            return "\n\n".join(
                build_deepseek_block(label, _format_markdown(block), block.box) for label, block in labelled
            )
        case "olmocr":
            return FRONT_MATTER.format(True, 0) + "\n\n".join(filter(None, map(_format_markdown, blocks)))
    return json.dumps(
        [
            {
                "type": label,
                "bbox": [edge / 1000 for edge in block.box],
                "angle": 0,
                "content": _format_markdown(block) or None,
            }
            for label, block in labelled
        ]
    )


def build_div(label, html, box=(100, 200, 900, 300)):
    return '<div data-bbox="{} {} {} {}" data-label="{}">{}</div>'.format(*box, label, html)


def build_deepseek_block(label, text, box=(100, 200, 900, 300)):
    return f"<|ref|>{label}<|/ref|><|det|>[{list(box)}]<|/det|>\n{text}"


def build_mineru_layout(label, box, rotation="up"):
    corners = " ".join(f"{edge:03}" for edge in box)
    return f"<|box_start|>{corners}<|box_end|><|ref_start|>{label}<|ref_end|><|rotate_{rotation}|>"


def _build_json_block(label, block, size):
    corners = [round(edge * side / 1000) for edge, side in zip(block.box, size * 2, strict=True)]
    return {"bbox": corners, "category": label, "text": block.text}


def _format_markdown(block):
    return f"$${block.text}$$" if block.label == "Formula" else block.text


def _format_html(block):
    templates = {"Title": "<h1>{}</h1>", "Formula": '<math display="block">{}</math>', "Picture": '<img alt=""/>'}
    return block.text if block.label == "Table" else templates.get(block.label, "<p>{}</p>").format(escape(block.text))
