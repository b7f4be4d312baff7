"""Detect blank page images. An ambiguous page counts as not blank."""

import numpy as np
from PIL import Image, ImageChops, ImageFilter

# Ink differs from its background by this many gray levels. Show-through from the back of the sheet differs less.
MIN_INK_CONTRAST = 24
# On a noisy scan, the threshold rises to this multiple of the median contrast. It is limited to `MAX_INK_CONTRAST`,
# because a photograph also has a high median contrast, and must not count as blank.
NOISE_FACTOR = 10
MAX_INK_CONTRAST = 60
# A page is not blank if a square window has more ink pixels than a dust speck. A 6-point `i` at 150 DPI has about 15.
WINDOW_RADIUS_PIXELS = 7
MAX_SPECK_PIXELS = 13
BACKGROUND_RADIUS_PIXELS = 15  # the background level is the mean within this distance


def is_blank(image: Image.Image) -> bool:
    """Return whether no color channel of `image` has ink. In grayscale, yellow ink would be missed."""
    return not any(map(_has_ink, image.split()))


def _has_ink(channel: Image.Image) -> bool:
    smooth = channel.filter(ImageFilter.GaussianBlur(0.5))
    # Text has contrast along both axes, whereas a scanner's streak or shadow has contrast along only one.
    x_contrast, y_contrast = (
        ImageChops.difference(smooth, smooth.filter(ImageFilter.BoxBlur(radii)))
        for radii in ((BACKGROUND_RADIUS_PIXELS, 0), (0, BACKGROUND_RADIUS_PIXELS))
    )
    contrast = np.asarray(ImageChops.darker(x_contrast, y_contrast))
    sampled_contrast = contrast[::4, ::4]
    threshold = np.clip(NOISE_FACTOR * np.median(sampled_contrast), MIN_INK_CONTRAST, MAX_INK_CONTRAST)
    # For each pixel, the fraction of its window that is ink, scaled to 0-255.
    ink_fraction = Image.fromarray(contrast > threshold).convert("L").filter(ImageFilter.BoxBlur(WINDOW_RADIUS_PIXELS))
    return bool(np.asarray(ink_fraction).max() / 255 * (2 * WINDOW_RADIUS_PIXELS + 1) ** 2 > MAX_SPECK_PIXELS)
