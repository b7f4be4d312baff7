"""Read the olmOCR-Bench tests of each page, from the Hugging Face dataset or from EvalScope's Parquet copy.

The Hugging Face dataset has JSON Lines files of tests, and a `pdfs` directory. The Parquet copy has one row per page,
with the page's image and its tests. A test is also called a rule. Its source is the name of its JSON Lines file, or
its Parquet row's `subset`.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec

from parseproof.errors import UserError
from parseproof.suites.discovery import find_annotation_files, find_files_by_suffix, read_annotation_rows, require_rows
from parseproof.suites.olmocr.rules import ADDED_BASELINE_SOURCE, AnyRule, Baseline, PageRules
from parseproof.suites.parquet_files import open_parquet

PageId = tuple[str, int]  # the PDF's path relative to `pdfs`, and the page number
_ANY_RULE: Any = AnyRule  # mypy accepts no union as a `type[...]` argument
_DATASET_NAME = "olmOCR-Bench"


def find_annotation_directory(root: Path) -> Path | None:
    """Return the directory that contains the JSON Lines files and `pdfs`, or None for a Parquet dataset."""
    return next((directory for directory in (root / "bench_data", root) if find_annotation_files(directory)), None)


def read_tests(root: Path) -> dict[PageId, PageRules]:
    """Return the tests of each page, by source. In the Hugging Face dataset, a PDF with no baseline test is given one.

    A baseline test checks that the output is not empty, repetitive or in an unexpected writing system.
    """
    directory = find_annotation_directory(root)
    pages: dict[PageId, PageRules] = defaultdict(lambda: defaultdict(list))
    seen_ids = set()
    for path, source, rule in _read_jsonl_rules(directory) if directory else _read_parquet_rules(root):
        if source == ADDED_BASELINE_SOURCE:
            raise UserError(
                f"{path}: the name `{ADDED_BASELINE_SOURCE}` is reserved for the tests that parseproof adds. "
                "Rename the file, or the Parquet row's `subset`."
            )
        if (source, rule.id) in seen_ids:
            raise UserError(f"{path}: two tests have the id {rule.id!r}. Remove one, or give it a unique id.")
        seen_ids.add((source, rule.id))
        pages[rule.pdf, rule.page][source].append(rule)
    if not pages:
        raise UserError(
            f"{root} contains no olmOCR-Bench tests. Specify the directory with bench_data, .jsonl or .parquet files."
        )
    if directory:
        for pdf in _find_pdfs_without_baseline(pages, directory / "pdfs"):
            pages[pdf, 1][ADDED_BASELINE_SOURCE].append(Baseline(pdf=pdf, page=1, id=f"{pdf}_baseline"))
    return dict(pages)


def _read_jsonl_rules(directory: Path) -> Iterator[tuple[Path, str, AnyRule]]:
    for source, path in find_annotation_files(directory).items():
        for rule in read_annotation_rows(path, _ANY_RULE):
            yield path, source, rule


def _read_parquet_rules(root: Path) -> Iterator[tuple[Path, str, AnyRule]]:
    for row in read_parquet_index(root).values():
        location = f"{row.path}, the row of {row.pdf}, page {row.page}"
        try:
            rules = msgspec.json.decode(row.tests, type=list[AnyRule])
        except msgspec.DecodeError as error:
            raise UserError(f"{location}: {error}. Correct its `tests`, or download the file again.") from error
        if not rules or any((rule.pdf, rule.page) != (row.pdf, row.page) for rule in rules):
            raise UserError(f"{location}: `tests` is empty or refers to another page. Download the file again.")
        for rule in rules:
            yield row.path, row.subset, rule


def _find_pdfs_without_baseline(pages: dict[PageId, PageRules], pdf_directory: Path) -> set[str]:
    """Return the PDFs without a baseline test. Like the official scorer, include PDFs that no test refers to."""
    pdf_names = {
        path.relative_to(pdf_directory).as_posix()
        for path in find_files_by_suffix(pdf_directory, ".pdf", nested=True).values()
    }
    rules = [rule for page in pages.values() for source_rules in page.values() for rule in source_rules]
    return (pdf_names | {rule.pdf for rule in rules}) - {rule.pdf for rule in rules if isinstance(rule, Baseline)}


class ParquetPageRow(msgspec.Struct):
    pdf: str
    page: int
    subset: str
    tests: str  # a JSON list
    path: Path  # of the Parquet file
    row_group: int
    row_index: int  # within the row group


@cache
def read_parquet_index(root: Path) -> dict[PageId, ParquetPageRow]:
    """Read every Parquet row under `root` without its image, keyed by PDF and page number."""
    rows: dict[PageId, ParquetPageRow] = {}
    for path in find_files_by_suffix(root, ".parquet", nested=True).values():
        for row in require_rows(path, _read_rows(path)):
            if rows.setdefault((row.pdf, row.page), row) is not row:
                raise UserError(
                    f"{path}: {row.pdf}, page {row.page} has a duplicate row. Keep one copy of the dataset."
                )
    return rows


def read_image(root: Path, pdf: str, page: int) -> bytes:
    """Return the encoded image of a page of the Parquet copy."""
    row = read_parquet_index(root)[pdf, page]
    images, offsets = _unpack_images(row.path, row.row_group)
    images.seek(offsets[row.row_index])
    return images.read(offsets[row.row_index + 1] - offsets[row.row_index])


def _read_rows(path: Path) -> Iterator[ParquetPageRow]:
    with open_parquet(path, _DATASET_NAME) as file:
        for row_group in range(file.num_row_groups):
            table = file.read_row_group(row_group, ["pdf", "page", "subset", "tests"], use_threads=False)
            for row_index, fields in enumerate(table.to_pylist()):
                yield msgspec.convert(
                    {**fields, "path": path, "row_group": row_group, "row_index": row_index}, ParquetPageRow
                )


@lru_cache(maxsize=4)
def _unpack_images(path: Path, row_group: int) -> tuple[IO[bytes], list[int]]:
    """Concatenate the images of `row_group` in a temporary file, and return it with their byte offsets.

    Parquet has no random access within a row group, and one group may contain the whole dataset.
    """
    images, offsets = TemporaryFile(), [0]  # noqa: SIM115 (closed when evicted from the cache)
    with open_parquet(path, _DATASET_NAME) as file:
        for batch in file.iter_batches(batch_size=8, row_groups=[row_group], columns=["image"], use_threads=False):
            for row in batch.to_pylist():
                offsets.append(offsets[-1] + images.write((row.get("image") or {}).get("bytes") or b""))
    return images, offsets
