"""Read the responses in DocTags, the markup of Docling's models, that parseproof 0.2 modified and stored.

When that release completed a truncated response, it re-encoded the page: a table as LaTeX, and a chart as
`<chart type="...">` followed by a Markdown table. The model itself writes both in OTSL, DocTags' table notation.
"""

import re

from parseproof.document import elements
from parseproof.document.box import Box
from parseproof.document.markup.latex import BEGIN_TABULAR
from parseproof.document.page import Chart, Element, Kind
from parseproof.document.text import Text

_LEGACY_CHART = re.compile(r'<chart type="(?P<type>\w++)">\n(?P<markdown>.*)', re.DOTALL)


def read_legacy_table(kind: Kind, box: Box | None, text: str) -> Element | None:
    """Return the table in an element's `text`, or None unless `text` has release 0.2's format."""
    return elements.markdown(kind, box, text) if text.startswith(BEGIN_TABULAR) else None


def read_legacy_chart(box: Box | None, text: str) -> Element | None:
    """Return the chart in an element's `text`, or None unless `text` has release 0.2's format."""
    match = _LEGACY_CHART.fullmatch(text)
    return Element(Kind.CHART, box, (Chart(match["type"], (Text(match["markdown"]),)),)) if match else None
