import json

import pymupdf
import pytest

from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction, merge_page_predictions
from parseproof.scoring.saved import read_prediction_rows
from parseproof.storage import write_rows
from parseproof.storage.hashes import hash_file
from parseproof.suites.truth.pages import list_pages, render_page
from parseproof.suites.truth.saved import read_saved
from parseproof.suites.truth.scorer import dataset_notes, load_rules
from tests.support.server import ScriptedServer
from tests.support.workflow import build_endpoint_config, parseproof


def write_files(root, files):
    """Write `files` under `root`. A string is the file's text; an integer is the page count of a PDF or image."""
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
            continue
        with pymupdf.open() as document:
            for number in range(content):
                document.new_page(width=200, height=200).insert_text((20, 50), f"{name} {number}")
            path.write_bytes(
                document.tobytes() if name.lower().endswith(".pdf") else document[0].get_pixmap().tobytes()
            )
    return root


def load_ground_truth(root):
    return load_rules(root, [page for page in list_pages(root) if not page.part_of])


def test_adjacent_markdown_is_ground_truth(tmp_path):
    files = {
        "a.pdf": 3,
        "a.pdf.md": "A",
        "b/v1.2.PNG": 1,
        "b/v1.2.MD": "\ufeffB\r\n",
        "cafe\u0301.pdf": 1,
        "café.md": "C",
    }
    write_files(tmp_path, files | {".parseproof/x.pdf.md": "hidden"})
    assert load_ground_truth(tmp_path) == {"a.pdf": "A", "b/v1.2.PNG": "B\n", "cafe\u0301.pdf": "C"}
    pages = list_pages(tmp_path)
    assert [(page.page, page.part_of) for page in pages[:4]] == [(1, None), (2, "a.pdf"), (3, "a.pdf"), (1, None)]
    assert len({render_page(tmp_path, page).data for page in pages}) == 5


def test_saved_predictions_need_no_documents(tmp_path):
    assert load_ground_truth(write_files(tmp_path, {"a.pdf.md": "A", "b.md": "B"})) == {"a.pdf": "A", "b": "B"}
    with pytest.raises(UserError, match="put it beside its Markdown"):
        render_page(tmp_path, list_pages(tmp_path)[0])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.pdf": 1}, "such as a.pdf with a.pdf.md"),
        ({"a.pdf": 1, "a.pdf.md": "", "a.md": ""}, "both ground truth for a.pdf"),
        ({"a.pdf": 1, "a.png": 1, "a.md": ""}, "may be the ground truth of a.pdf or of a.png"),
        ({"a.pdf": "no PDF", "a.md": ""}, "a.pdf cannot be read"),
    ],
)
def test_invalid_dataset_is_rejected(tmp_path, files, message):
    with pytest.raises(UserError, match=message):
        list_pages(write_files(tmp_path, files))


def test_notes_report_ground_truth_origin_and_gaps(tmp_path):
    files = {"a.pdf": 1, "a.pdf.md": "> **Incomplete.** Page 1 is missing.", "b.pdf": 1, "b.md": "", "b.json": "[]"}
    files |= {"a.pdf.json": '{"model": "local", "blocks": []}', "a_files/1.png": 1, "c.png": 1, "README.md": "About"}
    origin, *others = dataset_notes(tmp_path, list_pages(write_files(tmp_path, files)))
    assert "1 of the 2 documents began as the output of `local`" in origin
    assert [note.rpartition(": ")[2] for note in others] == ["README.md, c.png.", "b.pdf.", "a.pdf."]


def test_linked_subdirectories_are_read_once(tmp_path):
    write_files(tmp_path, {"set/real/a.pdf": 1, "set/real/a.md": "A", "elsewhere/b.pdf": 1, "elsewhere/b.md": "B"})
    for link, target in {"set/linked": "elsewhere", "set/alias": "set/real", "elsewhere/loop": "set"}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert load_ground_truth(tmp_path / "set") == {"linked/b.pdf": "B", "real/a.pdf": "A"}
    predictions, unmatched_names = read_saved(tmp_path / "set", list_pages(tmp_path / "set"))
    assert ([row.markdown for row in predictions], unmatched_names) == (["B", "A"], [])


@pytest.mark.parametrize("truth_name", ["a.pdf.md", "a.md"])
@pytest.mark.parametrize(
    ("fields", "message"),
    [({"sha256": "0" * 64}, "another version of .*a.pdf"), ({"pages": [{"page": 2}]}, "1 of the 2 pages of .*a.pdf")],
)
def test_truth_drafted_from_other_pages_is_rejected(tmp_path, truth_name, fields, message):
    write_files(tmp_path, {"a.pdf": 2, truth_name: "A"})
    metadata = {
        "model": "m",
        "blocks": [],
        "sha256": hash_file(tmp_path / "a.pdf"),
        "pages": [{"page": 1}, {"page": 2}],
    }
    assert load_ground_truth(write_files(tmp_path, {"a.pdf.json": json.dumps(metadata)})) == {"a.pdf": "A"}
    with pytest.raises(UserError, match=message):
        list_pages(write_files(tmp_path, {"a.pdf.json": json.dumps(metadata | fields)}))


def test_saved_prediction_covers_whole_document(tmp_path):
    pages = list_pages(write_files(tmp_path / "set", {"a.pdf": 2, "a.md": "", "b/c.png": 1, "b/c.png.md": ""}))
    saved = write_files(tmp_path / "saved", {"a.pdf.MD": "A", "a.pdf.json": "{}", "b/c.md": "C", "d.pdf.md": "D"})
    predictions, unmatched_names = read_saved(saved, pages)
    assert ([row.markdown for row in predictions], unmatched_names) == (["A", "", "C"], ["d.pdf.md"])
    write_rows(tmp_path / "p.jsonl", [{"source": "a.pdf", "markdown": "A"}])
    assert read_prediction_rows(tmp_path / "p.jsonl", pages) == (predictions[:2], [])


def test_document_with_missing_page_fails():
    joined = merge_page_predictions(["a", "b"], {"a": Prediction(key="a", markdown="one")})
    assert (joined.status, joined.errors) == ("failed", ["page 2: no prediction"])


@pytest.mark.workflow
@pytest.mark.long
def test_run_is_scored_by_document_and_compares_with_saved_predictions(tmp_path):
    write_files(tmp_path / "set", {"a.pdf": 3, "a.pdf.md": "same words\n" * 4, "b.png": 1, "b.md": "other words"})
    write_files(tmp_path / "saved", {"a.pdf.md": "same words " * 4})
    with ScriptedServer(lambda _: "same words") as server:
        config = build_endpoint_config(server, protocol="markdown") | {"limit": 1, "benchmark": "mine"}
        config["benchmarks"] = {"mine": {"suite": "truth", "path": "set"}}
        config["models"]["saved"] = {"predictions": "saved"}
        scores = [f"results/mine-smoke/{model}/single/score" for model in ("scripted", "saved")]
        parseproof("run", *scores, cwd=tmp_path, config=config)
    run, saved = (json.loads((tmp_path / score / "summary.json").read_text()) for score in scores)
    assert (run["pages"]["total"], run["categories"]["text_recall"]["score"], saved["overall"]) == (1, 75, 100)
    assert (tmp_path / scores[0] / "report_files/pages-0.js").read_text().count("<p>same words</p>") == 3
    parseproof("compare", *scores, cwd=tmp_path, conda=True)
