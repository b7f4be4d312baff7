"""Writes the files that record a run of one model on one benchmark: its settings, inputs and responses.

The responses are merged from the results of the run's shards, and do not depend on how the pages were sharded. A mode
is one of the parser's strategies, such as `single` (one request per page) or `double` (also one per crop of a table or
chart). A pass is one type of request. `direct` is the stored name for a whole-page response.
"""

import heapq
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage, InputPage, PageImage, Source
from parseproof.formats.replies import Contract, Cost, Failure, PageReplies, Runtime, Usage
from parseproof.provenance.packages import get_installed_packages
from parseproof.storage import read_json, read_rows, write_json, write_rows
from parseproof.storage.hashes import hash_value


def write_contract(
    runtime: Path,
    catalog: Path,
    manifest: Path,
    contract: Path,
    inputs: Path,
    benchmark: str,
    model: str,
    settings: dict[str, Any],
    inference_code: str,
    source: Path | None = None,
) -> None:
    """Write `contract`, the record of the model and the request settings, and `inputs`, the list of input images.

    `runtime` describes the model, `catalog` lists the benchmark's pages, `manifest` lists their images, and `source`
    describes the dataset. `inference_code` is the digest of the code that builds the requests.
    """
    pages = _list_input_pages(catalog, manifest)
    dataset_identity = {"pages": len(pages), "images_sha256": hash_value({page.key: page.sha256 for page in pages})}
    if source:
        dataset = read_json(source, Source)
        dataset_identity |= {"origin": dataset.origin, "revision": dataset.revision}
    model_runtime, packages = read_json(runtime, Runtime), get_installed_packages()
    software = model_runtime.software | {f"client {name}": packages[name] for name in ("imagecodecs", "pillow")}
    software["client code"] = inference_code  # the client is the parseproof process that sends the requests
    write_rows(inputs, pages)
    write_json(
        contract,
        Contract(
            benchmark=benchmark,
            model=model,
            identity=model_runtime.identity,
            settings=settings,
            data=dataset_identity,
            software=software,
        ),
    )


def _list_input_pages(catalog: Path, manifest: Path) -> list[InputPage]:
    catalog_pages = {page.key: page for page in read_rows(catalog, CatalogPage)}
    return [
        InputPage(
            key=image.key,
            source=catalog_pages[image.key].source,
            page=catalog_pages[image.key].page,
            width=image.width,
            height=image.height,
            sha256=image.sha256,
        )
        for image in read_rows(manifest, PageImage)
    ]


def export_pages(shard_results: list[Path], direct: Path) -> None:
    """Write the whole-page responses, which all modes share, to `direct`."""
    write_rows(direct, (page.direct for page in _merge_shards(shard_results) if page.direct))


def export_mode(
    shard_results: list[Path],
    mode: str,
    has_detection_pass: bool,
    failures: Path,
    cost: Path,
    crops: Path,
    detections: Path,
) -> None:
    """Write the failures, cost, crop responses and detection responses of `mode`.

    `has_detection_pass` is true if the mode sends a separate request per page for the layout boxes alone.
    """
    usage_by_pass: dict[str, Usage] = defaultdict(Usage)
    failure_rows, page_seconds = [], []
    for page in _merge_shards(shard_results):
        for pass_name, usage in page.modes[mode].usage.items():
            usage_by_pass[pass_name].add(usage)
        page_seconds.append(page.modes[mode].seconds)
        if message := page.modes[mode].failure:
            failure_rows.append(Failure(key=page.key, cause=message))
    # The time is unknown unless every page was timed.
    total_seconds = None if None in page_seconds else round(sum(filter(None, page_seconds)), 3) or None
    write_json(cost, Cost(passes=dict(usage_by_pass), seconds=total_seconds))
    write_rows(failures, failure_rows)
    write_rows(crops, (crop for page in _merge_shards(shard_results) if page.direct for crop in page.modes[mode].crops))
    write_rows(
        detections, (page.detection for page in _merge_shards(shard_results) if has_detection_pass and page.detection)
    )


def import_replies(saved: Path, saved_inputs: Path, catalog: Path, imported: Path) -> None:
    """Copy `saved`, a previous run's response file, to `imported`.

    Raise `UserError` unless `saved_inputs`, that run's list of input images, has the same pages as `catalog`.
    """
    saved_pages = {(page.key, page.source, page.page) for page in read_rows(saved_inputs, InputPage)}
    catalog_pages = {(page.key, page.source, page.page) for page in read_rows(catalog, CatalogPage)}
    if mismatches := sorted(saved_pages ^ catalog_pages):
        _, example_source, _ = mismatches[0]
        raise UserError(
            f"The responses in {saved_inputs.parent} are for other pages than this run's: for example, only one of "
            f"the runs includes {example_source}. Use the same dataset and revision, and the same `keys`, `subsets` "
            "and `limit` in the config."
        )
    shutil.copyfile(saved, imported)


def _merge_shards(shards: list[Path]) -> Iterator[PageReplies]:
    return heapq.merge(*(read_rows(shard, PageReplies) for shard in shards), key=lambda page: page.key)
