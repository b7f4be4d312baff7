from parseproof.datasets.files import list_files
from parseproof.formats.pages import CatalogPage, PageImage, Source
from parseproof.storage import read_rows, write_json, write_rows


def test_custom_suite_locates_source_files_with_documented_page_path(tmp_path):
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/pages.py").write_text("def page_path(root, page):\n    return root / page.source\n")
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7")
    source, catalog, manifest = (tmp_path / name for name in ("source.json", "catalog.jsonl", "manifest.jsonl"))
    write_json(source, Source(root=str(tmp_path), origin="local path"))
    write_rows(catalog, [CatalogPage(key="a", source="a.pdf", document="a")])

    list_files(source, catalog, str(tmp_path / "suite"), manifest, tmp_path / "pages.tar")

    assert [(row.key, row.length) for row in read_rows(manifest, PageImage)] == [("a", 8)]
