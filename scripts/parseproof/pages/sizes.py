"""Compute the pixel size of a page's image from the settings in a `Rendering`, which documents each of them."""

import math
from typing import NamedTuple

from parseproof.formats.pages import Rendering

# Above the largest page of any benchmark, which has 10,142 x 14,342 pixels.
MAX_PIXELS = 150_000_000
MAX_SIDE_PIXELS = 65_000  # the limit of the JPEG format
POINTS_PER_INCH = 72


class Zoom(NamedTuple):
    factor: float  # image pixels per point or pixel of the source
    scale: float  # below 1 if a size limit reduced `factor`: the reduced value divided by the requested one


def compute_page_zoom(width: float, height: float, rendering: Rendering) -> Zoom:
    """Return the zoom for a page whose `width` and `height` are in points."""
    long_side = max(width, height)
    factor = rendering.longest_side / long_side if rendering.longest_side else rendering.dpi / POINTS_PER_INCH
    factor = max(factor, rendering.least_short_side / min(width, height))  # the minimum pixels on the shorter side
    # A page that would exceed `max_side` is rendered at `oversize_dpi`, if that is set, instead of scaled to fit.
    if rendering.oversize_dpi and rendering.max_side and long_side * factor > rendering.max_side:
        return _apply_limits(width, height, rendering.oversize_dpi / POINTS_PER_INCH, rendering, max_side=None)
    zoom = _apply_limits(width, height, factor, rendering, rendering.max_side)
    if rendering.whole_dpi and (dpi := math.floor(round(zoom.factor * POINTS_PER_INCH, 6))):
        return Zoom(dpi / POINTS_PER_INCH, zoom.scale)
    return zoom


def compute_image_zoom(width: float, height: float, rendering: Rendering) -> Zoom:
    """Return the zoom for an image whose `width` and `height` are in pixels."""
    factor = rendering.longest_side / max(width, height) if rendering.longest_side else 1.0
    if rendering.pictures != "enlarged":  # `pictures` says how image files are sized
        factor = min(factor, 1.0)
    factor = max(factor, rendering.least_picture_side / min(width, height))  # the minimum pixels on the shorter side
    return _apply_limits(width, height, factor, rendering, rendering.max_side)


def round_size(width: int, height: int, rendering: Rendering) -> tuple[int, int]:
    """Return the nearest size within the pixel limits whose sides are multiples of `rendering.multiple`.

    The image is treated as a grid of square patches of that side, as in the Qwen models' image processor.
    """
    if rendering.rounding == "nearest":
        return _round_to_nearest_size(width, height, rendering)
    patch_side, area = rendering.multiple, width * height
    column_count, row_count = (max(1, round(side / patch_side)) for side in (width, height))
    if column_count * row_count * patch_side**2 > (max_pixels := rendering.max_pixels or MAX_PIXELS):
        column_count, row_count = (
            max(1, math.floor(side / math.sqrt(area / max_pixels) / patch_side)) for side in (width, height)
        )
    elif column_count * row_count * patch_side**2 < rendering.min_pixels:
        column_count, row_count = (
            math.ceil(side * math.sqrt(rendering.min_pixels / area) / patch_side) for side in (width, height)
        )
    return column_count * patch_side, row_count * patch_side


def _round_to_nearest_size(width: int, height: int, rendering: Rendering) -> tuple[int, int]:
    """Round each side to whole patches.

    While the result exceeds `max_pixels`, remove the row or column of patches that changes the aspect ratio least.
    """
    patch_side, max_pixels, aspect_ratio = rendering.multiple, rendering.max_pixels or MAX_PIXELS, width / height
    scale = math.sqrt(min(max(width * height, rendering.min_pixels), max_pixels) / (width * height))
    grid_size = max(1, round(width * scale / patch_side)), max(1, round(height * scale / patch_side))
    while math.prod(grid_size) > max(1, max_pixels / patch_side**2):
        smaller_grid_sizes = filter(all, [(grid_size[0], grid_size[1] - 1), (grid_size[0] - 1, grid_size[1])])
        grid_size = min(smaller_grid_sizes, key=lambda candidate: abs(candidate[0] / candidate[1] - aspect_ratio))
    return grid_size[0] * patch_side, grid_size[1] * patch_side


def compute_fitting_scale(width: float, height: float, max_pixels: int) -> float:
    """Return the largest scale, up to 1, at which the size, rounded up, fits `max_pixels` and `MAX_SIDE_PIXELS`."""
    if math.ceil(width) * math.ceil(height) <= max_pixels and max(width, height) <= MAX_SIDE_PIXELS:
        return 1.0
    # The positive root of (width * scale + 1) * (height * scale + 1) = max_pixels.
    area, side_sum = width * height, width + height
    area_scale = (math.sqrt(side_sum**2 + 4 * area * (max_pixels - 1)) - side_sum) / (2 * area)
    return min(area_scale, MAX_SIDE_PIXELS / max(width, height))


def _apply_limits(width: float, height: float, factor: float, rendering: Rendering, max_side: int | None) -> Zoom:
    """Return the zoom `factor`, adjusted to the pixel count limits of `rendering` and to `max_side`."""
    max_pixels = MAX_PIXELS
    if rendering.multiple == 1:  # otherwise `round_size` applies these limits after rendering
        factor = max(factor, math.sqrt(rendering.min_pixels / (width * height)))
        max_pixels = rendering.max_pixels or max_pixels
    scale = compute_fitting_scale(width * factor, height * factor, max_pixels)
    if max_side:
        scale = min(scale, max_side / (max(width, height) * factor))
    return Zoom(factor * scale, scale)
