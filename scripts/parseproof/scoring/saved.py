"""Import saved predictions, which were made elsewhere, in a benchmark's file format or in parseproof's JSON Lines.

A suite is the plugin that implements a benchmark. A suite's `saved` module reads that benchmark's format.
"""

from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, UnsetType, structs

from parseproof.document.block import Block
from parseproof.errors import UserError
from parseproof.execution.plugins import get_plugin_directory
from parseproof.formats.pages import CatalogPage, InputPage, Source
from parseproof.formats.predictions import PixelCount, Prediction, Unmatched
from parseproof.storage import read_json, read_rows, write_json, write_rows
from parseproof.suites import load_suite_module


class SavedRow(Struct):
    """A saved prediction. It identifies its page by `key`, or by the dataset's name for the source file."""

    markdown: str | None
    key: str | None = None
    source: str | None = None
    pdf: str | None = None  # an alternative name for `source`
    page: int | None = None
    blocks: list[Block] = []
    whole: str | UnsetType = UNSET  # the Markdown of the entire document that starts on this page
    repeats: list[str] = []  # the Markdown of further attempts at the same page
    native: dict[str, Any] | UnsetType = UNSET  # the prediction in a benchmark's own non-Markdown format
    image_size: tuple[PixelCount, PixelCount] | UnsetType = UNSET  # the width and height that boxes are fractions of
    rotations: list[float] | UnsetType = UNSET  # the angle of each block's box, in clockwise degrees
    status: str = "ok"  # only "failed" has an effect
    errors: list[str] = []  # why it failed

    def __post_init__(self) -> None:
        if self.rotations and len(self.rotations) != len(self.blocks):
            raise ValueError(f"Expected {len(self.blocks)} `rotations`, one for each block, got {len(self.rotations)}")


def import_predictions(
    source: Path,
    catalog: Path,
    predictions: Path,
    unmatched: Path,
    suite: str,
    saved: Path,
    is_smoke_run: bool,
    published: Path | None = None,
) -> dict[str, Any]:
    """Import the predictions at `saved`. Write them to `predictions`, and the names that match no page to `unmatched`.

    `source` is the record of the dataset's location, and `catalog` lists its pages: only a few if `is_smoke_run`.
    `published` is the record of the location of a leaderboard entry's downloaded predictions, and overrides `saved`.
    """
    pages = list(read_rows(catalog, CatalogPage))
    # Match against the whole dataset, so that a smoke run does not report the other pages' files as unmatched.
    root, pages_module = Path(read_json(source, Source).root), load_suite_module(suite, "pages")
    dataset_pages = pages_module.list_pages(root) if is_smoke_run else pages
    if published:
        saved, saved_module = Path(read_json(published, Source).root), load_suite_module(suite, "published")
    else:
        saved_module = (
            None if saved.name.lower().endswith((".jsonl", ".jsonl.gz")) else _load_saved_module(suite, saved)
        )
    saved_rows, unmatched_names = (saved_module.read_saved if saved_module else read_prediction_rows)(
        saved, dataset_pages
    )
    # The optional `saved_name` function returns the expected file name of a page's prediction.
    get_file_name = getattr(saved_module, "saved_name", lambda page: f"a prediction for {page.source}")
    if not saved_rows:
        example = f", and found {unmatched_names[0]}" if unmatched_names else ""
        raise UserError(
            f"{saved} contains no prediction for any page. Expected {get_file_name(pages[0])}{example}. "
            "Check the path and the file names."
        )

    selected_keys, predicted_keys = {page.key for page in pages}, {row.key for row in saved_rows}
    first_missing_name = next((get_file_name(page) for page in pages if page.key not in predicted_keys), None)
    rows = sorted((row for row in saved_rows if row.key in selected_keys), key=lambda row: row.key)
    if hasattr(pages_module, "fill_image_sizes"):
        pages_module.fill_image_sizes(root, pages, rows)
    write_rows(predictions, rows)
    write_json(unmatched, Unmatched(names=sorted(unmatched_names), expected=first_missing_name))
    return {"predictions": len(rows), "unmatched": len(unmatched_names)}


def _load_saved_module(suite: str, saved: Path) -> Any:
    if not (get_plugin_directory("suites", suite) / "saved.py").is_file():
        raise UserError(
            f"The suite {suite} has no saved.py to read {saved} with. "
            "Specify a .jsonl file whose rows have `source` and `markdown`."
        )
    return load_suite_module(suite, "saved")


def read_prediction_rows(path: Path, pages: list[CatalogPage]) -> tuple[list[Prediction], list[str]]:
    """Return the predictions in the JSON Lines file `path`, and the names of the rows that match no page."""
    keys = {page.key for page in pages}
    by_source = {(page.source, page.page): page.key for page in pages}
    # A key that is a sequence number can denote another page in another copy of the dataset. If `path` is from a
    # parseproof run, that run's inputs.jsonl gives the source and page number of each key.
    inputs = path.resolve().parent.with_name("inputs.jsonl") if path.name.endswith("predictions.jsonl.gz") else None
    run_pages = {page.key: page for page in read_rows(inputs, InputPage)} if inputs and inputs.exists() else {}
    saved_rows: dict[str, Prediction] = {}
    unmatched_names, whole_document_keys = [], set()  # a row without `page` covers the whole document
    for row in read_rows(path, SavedRow):
        if run_page := run_pages.get(row.key or ""):
            row.source, row.page = run_page.source, run_page.page
        source = row.source or row.pdf
        if not (name := source or row.key):
            raise UserError(f"A row of {path} does not name its page. Set each row's `key` or `source`.")
        key = by_source.get((source, row.page or 1)) if source else row.key
        if key is None or key not in keys:
            unmatched_names.append(name)
        elif key in saved_rows:
            raise UserError(f"{path} has two rows for {name}. Remove one.")
        else:
            saved_rows[key] = Prediction(
                key=key,
                markdown=row.markdown or "",
                blocks=row.blocks,
                whole=row.whole,
                repeats=row.repeats,
                native=row.native,
                image_size=row.image_size,
                rotations=row.rotations,
            )
            if row.status == "failed":
                saved_rows[key] = structs.replace(saved_rows[key], status="failed", errors=row.errors)
            if source and not row.page:
                whole_document_keys.add(key)
    # A whole document's text is stored with its first page. The document's other pages get empty predictions.
    saved_rows |= {
        page.key: Prediction(key=page.key, markdown="")
        for page in pages
        if page.part_of in whole_document_keys and page.key not in saved_rows
    }
    return list(saved_rows.values()), unmatched_names
