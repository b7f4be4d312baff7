"""List Omni Parse Bench's pages, and render them with the official harness's default settings."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace
from omni_parse_bench import vocab
from omni_parse_bench.reading.classes import LANG_TAG

from parseproof.formats.pages import CatalogPage, RenderedPage, Rendering
from parseproof.pages.reader import render_page_image
from parseproof.pages.sources import locate_page_file
from parseproof.storage import read_json
from parseproof.suites.omni_parse_bench.dataset import index_pages

RENDERING = Rendering(engine="pdfium", longest_side=2048, max_side=2048, resampling="bicubic", format="png")


class _TaggedTest(Struct):
    tags: list[str] = []


class _GroundTruthFile(Struct):
    tests: list[_TaggedTest]


def list_pages(root: Path) -> list[CatalogPage]:
    """Return the pages in the dataset's manifest. Its `suite` column names a subset, and becomes the category."""
    return [
        CatalogPage(
            key=key,
            source=key,
            document=row.document,
            categories=[row.suite],
            attributes={"suite": [row.suite], **_read_tag_attributes(row.gt_path)},
        )
        for key, row in sorted(index_pages(root).items())
    ]


def render_page(root: Path, page: CatalogPage) -> RenderedPage:
    path = index_pages(root)[page.key].doc_path  # a one-page PDF or a PNG
    return replace(render_page_image(path, number=1, rendering=RENDERING), file=locate_page_file(path, number=1))


def _read_tag_attributes(ground_truth_path: Path) -> dict[str, list[str]]:
    """Return the `language` and `tag` attributes, from the tags of all tests in `ground_truth_path`."""
    tags = sorted({tag for test in read_json(ground_truth_path, _GroundTruthFile).tests for tag in test.tags})
    attributes = {  # `ROLES` are kinds of content, such as `caption`; `YES_NO` are properties, such as `handwriting`
        "language": [tag for tag in tags if LANG_TAG.fullmatch(tag)],
        "tag": [tag for tag in tags if tag in vocab.ROLES + vocab.YES_NO],
    }
    return {name: values for name, values in attributes.items() if values}
