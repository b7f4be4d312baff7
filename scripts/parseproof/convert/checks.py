"""Flag the converted pages that are likely to be wrong, so that the user knows which to review.

The checks need no ground truth: they examine the response, and compare the output with the PDF's text layer. They
indicate problems and do not measure accuracy. docs/convert.md defines each flag.
"""

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

from parseproof.convert.text_comparison import (
    Agreement,
    compute_agreement,
    extract_markdown_words,
    extract_plain_words,
    has_missing_line,
)
from parseproof.document.elements import plain
from parseproof.document.loops import ends_in_loop, has_excess_repetition, has_repeated_phrase, has_repetition
from parseproof.document.page import Element, Kind
from parseproof.formats.documents import Bookmark, ListedFile, PageCheck, ParsedPage
from parseproof.formats.predictions import Prediction
from parseproof.formats.response_text import is_refusal
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.document import DocumentPage, split_document
from parseproof.postprocess.headers_footers import find_running_lines, is_in_margin

# A page whose word agreement with its text layer (0 to 1) is below this is flagged `low_agreement`.
LOW_AGREEMENT_THRESHOLD = 0.7
# A text layer with fewer words is only a watermark or a page number, so the output is not compared with it.
MIN_TEXT_LAYER_WORDS = 20
# The stored flag codes, most severe first. `apology` is a refusal by the model, and `damaged` is a response that could
# be decoded only in part.
FLAGS_BY_SEVERITY = (
    "failed",
    "apology",
    "truncated",
    "loop",
    "empty",
    "damaged",
    "low_agreement",
    "missing_text",
    "rotated",
    "blank",
)
LOOP_ERROR = "the response repeats itself"  # added to a prediction's `errors` if `is_loop`
# A page with one of these flags has no text at all, so it is not also flagged `missing_text`.
_NO_OUTPUT_FLAGS = frozenset(("failed", "apology", "empty"))
# For the review order, a page that has no text layer is treated as having this agreement.
_SORT_AGREEMENT_WITHOUT_TEXT_LAYER = 0.9
_MAX_MISSING_WORDS_CHARACTERS = 400  # the maximum length of `PageCheck.missing_words`


def check_page(
    file: ListedFile,
    page_number: int,
    prediction: Prediction,
    text_layer: str,
    has_ink: bool,
    has_unread_text: bool = False,
) -> PageCheck:
    """Return the flags and the text layer agreement of one page's `prediction`.

    `has_ink` is whether the page image is not blank, and is used only if the prediction `lacks_output`.
    `has_unread_text` is whether the image shows text that is in neither `text_layer` nor the prediction.
    """
    check = PageCheck(key=file.get_page_key(page_number), source=file.source, page=page_number)
    if prediction.status != "failed":
        _record_agreement(check, compute_text_agreement(text_layer, prediction.markdown))
    check.flags = compute_page_flags(
        prediction, check.text_agreement, has_ink if lacks_output(prediction, text_layer) else None
    )
    _set_flag(check, "missing_text", has_unread_text and _NO_OUTPUT_FLAGS.isdisjoint(check.flags))
    return check


def check_written_pages(
    pages: Sequence[ParsedPage],
    contents: Sequence[DocumentPage],
    bookmarks: Sequence[Bookmark],
    conventions: Conventions,
    keep_headers_footers: bool,
    pipe_tables: bool,
) -> None:
    """Update the `check` of each of `pages` in place, so that it measures the document's final Markdown.

    `contents` has the elements of each page. The remaining parameters are the options with which the Markdown is
    written.
    """
    if not any(page.text_lines for page in pages):
        return
    written_pages = split_document(contents, conventions, bookmarks, keep_headers_footers, pipe_tables)
    # A model that writes Markdown may omit running headers and footers (lines that repeat on many pages) itself, so
    # they are also detected in the text layer.
    margin_lines = {
        page.number: [
            plain(Kind.PAGE_HEADER, line.box, line.text) for line in page.text_lines if is_in_margin(line.box)
        ]
        for page in pages
    }
    running_line_ids = find_running_lines(margin_lines)
    for page, written_page in zip(pages, written_pages, strict=True):
        if page.prediction.status == "failed" or not page.text_lines:
            continue
        running_text = "\n".join(line.text for line in margin_lines[page.number] if id(line) in running_line_ids)
        repeated_words = Counter(extract_markdown_words(written_page.repeated_text)) | Counter(
            extract_plain_words(running_text)
        )
        _check_written_page(page, extract_markdown_words(written_page.markdown), repeated_words)


def _check_written_page(page: ParsedPage, written_words: list[str], repeated_words: Counter[str]) -> None:
    """Update `page.check` by comparing `written_words`, the words of its Markdown, with its text layer.

    `repeated_words` are those of running headers and footers and of repeated table headers, which may be omitted.
    """
    check, text_layer_words = page.check, extract_plain_words("\n".join(line.text for line in page.text_lines))
    missing_words = Counter(text_layer_words) - Counter(written_words)
    omitted_words = missing_words & repeated_words
    missing_words -= omitted_words
    expected_lines = []  # the text layer's lines, except those that consist of `omitted_words`
    for line in page.text_lines:
        if omitted_words and (words := Counter(extract_plain_words(line.text))) <= omitted_words:
            omitted_words -= words
        else:
            expected_lines.append(line.text)
    if len(text_layer_words) >= MIN_TEXT_LAYER_WORDS:
        _record_agreement(check, compute_agreement(extract_plain_words("\n".join(expected_lines)), written_words))
        _set_flag(check, "low_agreement", (check.text_agreement or 0) < LOW_AGREEMENT_THRESHOLD)
    if _NO_OUTPUT_FLAGS.isdisjoint(check.flags) and has_missing_line(page.text_lines, missing_words, written_words):
        _set_flag(check, "missing_text", True)
        check.missing_words = _format_words(list(missing_words))
    redact_missing_words(page)


def redact_missing_words(page: ParsedPage) -> None:
    """Clear `page.check.missing_words` if `page` has an OCR text layer, which may have words redacted in the scan."""
    if has_ocr_layer(page):
        page.check.missing_words = ""


def has_ocr_layer(page: ParsedPage) -> bool:
    """Return whether `page` is a scan with an invisible text layer that was produced by OCR."""
    return any(line.is_ocr_layer for line in page.text_lines)


def is_loop(elements: Sequence[Element], text_layer: str, has_unread_text: bool) -> bool:
    """Return whether the model repeated a phrase in `elements` that the page itself does not repeat.

    Some pages, such as one of address labels, repeat legitimately. If the image has text that is in neither `elements`
    nor `text_layer` (`has_unread_text`), any repetition is a loop. Otherwise the repetition is a loop if `text_layer`
    lacks it or, on a page with no text layer, unless each element has a distinct box.
    """
    if not has_repetition(elements):
        return False
    if text_layer.strip() and not has_unread_text:
        return not has_repeated_phrase(text_layer) and has_excess_repetition(elements, text_layer)
    boxes = {element.box for element in elements}
    return has_unread_text or None in boxes or len(boxes) < len(elements)


def _record_agreement(check: PageCheck, agreement: Agreement | None) -> None:
    if agreement:
        check.text_agreement = round(agreement.overall, 4)
        check.text_recall, check.text_precision, check.text_order = (
            round(fraction, 4) for fraction in (agreement.recall, agreement.precision, agreement.order)
        )
        check.missing_words = _format_words(agreement.missing)


def _format_words(words: Sequence[str]) -> str:
    return shorten(" ".join(words[:_MAX_MISSING_WORDS_CHARACTERS]), _MAX_MISSING_WORDS_CHARACTERS, placeholder=" …")


def _set_flag(check: PageCheck, name: str, is_set: bool) -> None:
    """Add the flag `name` to `check`, or remove it, and keep the flags sorted by severity."""
    check.flags = [flag for flag in FLAGS_BY_SEVERITY if (is_set if flag == name else flag in check.flags)]


def lacks_output(prediction: Prediction, text_layer: str) -> bool:
    """Return whether `prediction` has no content. A picture counts as content, unless `text_layer` has text."""
    if prediction.status == "failed" or "blank" in prediction.repairs:  # "blank": no request was sent for the page
        return False
    if prediction.markdown.strip() or any(block.text.strip() for block in prediction.blocks):
        return False
    return len(extract_plain_words(text_layer)) >= MIN_TEXT_LAYER_WORDS or all(
        block.label != "Picture" for block in prediction.blocks
    )


def compute_text_agreement(text_layer: str, markdown: str) -> Agreement | None:
    """Compare `markdown` with `text_layer`, or return None if the text layer has too few words."""
    text_layer_words = extract_plain_words(text_layer)
    return (
        compute_agreement(text_layer_words, extract_markdown_words(markdown))
        if len(text_layer_words) >= MIN_TEXT_LAYER_WORDS
        else None
    )


def compute_page_flags(prediction: Prediction, agreement: float | None, has_ink: bool | None = None) -> list[str]:
    """Return the flags of `prediction`, most severe first.

    `agreement` is the text layer agreement, if there is one. `has_ink` is whether the page image is not blank, or None
    if the prediction has output.
    """
    conditions = {
        "failed": prediction.status == "failed",
        # If text that resembles a refusal is printed on the page itself, it agrees with the text layer.
        "apology": is_refusal(prediction.markdown) and (agreement or 0) < LOW_AGREEMENT_THRESHOLD,
        "truncated": prediction.truncated,
        "loop": "loops" in prediction.repairs
        or LOOP_ERROR in prediction.errors
        or (prediction.truncated and ends_in_loop(prediction.markdown)),
        "empty": has_ink is True,
        # "partial" is a response that was decoded with errors, and "raw_fallback" one that is used as raw text.
        "damaged": prediction.status in ("partial", "raw_fallback") and prediction.errors != [LOOP_ERROR],
        "low_agreement": agreement is not None and agreement < LOW_AGREEMENT_THRESHOLD,
        "rotated": "rotation" in prediction.repairs,
        "blank": has_ink is False or "blank" in prediction.repairs,
    }
    return [flag for flag in FLAGS_BY_SEVERITY if conditions.get(flag)]


def has_problem_flag(check: PageCheck) -> bool:
    """Return whether `check` has a flag that indicates a problem. `blank` and `rotated` are informational."""
    return bool(set(check.flags) - {"blank", "rotated"})


def get_review_priority(check: PageCheck) -> tuple[int, float]:
    """Return a sort key that puts the most suspect page first."""
    severity_rank = FLAGS_BY_SEVERITY.index(check.flags[0]) if check.flags else len(FLAGS_BY_SEVERITY)
    return severity_rank, _SORT_AGREEMENT_WITHOUT_TEXT_LAYER if check.text_agreement is None else check.text_agreement
