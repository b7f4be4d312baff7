"""Read and write predictions in PulseBench's own format: one `<sample_id>.html` file per page, named by its key."""

from pathlib import Path

from parseproof.formats.pages import CatalogPage
from parseproof.formats.predictions import Prediction
from parseproof.suites.discovery import read_prediction_directory


def saved_name(page: CatalogPage) -> str:
    """Return the name of the file that has the prediction for `page`."""
    return f"{page.key}.html"


def format_saved(page: CatalogPage, prediction: Prediction) -> dict[str, str]:
    """Map the file name to the content for `prediction`. A failed page gets no file, so it counts as missing."""
    return {} if prediction.status == "failed" else {saved_name(page): prediction.markdown}


def read_saved(path: Path, pages: list[CatalogPage]) -> tuple[list[Prediction], list[str]]:
    """Return the predictions in the directory `path`, and the names of the entries that match no page."""
    return read_prediction_directory(path, {page.key: saved_name(page) for page in pages})
