"""Detect and recognize lines of text with RapidOCR's two models.

The detector returns a quadrilateral ("quad") around each line. That is cropped and straightened to a line image, which
the recognizer converts to text.
"""

from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import cv2
import numpy as np
import rapidocr
from numpy.typing import NDArray
from rapidocr.ch_ppocr_det import TextDetector
from rapidocr.ch_ppocr_rec import TextRecognizer

from parseproof.ocr.images import Pixels, resize_image
from parseproof.ocr.lines import Line, Rect

Quad = NDArray[Any]  # a line's four corners, clockwise from its top left

# Detection time grows with the pixel count, so a second, larger pass runs only if the text is small.
FIRST_PASS_PIXEL_COUNT = 1_200_000
SECOND_PASS_PIXEL_COUNT = 4_000_000
SMALL_LINE_HEIGHT_PIXELS = 14  # a lower median line height in the first pass triggers the second
TARGET_LINE_HEIGHT_PIXELS = 20  # the second pass scales the median line to this height
MAX_SIDE_PIXELS = 8000  # of the detector's input
MAX_LINE_COUNT = 5000
# Ink is anything printed. Its gradient exceeds `NOISE_FACTOR` times the median gradient, a threshold that is clamped to
# `INK_CONTRAST_RANGE`, out of 255 levels.
NOISE_FACTOR, INK_CONTRAST_RANGE = 8, (12, 64)
INK_MARGIN_PIXELS = 32  # rows and columns further than this from any ink are removed before detection

LINE_IMAGE_HEIGHT = 48  # the recognizer's input height
MAX_LINE_IMAGE_WIDTH = 8000
# Width over height. A long line is narrowed before recognition, and a tall box may contain vertical text.
MIN_LONG_LINE_ASPECT, MAX_TALL_BOX_ASPECT = 8, 2 / 3
# In pixels. Recognition time grows with a line image's width, and accuracy holds down to `MIN_CHARACTER_WIDTH`.
TARGET_CHARACTER_WIDTH, MIN_CHARACTER_WIDTH = 14, 12
MIN_WIDTH_SCALE = 0.7  # a line image is narrowed to no less than this fraction of its width
MIN_CONFIDENCE = 0.5  # a line with a lower confidence is dropped
HIGH_CONFIDENCE = 0.9  # above this, no other width or rotation is tried


class Recognition(NamedTuple):
    """The recognizer's result for one line. Results compare by their confidence."""

    confidence: float
    text: str
    offsets: tuple[float, ...]  # each character's position along the line, from 0 to 1


def detect_lines(image: Pixels) -> list[Quad]:
    """Return the corners of each line of text in `image`, in its pixels."""
    height, width = image.shape[:2]

    def get_scale(pixel_count: int) -> float:
        return float(min((pixel_count / (height * width)) ** 0.5, MAX_SIDE_PIXELS / max(height, width)))

    scale = min(1.0, get_scale(FIRST_PASS_PIXEL_COUNT))
    quads = _detect_quads(image, scale)
    # If no line was detected, assume very small text, so that the second pass runs.
    line_height = get_median_line_height(quads) if quads else SMALL_LINE_HEIGHT_PIXELS / 2 / scale
    second_scale = min(TARGET_LINE_HEIGHT_PIXELS / line_height, get_scale(SECOND_PASS_PIXEL_COUNT))
    return (
        _detect_quads(image, second_scale)
        if line_height * scale < SMALL_LINE_HEIGHT_PIXELS and second_scale > scale
        else quads
    )


def get_median_line_height(quads: list[Quad]) -> float:
    return float(np.median([min(_get_quad_size(quad)) for quad in quads]))


def get_quad_bounds(quad: Quad) -> Rect:
    return Rect(*quad.min(axis=0).tolist(), *quad.max(axis=0).tolist())


def recognize_lines(image: Pixels, quads: list[Quad]) -> list[Line]:
    """Return the legible lines in `quads`.

    For speed, a long line's image is narrowed according to the character width in the last five long lines.
    """
    lines = []
    character_widths: list[float] = []  # pixels per character in each long line so far, before narrowing
    for quad in quads:
        line_image, rect = _crop_line_image(image, quad), get_quad_bounds(quad)
        aspect = line_image.shape[1] / line_image.shape[0]
        if aspect > MIN_LONG_LINE_ASPECT:
            recognition = _recognize_narrowed(
                line_image, TARGET_CHARACTER_WIDTH / median(character_widths[-5:] or [TARGET_CHARACTER_WIDTH])
            )
            character_widths.append(
                LINE_IMAGE_HEIGHT * aspect / len(recognition.text)
                if recognition.confidence > HIGH_CONFIDENCE
                else TARGET_CHARACTER_WIDTH
            )
        else:
            recognition = (
                _recognize_line_image(line_image) if aspect > MAX_TALL_BOX_ASPECT else _recognize_tall_image(line_image)
            )
        if recognition.confidence >= MIN_CONFIDENCE:
            lines.append(
                Line(rect, recognition.text, tuple(rect.left + offset * rect.width for offset in recognition.offsets))
            )
    return lines


def _crop_line_image(image: Pixels, quad: Quad) -> Pixels:
    width, height = _get_quad_size(quad)
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    transform = cv2.getPerspectiveTransform(quad, corners)
    line_image = cv2.warpPerspective(image, transform, (width, height), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return np.asarray(line_image)


def _recognize_narrowed(line_image: Pixels, width_scale: float) -> Recognition:
    """Recognize `line_image` at `width_scale` times its width, and again at full width if that was too narrow.

    It was too narrow if the confidence is low, or if the characters were narrower than `MIN_CHARACTER_WIDTH`.
    """
    width_scale = min(1.0, max(MIN_WIDTH_SCALE, width_scale))
    recognition = _recognize_line_image(line_image, width_scale)
    is_too_narrow = (
        len(recognition.text) * MIN_CHARACTER_WIDTH
        > width_scale * LINE_IMAGE_HEIGHT * line_image.shape[1] / line_image.shape[0]
    )
    return (
        _recognize_line_image(line_image)
        if width_scale < 1 and (is_too_narrow or recognition.confidence < HIGH_CONFIDENCE)
        else recognition
    )


def _recognize_tall_image(line_image: Pixels) -> Recognition:
    """Recognize a tall `line_image`, which contains one narrow character or a vertical line of text."""
    upright = _recognize_line_image(line_image)
    if upright.confidence > HIGH_CONFIDENCE and line_image.shape[0] < 3 * line_image.shape[1]:
        return upright
    return max(
        upright,
        *(_recognize_line_image(np.rot90(line_image, quarter_turns))._replace(offsets=()) for quarter_turns in (1, 3)),
    )


def _get_quad_size(quad: Quad) -> tuple[int, int]:
    width, height = (max(1, round(float(np.linalg.norm(quad[corner] - quad[0])))) for corner in (1, 3))
    return width, height


def _detect_quads(image: Pixels, scale: float) -> list[Quad]:
    """Detect the lines of `image` at `scale`.

    Wide empty bands are removed first, because the detector misses isolated words on an otherwise blank page.
    """
    scaled = resize_image(image, image.shape[1] * scale, image.shape[0] * scale)
    rows, columns = _find_rows_near_ink(scaled), _find_rows_near_ink(scaled.swapaxes(0, 1))
    if not (rows.size and columns.size):
        return []
    # The detector would stretch sides that are not a multiple of 32.
    without_empty_bands = np.pad(
        scaled[rows][:, columns], ((0, -rows.size % 32), (0, -columns.size % 32), (0, 0)), mode="edge"
    )
    detector, _ = _load_models()
    boxes = detector(without_empty_bands).boxes
    if boxes is None:
        return []
    xs = columns[boxes[..., 0].astype(int).clip(0, columns.size - 1)] * image.shape[1] / scaled.shape[1]
    ys = rows[boxes[..., 1].astype(int).clip(0, rows.size - 1)] * image.shape[0] / scaled.shape[0]
    return list(np.stack([xs, ys], axis=-1).astype(np.float32))


def _find_rows_near_ink(image: Pixels) -> NDArray[Any]:
    """Return the indices of the rows within `INK_MARGIN_PIXELS` of a strong vertical gradient."""
    changes = np.abs(np.diff(image.astype(np.int16), axis=0, prepend=image[:1]))
    has_ink = changes.max(axis=(1, 2)) > np.clip(NOISE_FACTOR * np.median(changes[::4, ::4]), *INK_CONTRAST_RANGE)
    return np.flatnonzero(
        np.convolve(has_ink, np.ones(2 * INK_MARGIN_PIXELS + 1))[INK_MARGIN_PIXELS:-INK_MARGIN_PIXELS]
    )


def _recognize_line_image(line_image: Pixels, width_scale: float = 1.0) -> Recognition:
    """Recognize one unpadded `line_image`. On one thread, this is faster than RapidOCR's padded batches."""
    _, recognizer = _load_models()
    width = min(
        MAX_LINE_IMAGE_WIDTH, max(16, width_scale * LINE_IMAGE_HEIGHT * line_image.shape[1] / line_image.shape[0])
    )
    scaled = resize_image(line_image, width, LINE_IMAGE_HEIGHT).astype(np.float32) / 127.5 - 1  # from -1 to 1
    probabilities = recognizer.session(scaled.transpose(2, 0, 1)[None])[0]
    class_indices = probabilities.argmax(axis=1)  # for each frame, which is a narrow vertical slice of the image
    # Greedy CTC (connectionist temporal classification) decoding: drop the frames that have the blank class 0, or
    # repeat the previous frame's class.
    frames = np.flatnonzero((class_indices != 0) & (np.diff(class_indices, prepend=0) != 0))
    characters = [recognizer.postprocess_op.character[index] for index in class_indices[frames]]
    non_space_indices = [index for index, character in enumerate(characters) if not character.isspace()]
    if not non_space_indices:
        return Recognition(0.0, "", ())
    trimmed = slice(non_space_indices[0], non_space_indices[-1] + 1)
    offsets = (frames[trimmed] + 0.5) / len(class_indices)
    return Recognition(
        float(probabilities[frames, class_indices[frames]].mean()),
        "".join(characters[trimmed]),
        tuple(offsets.tolist()),
    )


@cache
def _load_models() -> tuple[TextDetector, TextRecognizer]:
    cv2.setNumThreads(1)
    model_directory = Path(rapidocr.__file__).parent / "models"  # given their paths, RapidOCR downloads nothing
    settings = {
        "Global.log_level": "error",
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        "Det.model_path": str(model_directory / "PP-OCRv6_det_small.onnx"),
        "Det.limit_side_len": 32,  # the detector enlarges an image only if its shorter side is below this
        "Det.max_candidates": MAX_LINE_COUNT,
        "Rec.model_path": str(model_directory / "PP-OCRv6_rec_small.onnx"),
    }
    engine = rapidocr.RapidOCR(params=settings)
    return engine._load_det_model(), engine._load_rec_model()
