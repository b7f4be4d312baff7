"""Convert a page's blocks to Markdown as NVIDIA's pipeline does, after the crops' blocks are merged into the page's.

A block is one box of Nemotron's response, and its body is the text between its coordinate tokens.
"""

import re
from collections.abc import Sequence

from parseproof.document.block import Block
from parseproof.document.page import Element, Kind
from parseproof.document.text import Text
from parseproof.parsers.nemotron.published import charts
from parseproof.parsers.nemotron.published.blocks import NO_CLASS_LABEL
from parseproof.parsers.nemotron.published.html import rewrite_tables
from parseproof.parsers.nemotron.published.tables import convert_tables
from parseproof.postprocess.charts import pair_captions
from parseproof.postprocess.writer import BULLETS

_CONTINUATION_TOKEN = "<tbc>"  # the model's "to be continued" marker
_BULLET = re.compile(rf"\A\s*+[{BULLETS}][ \t]++")
# NVIDIA's pipeline searches the whole response for charts, so the bodies are joined with a token that none can contain.
_BODY_SEPARATOR = "<class_0>"


def revise(elements: Sequence[Element]) -> list[Element]:
    """Return `elements` with their tables and charts as HTML, and with each chart's caption moved into the chart.

    The Markdown writer adds `#` to headings later. Each element's `source` has the text that is stored with its box.
    """
    if len(elements) > 1:  # a response that has no block token is used only if it is the only element
        elements = [element for element in elements if element.label != NO_CLASS_LABEL]
    trimmed_elements = [_trim_element(element, element.text) for element in elements]
    bodies = [rewrite_tables(element.text) for element in elements]
    caption_index_by_chart = pair_captions(trimmed_elements, lambda chart, text: charts.can_use_title(chart.text, text))
    for chart_index, caption_index in caption_index_by_chart.items():
        bodies[chart_index] = charts.add_title(bodies[chart_index], trimmed_elements[caption_index].text)
        bodies[caption_index] = ""

    if any("<chart" in body for body in bodies):
        bodies = charts.convert_panels(_BODY_SEPARATOR.join(bodies)).split(_BODY_SEPARATOR)
        for index, element in enumerate(elements):
            if element.kind is Kind.CHART and element.box:
                bodies[index] = charts.convert_titled_tables(bodies[index])
        bodies = charts.add_subtitles(_BODY_SEPARATOR.join(bodies)).split(_BODY_SEPARATOR)
    return [_finalize_element(element, body) for element, body in zip(trimmed_elements, bodies, strict=True)]


def _trim_element(element: Element, body: str) -> Element:
    """Return `element` with `body` as its source text, without continuation tokens and surrounding whitespace."""
    assert element.source
    text = body.replace(_CONTINUATION_TOKEN, "").strip()
    if text == body and element.label:
        return element
    return Element(element.kind, element.box, source=Block(element.label or "Text", element.source.box, text))


def _finalize_element(element: Element, body: str) -> Element:
    """Return `element` with the Markdown for `body`.

    A list item becomes `Kind.TEXT` and a table `Kind.OTHER`, so that the Markdown writer does not reformat them.
    """
    kind, source = element.kind, element.source
    if kind is Kind.LIST_ITEM:
        kind, body = Kind.TEXT, _BULLET.sub("- ", body)
    markdown = convert_tables(body.replace(_CONTINUATION_TOKEN, "").strip())
    if kind in (Kind.TABLE, Kind.OTHER):  # no text is stored with the box of an unknown class or a non-HTML table
        stored_text = "" if kind is Kind.OTHER else markdown if body == element.text else convert_tables(element.text)
        source = Block(element.label, element.box, stored_text if "<table" in stored_text.lower() else "")
        kind = Kind.OTHER
    elif kind is element.kind and markdown == element.text and element.parts:
        return element
    return Element(kind, element.box, (Text(markdown),) if markdown else (), source=source)
