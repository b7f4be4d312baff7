import tarfile

import pytest

from parseproof.datasets.prepare import compute_archive_sizes, prepare_pages
from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage, PageImage, Preparation, Source
from parseproof.pages.manifest import read_image
from parseproof.storage import read_json, read_rows, write_json, write_rows
from parseproof.storage.hashes import hash_tree
from tests.pages.files import write_pdf


@pytest.fixture
def prepare(tmp_path):
    names = [f"docs/[{index}] a & b.pdf" for index in range(7)]
    for index, name in enumerate(names):
        write_pdf(tmp_path / name, f"page {index}", *["more"] * (index == 3))
    write_json(tmp_path / "source.json", Source(root=str(tmp_path), origin="local path"))
    catalog_pages = [CatalogPage(key=f"k_{index}", source=name, document=name) for index, name in enumerate(names)]
    write_rows(tmp_path / "catalog.jsonl", catalog_pages)

    def run_preparation(name="pages", worker_count=2):
        output_directory = tmp_path / name
        outputs = output_directory / "manifest.jsonl", output_directory / "train", output_directory / "preparation.json"
        prepare_pages(tmp_path / "source.json", tmp_path / "catalog.jsonl", "parsebench", *outputs, worker_count)
        return output_directory

    return run_preparation


def test_archives_contain_consecutive_keys_at_manifest_offsets(prepare):
    output_directory = prepare()
    manifest = output_directory / "manifest.jsonl"
    archive_members = []
    for path in sorted(output_directory.glob("train/*.tar")):
        with tarfile.open(path) as archive:
            archive_members.append([(member.name, archive.extractfile(member).read()) for member in archive])
    assert [len(members) for members in archive_members] == [2, 2, 1, 1, 1]
    indexed_images = [(f"{page.key}.jpg", read_image(manifest, page)) for page in read_rows(manifest, PageImage)]
    assert indexed_images == [member for members in archive_members for member in members] == sorted(indexed_images)
    assert read_json(output_directory / "preparation.json", Preparation).further_pages == {"docs/[3] a & b.pdf": 2}


def test_output_is_independent_of_worker_count(prepare):
    assert hash_tree(prepare("one", worker_count=1)) == hash_tree(prepare("two", worker_count=2))


def test_error_lists_every_unrenderable_page(prepare, tmp_path):
    (tmp_path / "docs/[1] a & b.pdf").write_bytes(b"%PDF-1.4 and no more")
    (tmp_path / "docs/[6] a & b.pdf").unlink()
    with pytest.raises(UserError, match=r"(?s)2 of the pages.*\[1\] a & b.pdf.*\[6\] a & b.pdf"):
        prepare()
    assert not (tmp_path / "pages/manifest.jsonl").exists()


def test_modified_archive_raises(prepare):
    manifest = prepare() / "manifest.jsonl"
    page = next(read_rows(manifest, PageImage))
    with (manifest.parent / page.archive).open("r+b") as file:
        file.seek(page.offset + 100)
        file.write(b"changed")
    with pytest.raises(UserError, match="k_0 no longer has its SHA-256"):
        read_image(manifest, page)


@pytest.mark.parametrize(("page_count", "sizes"), [(2, [1, 1]), (2078, [416, 416, 416, 415, 415])])
def test_archive_sizes_divide_pages_evenly(page_count, sizes):
    assert compute_archive_sizes(page_count) == sizes
