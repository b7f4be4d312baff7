"""Write a manifest (a JSON Lines file with a row per page) for parsers that read source files, not page images."""

from collections.abc import Iterator
from pathlib import Path

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage, PageImage, RenderedPage, Source
from parseproof.pages.sources import locate_page_file
from parseproof.pages.tars import write_tar
from parseproof.storage import read_json, read_rows, write_rows
from parseproof.storage.hashes import hash_value
from parseproof.suites import load_suite_module


def list_files(source: Path, catalog: Path, suite: str, manifest: Path, archive: Path) -> dict[str, int]:
    """Write each page's source file, digest and size in bytes to `manifest`.

    `source` is the JSON file that locates the dataset, `catalog` lists its pages, and `suite` is the benchmark package
    that reads it. Pages without a source file are rendered into the tar file `archive`.
    """
    root, pages_module = Path(read_json(source, Source).root), load_suite_module(suite, "pages")
    file_rows = []

    def render_images() -> Iterator[tuple[str, RenderedPage]]:
        for page in read_rows(catalog, CatalogPage):
            # The suite's `page_path` returns the file that contains the page, or None.
            if path := pages_module.page_path(root, page):
                file_rows.append(_build_file_row(page, path))
            else:
                yield page.key, pages_module.render_page(root, page)

    image_rows = write_tar(archive, manifest, render_images())
    write_rows(manifest, sorted(file_rows + image_rows, key=lambda row: row.key))
    return {"pages": len(file_rows + image_rows)}


def _build_file_row(page: CatalogPage, path: Path) -> PageImage:
    """Return a manifest row that refers to the file `path`. Its image fields are empty."""
    if not path.is_file():
        raise UserError(f"{path} is missing. Restore it, or choose other pages with `keys` or `subsets`.")
    file, length = locate_page_file(path, page.page), path.stat().st_size
    digest = hash_value([file.sha256, file.page])
    return PageImage(
        key=page.key, archive="", offset=0, length=length, media_type="", width=0, height=0, sha256=digest, file=file
    )
