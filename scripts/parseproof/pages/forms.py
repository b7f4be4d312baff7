"""Make the values of PDF form fields visible, and convert fields and annotations to ordinary page content.

A field (widget) has a value and, separately, an appearance: a stored drawing, which may be missing, outdated or
clipped. Converting them to page content is called flattening, or `bake` in PyMuPDF.
"""

import html
from collections.abc import Sequence
from typing import Any

import pymupdf
from pymupdf import mupdf

from parseproof.formats.documents import UnrenderedContent
from parseproof.pages.text_layer import extract_raw_text

type ButtonState = tuple[pymupdf.Rect, bool]  # a check box's or radio button's rectangle, and whether it is selected

_TEXT_WIDGET_TYPES = (pymupdf.PDF_WIDGET_TYPE_TEXT, pymupdf.PDF_WIDGET_TYPE_COMBOBOX)
_BUTTON_WIDGET_TYPES = (pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
_MAX_BUTTON_SIDE_POINTS = 24
_MAX_BUTTON_ASPECT_RATIO = 1.25
_BUTTON_STROKE_POINTS = 0.7
_LINE_HEIGHT_FACTOR = 1.3  # times the font size
_HIDDEN_FLAGS = pymupdf.PDF_ANNOT_IS_HIDDEN | pymupdf.PDF_ANNOT_IS_NO_VIEW
_DEFAULT_FONT_POINTS, _MIN_LEGIBLE_FONT_POINTS = 11, 4


def redraw_values(document: pymupdf.Document, page_number: int) -> list[UnrenderedContent]:
    """Hide each field whose appearance does not show its value, and draw the value in its box, scaled to fit.

    `page_number` starts at 1. Returns an entry for each value that is then too small to read, whose `is_data_loss`
    reports the omission as a failure. Only the in-memory `document` changes.
    """
    page, illegible_values = document[page_number - 1], []
    if not page.first_widget:
        return []
    needs_appearances = document.xref_get_key(document.pdf_catalog(), "AcroForm/NeedAppearances")[1] == "true"
    for field in [field for field in page.widgets(_TEXT_WIDGET_TYPES) if _is_misdrawn(field, needs_appearances)]:
        font_size = field.text_fontsize or _DEFAULT_FONT_POINTS
        # `/MK/R` is the field's rotation in degrees.
        rotation = mupdf.pdf_to_int(mupdf.pdf_dict_getp(mupdf.pdf_annot_obj(field._annot.this), "MK/R"))
        style = f"* {{font-family: sans-serif; font-size: {font_size}px; white-space: pre-wrap; margin: 0}}"
        box = field.rect
        if (
            not (rotation or field.field_flags & pymupdf.PDF_TX_FIELD_IS_MULTILINE)
            and len(field.field_value) * font_size < box.width
        ):
            # Center a single line vertically, to align it with its label.
            box.y0 += max(0, box.height - _LINE_HEIGHT_FACTOR * font_size) / 2
        _, scale = page.insert_htmlbox(box, html.escape(field.field_value), css=style, rotate=rotation // 90 * 90)
        # Hide the original field by setting its annotation flags, `/F`.
        mupdf.pdf_dict_put_int(mupdf.pdf_annot_obj(field._annot.this), mupdf.pdf_new_name("F"), _HIDDEN_FLAGS)
        if scale < 1 and font_size * scale < _MIN_LEGIBLE_FONT_POINTS:
            illegible_values.append(
                UnrenderedContent(
                    f"the value of the field {field.field_name} is too long for its box", is_data_loss=True
                )
            )
    return illegible_values


def drop_hidden_fields(page: pymupdf.Page) -> None:
    field = page.first_widget
    while field:
        field = page.delete_widget(field) if mupdf.pdf_annot_flags(field._annot.this) & _HIDDEN_FLAGS else field.next


def flatten_annotations(document: pymupdf.Document) -> None:
    """Move the visible annotations and fields of a one-page `document` into its page's content."""
    page = document[0]
    if not (page.first_widget or page.first_annot):
        return
    drop_hidden_fields(page)  # `bake` would also draw the annotations that a flag or a disabled layer hides
    buttons = get_button_states(page)
    for annotation in [*page.annots(), *(field._annot for field in page.widgets())]:
        if mupdf.fz_display_list_is_empty(mupdf.pdf_new_display_list_from_annot(annotation.this)):
            mupdf.pdf_delete_annot(mupdf.pdf_page_from_fz_page(page.this), annotation.this)
    del page  # release the page before `bake` rewrites it
    document.bake()
    draw_buttons(document[0], buttons)


def get_button_states(page: pymupdf.Page) -> list[ButtonState]:
    """Return the rectangle of each check box and radio button on `page`, and whether it is selected.

    A button is omitted unless it is a small square that overlaps no word.
    """
    states = []
    fields = list(page.widgets(_BUTTON_WIDGET_TYPES))
    words = page.get_text("words") if fields else ()  # tuples of four coordinates and the text
    label_boxes = [word[:4] for word in words if _is_label_word(word[4])]
    for field in fields:
        rect, annotation = field.rect, mupdf.pdf_annot_obj(field._annot.this)
        short_side, long_side = sorted((rect.width, rect.height))
        center_x, center_y = (rect.tl + rect.br) / 2
        if long_side < min(_MAX_BUTTON_SIDE_POINTS, _MAX_BUTTON_ASPECT_RATIO * short_side) and not any(
            left <= center_x < right and top <= center_y < bottom for left, top, right, bottom in label_boxes
        ):
            # `/AS` is the appearance state: `Off`, or the name of the selected state.
            state = mupdf.pdf_to_name(mupdf.pdf_dict_gets(annotation, "AS")) or field.field_value
            states.append((rect, state not in ("Off", "", False, None)))
    return states


def draw_buttons(page: pymupdf.Page, buttons: Sequence[ButtonState]) -> None:
    """Draw each of `buttons` as an opaque square, with a cross if it is selected.

    A widget's own appearance often has no outline, and is empty unless it is selected.
    """
    if not buttons:
        return
    shape = page.new_shape()
    for rect, is_selected in buttons:
        shape.draw_rect(rect)
        shape.finish(width=_BUTTON_STROKE_POINTS, color=(0, 0, 0), fill=(1, 1, 1))
        if is_selected:
            shape.draw_line(rect.tl, rect.br)
            shape.draw_line(rect.bl, rect.tr)
            shape.finish(width=_BUTTON_STROKE_POINTS, color=(0, 0, 0), closePath=False)
    shape.commit()


def _is_label_word(word: str) -> bool:
    """Return whether `word` has more than one letter or digit.

    A single character inside a button is its check mark, which a symbol font often encodes as a letter or a digit.
    """
    return len(_filter_alphanumeric(word)) > 1


def _is_misdrawn(field: Any, needs_appearances: bool) -> bool:
    """Return whether the appearance of `field` does not show its value.

    `needs_appearances` is the form's `/NeedAppearances` flag, which declares that stored appearances are outdated.
    """
    annotation, value = field._annot.this, _filter_alphanumeric(field.field_value or "")
    is_password = field.field_flags & pymupdf.PDF_TX_FIELD_IS_PASSWORD
    if not value or is_password or field.rect.is_empty or mupdf.pdf_annot_flags(annotation) & _HIDDEN_FLAGS:
        return False
    appearance_text = _filter_alphanumeric(_extract_appearance_text(annotation))
    if appearance_text == value:
        # MuPDF synthesizes an appearance if the stored one, `/AP`, is missing or outdated. It then draws characters
        # outside Windows-1252 too low, so they are clipped.
        is_synthesized = needs_appearances or not mupdf.pdf_is_dict(
            mupdf.pdf_dict_gets(mupdf.pdf_annot_obj(annotation), "AP")
        )
        return is_synthesized and field.field_value.encode("cp1252", "ignore").decode("cp1252") != field.field_value
    # An appearance may legitimately differ, as a formatted number or a combo box's label does. It is wrong only if it
    # is empty, or if it belongs to a text field and is outdated or clipped.
    return not appearance_text or (
        field.field_type == pymupdf.PDF_WIDGET_TYPE_TEXT and (needs_appearances or value.startswith(appearance_text))
    )


def _extract_appearance_text(annotation: Any) -> str:
    display_list = pymupdf.DisplayList(mupdf.pdf_new_display_list_from_annot(annotation))
    return extract_raw_text(display_list)


def _filter_alphanumeric(text: str) -> str:
    return "".join(filter(str.isalnum, text))
