"""Generate the synthetic sample pages that only ParseBench 2 needs: one with underlined text, and two forms."""

import pymupdf
from pymupdf import Rect

from parseproof.document.box import Box
from parseproof.sample.ground_truth import SampleElement, SamplePage
from parseproof.sample.pages import HEIGHT, WIDTH
from parseproof.sample.typesetting import TEXT_COLOUR, TextStyle, draw_text

# Each form's values by label. A boolean is a checkbox, and an empty string is a blank field.
FORM_FIELDS: dict[str, dict[str, str | bool]] = {
    "mooring-application": {
        "Vessel name": "Morning Tern",
        "Length in metres": "8.4",
        "Registration number": "GW-20417",
        "Previous harbour": "",
        "Shore power needed": True,
        "Winter storage needed": False,
    },
    "workshop-booking": {
        "Member number": "5162",
        "Machine": "Wood lathe",
        "Hours booked": "3",
        "Purchase order": "",
        "Induction completed": True,
        "Assistant requested": False,
    },
}
# Each line's text before the underlined span, the span, and the text after it.
_NOTICE_LINES = [
    ("Plot rents are due by ", "the first of March", " each year."),
    ("The water is turned off ", "from November to April", " because of frost."),
    ("Bonfires are allowed ", "only after dusk", " and must be attended."),
]
_BODY_STYLE = TextStyle(size=10)
# Positions and distances on the page, in points.
_LEFT = 40
_VALUE_LEFT = 160
_RIGHT = WIDTH - 40
_TITLE_TOP = 50
_FIRST_LINE_TOP = 100
_LINE_SPACING = 32
_CHECKBOX_SIZE = 10


def build_extra_pages() -> list[SamplePage]:
    return list(map(_build_page, ["allotment-notice", *FORM_FIELDS]))


def _build_page(name: str) -> SamplePage:
    title = name.replace("-", " ").capitalize()
    with pymupdf.open() as document:
        page = document.new_page(width=WIDTH, height=HEIGHT)
        bounds = draw_text(page, title, TextStyle(size=19, bold=True), _LEFT, _TITLE_TOP, _RIGHT)
        elements = [_build_element("Title", bounds, title, f"# {title}")]
        if name in FORM_FIELDS:
            for index, (label, value) in enumerate(FORM_FIELDS[name].items()):
                elements.append(_draw_field(page, label, value, _FIRST_LINE_TOP + index * _LINE_SPACING))
        else:
            for index, parts in enumerate(_NOTICE_LINES):
                elements.append(_draw_underlined_line(page, *parts, _FIRST_LINE_TOP + index * _LINE_SPACING))
        pdf = document.tobytes(garbage=3, deflate=True, no_new_id=True)
        return SamplePage(name, kind="text", pdf=pdf, elements=tuple(elements))


def _draw_field(page: pymupdf.Page, label: str, value: str | bool, top: float) -> SampleElement:
    if isinstance(value, bool):
        outline = Rect(_LEFT, top, _LEFT + _CHECKBOX_SIZE, top + _CHECKBOX_SIZE)
        bounds = draw_text(page, label, _BODY_STYLE, outline.x1 + 6, top, _RIGHT)
        if value:
            page.draw_line(outline.top_left, outline.bottom_right, color=TEXT_COLOUR)
            page.draw_line(outline.top_right, outline.bottom_left, color=TEXT_COLOUR)
        text = f"[{'x' if value else ' '}] {label}"
    else:
        outline = Rect(_VALUE_LEFT, top - 4, _RIGHT, top + 15)
        bounds = draw_text(page, f"{label}:", _BODY_STYLE, _LEFT, top, _VALUE_LEFT)
        if value:
            draw_text(page, value, _BODY_STYLE, outline.x0 + 5, top, _RIGHT)
        text = f"{label}: {value}".strip()
    page.draw_rect(outline, color=TEXT_COLOUR, width=0.6)
    return _build_element("Text", bounds | outline, text, text)


def _draw_underlined_line(page: pymupdf.Page, before: str, span: str, after: str, top: float) -> SampleElement:
    text = f"{before}{span}{after}"
    bounds = draw_text(page, text, _BODY_STYLE, _LEFT, top, _RIGHT)
    [span_bounds] = page.search_for(span)
    page.draw_line((span_bounds.x0, bounds.y1), (span_bounds.x1, bounds.y1), color=TEXT_COLOUR, width=0.6)
    return _build_element("Text", bounds, text, f"{before}<u>{span}</u>{after}")


def _build_element(class_name: str, bounds: Rect, text: str, markdown: str) -> SampleElement:
    box = Box(bounds.x0 / WIDTH, bounds.y0 / HEIGHT, bounds.x1 / WIDTH, bounds.y1 / HEIGHT)
    return SampleElement(class_name, box, text, markdown)
