"""Write a run's predictions as the files that its benchmark's official scorer reads."""

from pathlib import Path

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage
from parseproof.scoring.job import read_catalog, read_image_sizes, read_predictions
from parseproof.storage import open_atomic
from parseproof.suites import load_suite_module


def write_official_files(
    suite: str, catalog: Path, predictions: Path, output_directory: Path, inputs: Path | None = None
) -> None:
    """Write the predictions into the empty `output_directory`, with the same content that was scored.

    `suite` names the package in `parseproof.suites` that defines the file format. `catalog` lists the benchmark's
    pages, and `inputs` the size of each rendered page image.
    """
    pages, continuation_keys = read_catalog(catalog)  # for each page, the later pages that are scored as part of it
    pages_by_key = {page.key: page for page in pages}
    format_files = load_suite_module(suite, "saved").format_saved  # returns the text of each file, by relative path
    pages_by_file: dict[Path, CatalogPage] = {}
    for prediction in read_predictions(predictions, continuation_keys, read_image_sizes(inputs)):
        page = pages_by_key[prediction.key]
        for name, text in format_files(page, prediction).items():
            path = (output_directory / name).resolve()
            if not path.is_relative_to(output_directory.resolve()):
                raise UserError(f"{page.source} would be saved as {name}, outside --output. Rename it in the dataset.")
            if (other_page := pages_by_file.setdefault(path, page)) is not page:
                raise UserError(f"{other_page.source} and {page.source} would both be saved as {name}. Rename one.")
            with open_atomic(path) as file:
                file.write(text.encode())
