import json

from PIL import Image

from parseproof.datasets.previews import preview_pages
from parseproof.formats.pages import Source
from parseproof.storage import write_json, write_rows
from parseproof.suites.omnidocbench.pages import list_pages
from tests.analysis.runs import make_page, make_score


def test_lowest_scoring_saved_pages_get_available_previews(tmp_path):
    scores = {"absent.png": 0.1, "best.png": 0.9, "low.png": 0.2}
    (root := tmp_path / "data" / "images").mkdir(parents=True)
    for name in ("best.png", "low.png"):
        Image.new("RGB", (40, 50), "white").save(root / name)
    page_infos = [{"image_path": name, "page_attribute": {"language": "english"}} for name in scores]
    write_json(root.parent / "OmniDocBench.json", [{"layout_dets": [], "page_info": info} for info in page_infos])
    write_json(source := tmp_path / "source.json", Source(root=str(root.parent), origin="local path"))
    write_rows(catalog := tmp_path / "catalog.jsonl", list_pages(root.parent))
    write_rows(
        page_scores_path := tmp_path / "scores.jsonl", page_scores := [make_page(*item) for item in scores.items()]
    )

    preview_pages(
        source,
        catalog,
        page_scores_path,
        previews := tmp_path / "previews",
        "omnidocbench",
        max_count=2,
        worker_count=1,
    )
    viewer_directory = make_score(tmp_path, page_scores, previews=previews) / "report_files"
    viewer_pages = json.loads((viewer_directory / "pages-0.js").read_text().partition("=")[2].rstrip(";\n"))
    assert [
        viewer_page["key"]
        for viewer_page in viewer_pages
        if viewer_page["image"] and (viewer_directory / viewer_page["image"]).is_file()
    ] == ["low.png"]

    # Another run shares the image, until the data's state changes.
    [preview] = previews.glob("*.jpg")
    preview_pages(source, catalog, page_scores_path, tmp_path / "again", "omnidocbench", max_count=2, worker_count=1)
    assert (tmp_path / "again" / preview.name).samefile(preview)
    Image.new("RGB", (60, 50), "white").save(root / "low.png")
    write_json(source, Source(root=str(root.parent), origin="local path", state="edited"))
    preview_pages(source, catalog, page_scores_path, tmp_path / "edited", "omnidocbench", max_count=2, worker_count=1)
    assert [Image.open(path).size for path in (tmp_path / "edited").glob("*.jpg")] == [(60, 50)]
