"""Render selected parts of a PDF page: only its graphics, only its text, or some of its text operations.

A display list is MuPDF's recording of a page's drawing calls, and a device is an object that receives those calls. This
module replays a display list to devices that filter or label the calls. `visibility.py` uses it to detect hidden text.
"""

from collections.abc import Callable, Container, Iterable
from functools import partial
from typing import Any

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import _mupdf, mupdf

type Pixels = NDArray[np.uint8]

# The names of the callbacks of a MuPDF device.
_TEXT_CALLS = ("fill_text", "stroke_text")
_GRAPHICS_CALLS = (
    *("fill_path", "stroke_path", "fill_shade", "fill_image", "fill_image_mask"),
    *("clip_path", "clip_stroke_path", "clip_text", "clip_stroke_text", "clip_image_mask", "pop_clip"),
    *("begin_mask", "end_mask", "begin_group", "end_group", "begin_tile", "end_tile"),
)
_OTHER_CALLS = ("set_default_colorspaces", "ignore_text", "begin_metatext", "end_metatext")


class Renderer:
    """Render one display list repeatedly, always to the same grid of about `pixel_count` pixels.

    A text operation paints a run of glyphs with one graphics state. The parameter `operations` selects text
    operations by their index in paint order, and None selects all.
    """

    def __init__(self, display_list: pymupdf.DisplayList, pixel_count: int) -> None:
        self._display_list = display_list
        bounds = pymupdf.Rect(display_list.rect)
        area = abs(bounds)
        # Pixels per point. The second term limits the long side of a very narrow page.
        self.zoom: float = min((pixel_count / max(1, area)) ** 0.5, pixel_count / max(1, *bounds[2:]))
        self.origin: tuple[float, float] = bounds.x0, bounds.y0  # the position of the top left pixel, in points
        self._size = max(1, round(bounds.width * self.zoom)), max(1, round(bounds.height * self.zoom))

    def render_page(self, operations: Container[int] | None = None) -> Pixels:
        """Return RGB pixels of the graphics and the selected text."""
        return self._render(is_rgb=True, disabled_calls=(), operations=operations)

    def render_background(self) -> Pixels:
        """Return RGB pixels of the page without its text."""
        return self._render(is_rgb=True, disabled_calls=_TEXT_CALLS, operations=None)

    def render_coverage(self, operations: Container[int] | None = None) -> Pixels:
        """Return the alpha channel of the selected text, with nothing covering or clipping it."""
        gray_and_alpha = self._render(is_rgb=False, disabled_calls=_GRAPHICS_CALLS, operations=operations)
        return np.ascontiguousarray(gray_and_alpha[..., 1])

    def _render(self, is_rgb: bool, disabled_calls: Iterable[str], operations: Container[int] | None) -> Pixels:
        """Return RGB pixels on white if `is_rgb`, or else gray and alpha channels on a transparent background."""
        has_alpha = not is_rgb
        pixmap = pymupdf.Pixmap(pymupdf.csRGB if is_rgb else pymupdf.csGRAY, (0, 0, *self._size), has_alpha)
        if is_rgb:
            pixmap.clear_with(255)
        else:
            pixmap.clear_with()
        device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap.this)
        for name in disabled_calls:
            setattr(device.m_internal, name, None)  # MuPDF skips a call whose function pointer is null
        matrix = mupdf.FzMatrix(self.zoom, 0, 0, self.zoom, *(-self.zoom * edge for edge in self.origin))
        _replay_display_list(
            self._display_list, device if operations is None else _TextFilterDevice(device, operations), matrix
        )
        mupdf.fz_close_device(device)
        return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, pixmap.n)


def extract_indexed_text(display_list: pymupdf.DisplayList, flags: int) -> pymupdf.TextPage:
    """Extract the text with PyMuPDF's `TEXT_*` `flags`. Each span's `color` is the index of its text operation."""
    text_page, options = mupdf.FzStextPage(mupdf.fz_bound_display_list(display_list.this)), mupdf.FzStextOptions()
    options.flags = flags
    device = mupdf.fz_new_stext_device(text_page, options)
    _replay_display_list(display_list, _TextIndexDevice(device), mupdf.FzMatrix())
    mupdf.fz_close_device(device)
    return pymupdf.TextPage(text_page)


def _replay_display_list(display_list: pymupdf.DisplayList, device: Any, matrix: Any) -> None:
    mupdf.fz_run_display_list(display_list.this, device, matrix, mupdf.FzRect(mupdf.fz_infinite_rect), mupdf.FzCookie())
    if isinstance(device, _ForwardingDevice):
        mupdf.fz_close_device(device)


class _ForwardingDevice(mupdf.FzDevice2):  # type: ignore[misc]
    """Forward every call to the device `target`. Text operations go through `paint_text`."""

    def __init__(self, target: Any) -> None:
        super().__init__()
        self._target, self._operation_index = target.m_internal, -1
        for name in (*_TEXT_CALLS, *_GRAPHICS_CALLS, *_OTHER_CALLS):
            getattr(self, f"use_virtual_{name}")()  # makes MuPDF call this object's attribute `name`
        for name in (*_GRAPHICS_CALLS, *_OTHER_CALLS):
            setattr(self, name, partial(_forward_call, name, self._target))

    def fill_text(self, _context: Any, *arguments: Any) -> None:
        self._operation_index += 1
        # The wrapper in `mupdf` does not accept the raw pointers in `arguments`, so call the extension module directly.
        self.paint_text(partial(_mupdf.ll_fz_fill_text, self._target), arguments)

    def stroke_text(self, _context: Any, *arguments: Any) -> None:
        self._operation_index += 1
        self.paint_text(partial(mupdf.ll_fz_stroke_text, self._target), arguments)

    def paint_text(self, paint: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        """Handle text operation number `_operation_index`. `paint(*arguments)` forwards it to the target device."""
        raise NotImplementedError


def _forward_call(name: str, target: Any, _context: Any, *arguments: Any) -> int | None:
    """Call the callback `name` of the device `target`."""
    if name == "begin_tile":  # drop the trailing cache id arguments, which differ between MuPDF versions
        mupdf.ll_fz_begin_tile(target, *arguments[:5])
        return 0  # the tile is not cached, so MuPDF replays its content
    getattr(mupdf, "ll_fz_end_mask_tr" if name == "end_mask" else f"ll_fz_{name}")(target, *arguments)
    return None


class _TextFilterDevice(_ForwardingDevice):
    """Forward all graphics, but only the text operations whose index is in `operations`."""

    def __init__(self, target: Any, operations: Container[int]) -> None:
        super().__init__(target)
        self._operations = operations

    def paint_text(self, paint: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        if self._operation_index in self._operations:
            paint(*arguments)


class _TextIndexDevice(_ForwardingDevice):
    """Replace the color of each text operation with its index, encoded as a 24-bit RGB value."""

    def paint_text(self, paint: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        *geometry, _colorspace, _color, alpha, color_parameters = arguments
        color = mupdf.new_floats(3)
        for channel, value in enumerate(self._operation_index.to_bytes(3)):
            # The offset of 0.25 gives `value` back whether MuPDF rounds or truncates the channel.
            mupdf.floats_setitem(color, channel, min(1, (value + 0.25) / 255))
        paint(*geometry, mupdf.ll_fz_device_rgb(), color, alpha, color_parameters)
        mupdf.delete_floats(color)
