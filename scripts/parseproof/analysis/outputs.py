"""Measures a run's outputs without ground truth: their length, defects, tables and formulas."""

from collections.abc import Sequence
from pathlib import Path

from parseproof.analysis.reports.safe_html import count_tables_and_formulas
from parseproof.document import elements
from parseproof.document.loops import ends_in_loop, ends_in_table, has_repetition
from parseproof.document.page import Kind
from parseproof.formats.predictions import Prediction, merge_page_predictions
from parseproof.formats.response_text import is_refusal
from parseproof.formats.scores import OutputCounts, PageScore
from parseproof.storage import read_rows


def add_output_counts(pages: Sequence[PageScore], predictions: Path, is_saved: bool) -> int:
    """Set the `output` of each of `pages` in place, and return the number of predictions that did not fail.

    `is_saved` is true if `predictions` were imported from files. Those usually do not record truncation, and have one
    text for a whole document.
    """
    predictions_by_key = {
        prediction.key: prediction for prediction in read_rows(predictions, Prediction) if prediction.status != "failed"
    }
    records_truncation = not is_saved or any(prediction.truncated for prediction in predictions_by_key.values())
    for page in pages:
        keys = [page.key, *page.further_pages]  # several if a whole document is scored as a unit
        markdown = document.markdown if (document := merge_page_predictions(keys, predictions_by_key)) else ""
        # An imported document's entire text is stored under its first page.
        page_predictions = [
            predictions_by_key[key] for key in keys if key in predictions_by_key and not (is_saved and key != page.key)
        ]
        table_count, formula_count = count_tables_and_formulas(markdown)
        page.output = OutputCounts(
            characters=len(markdown),
            truncated=sum(prediction.truncated for prediction in page_predictions) if records_truncation else None,
            empty=sum(map(_is_empty, page_predictions)),
            refusals=sum(is_refusal(prediction.markdown) for prediction in page_predictions),
            looping=sum(_is_looping(prediction.markdown) for prediction in page_predictions),
            tables=table_count,
            formulas=formula_count,
        )
    return len(predictions_by_key)


def _is_empty(prediction: Prediction) -> bool:
    """Return whether `prediction` has neither text nor a layout box."""
    return not (prediction.markdown.strip() or any(block.box for block in prediction.blocks))


def _is_looping(markdown: str) -> bool:
    """Return whether `markdown` repeats itself, at its end or in its prose. A table may repeat its rows."""
    has_trailing_loop = ends_in_loop(markdown.rstrip()) and not ends_in_table(markdown)
    return has_trailing_loop or has_repetition([elements.markdown(Kind.PAGE, box=None, text=markdown)])
