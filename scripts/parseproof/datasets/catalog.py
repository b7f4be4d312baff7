"""Build the catalog: the list of pages that a run covers."""

from collections import Counter
from pathlib import Path
from typing import Any

from msgspec import Struct

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage, Source
from parseproof.storage import read_json, write_json, write_rows
from parseproof.storage.fingerprint import compute_fingerprint
from parseproof.storage.hashes import hash_tree, hash_value
from parseproof.suites import load_suite_module


class Selection(Struct):
    """The settings that limit a run to a subset of the pages (a smoke test). A page must satisfy all of them."""

    keys: list[str] = []  # page keys, source paths, file names or file stems
    subsets: list[str] = []  # category names
    limit: int | None = None  # the maximum page count per category


def write_sample(suite: str, root: Path, source: Path) -> None:
    """Generate a small synthetic dataset in `root`, and record its location and digest in the JSON file `source`.

    `suite` is the benchmark's implementation, which determines the file format.
    """
    root.mkdir(parents=True, exist_ok=True)
    load_suite_module(suite, "sample").write_sample(root)
    write_json(source, Source(root=str(root), origin="generated", state=hash_value(hash_tree(root))))


def locate_dataset(root: Path, source: Path) -> None:
    """Record the location and content digest of the local dataset `root` in the JSON file `source`."""
    write_json(source, Source(root=str(root), origin="local path", state=compute_fingerprint(root)))


def write_catalog(
    source: Path, catalog: Path, suite: str, selection: Selection, expected_pages: int | None
) -> dict[str, Any]:
    """Write the selected pages of the dataset that the JSON file `source` locates to `catalog`.

    `expected_pages`, unless None, is the page count that the whole dataset must have.
    """
    root = Path(read_json(source, Source).root)
    pages: list[CatalogPage] = load_suite_module(suite, "pages").list_pages(root)
    if not pages:
        raise UserError(f"{root} contains no pages in the {suite} file format. Check the benchmark's `path`.")
    if duplicate_keys := [key for key, count in Counter(page.key for page in pages).items() if count > 1]:
        raise UserError(f"{root} lists the page {duplicate_keys[0]} more than once. Give each page a unique name.")
    if expected_pages not in (None, len(pages)):
        raise UserError(
            f"{root} has {len(pages)} pages, but the benchmark's `expected_pages` is {expected_pages}. "
            "Check its `revision`, or change `expected_pages`."
        )
    # A document that is scored as a unit is selected by its first page. The others have its key in `part_of`.
    selected_keys = {page.key for page in select_pages([page for page in pages if not page.part_of], selection)}
    selected = [page for page in pages if (page.part_of or page.key) in selected_keys]
    write_rows(catalog, selected)
    return {"pages": len(selected), "pages_in_dataset": len(pages)}


def _get_page_aliases(page: CatalogPage) -> set[str]:
    """Return the names that select `page`: its key, source path, file name and file stem."""
    file_name = page.source.rpartition("/")[2]
    return {page.key, page.source, file_name, file_name.rpartition(".")[0] or file_name}


def select_pages(pages: list[CatalogPage], selection: Selection) -> list[CatalogPage]:
    keys = set(selection.keys)
    if unknown_names := sorted(keys - {name for page in pages for name in _get_page_aliases(page)}):
        raise UserError(
            f"No page has the key or the source path {unknown_names[0]}. "
            f"Set `keys` to values such as {pages[0].key} or {pages[0].source}."
        )
    categories = {category for page in pages for category in page.categories}
    if unknown_names := sorted(set(selection.subsets) - categories):
        raise UserError(
            f"There is no category `{unknown_names[0]}`. Choose `subsets` from: {', '.join(sorted(categories))}."
        )

    selected, category_counts = [], Counter[str]()
    for page in pages:
        if keys and keys.isdisjoint(_get_page_aliases(page)):
            continue
        page_categories = [
            name for name in page.categories or [""] if not selection.subsets or name in selection.subsets
        ]
        if any(category_counts[name] < (selection.limit or len(pages)) for name in page_categories):
            selected.append(page)
            category_counts.update(page_categories)
    if not selected:
        raise UserError("None of the pages in `keys` is in one of the `subsets`. Remove one of the two settings.")
    return selected
