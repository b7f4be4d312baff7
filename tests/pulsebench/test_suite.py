import io
import json

import pyarrow as pa
import pytest
from PIL import Image
from pyarrow import parquet

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.storage import write_json
from parseproof.suites.pulsebench.pages import list_pages, render_page
from parseproof.suites.pulsebench.published import check_published_tlag
from parseproof.suites.pulsebench.sample import write_sample
from parseproof.suites.pulsebench.scorer import load_rules
from tests.support.workflow import parseproof

TABLE = "<table><tr><td>a</td><td>0123456789</td></tr></table>"
TABLE_WITH_TYPO = TABLE.replace("9", "x")
SAMPLE_IDS = ["korean_2", "english_1", "korean_1", "english_3", "english_2"]


def make_image(key):
    file = io.BytesIO()
    Image.new("L", (10 + SAMPLE_IDS.index(key), 5)).save(file, "PNG")
    return file.getvalue()


def write_parquet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.Table.from_pylist(rows), path, row_group_size=2)


@pytest.fixture
def root(tmp_path):
    rows = [
        {"sample_id": key, "image": {"bytes": make_image(key)}, "ground_truth_html": TABLE, "language": key[:-2]}
        for key in SAMPLE_IDS
    ]
    write_parquet(tmp_path / "set/data/train-0.parquet", rows[:3])
    write_parquet(tmp_path / "set/data/train-1.parquet", rows[3:])
    return tmp_path / "set"


def write_published_scores(root, *scores):
    rows = [
        {"sample_id": key, "provider": "p", "prediction_html": html, "tlag_score": score}
        for key, html, score in zip(SAMPLE_IDS, [TABLE, TABLE_WITH_TYPO, "", None], scores, strict=False)
    ]
    write_parquet(root / "results/train-0.parquet", rows)


def test_render_page_returns_stored_image(root):
    pages = list_pages(root)
    assert [(page.key, page.categories) for page in pages] == [(key, [key[:-2]]) for key in sorted(SAMPLE_IDS)]
    assert [render_page(root, page).data for page in pages] == [make_image(key) for key in sorted(SAMPLE_IDS)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"sample_id": "korean_1", "language": "korean"}], "repeats the sample_id 'korean_1'"),
        ([{"sample_id": "x"}], "train-2.parquet cannot be read .* `language`"),
        (None, "train-2.parquet cannot be read as a Parquet file"),
    ],
)
def test_invalid_file_error_names_file(root, rows, message):
    if rows:
        write_parquet(root / "data/train-2.parquet", rows)
    else:
        (root / "data/train-2.parquet").write_text("version 1 of a large file's pointer")
    with pytest.raises(UserError, match=message):
        list_pages(root)


def test_corrupt_parquet_is_rejected(tmp_path):
    write_sample(tmp_path)
    file = next(tmp_path.rglob("*.parquet"))
    original_bytes = file.read_bytes()
    file.write_bytes(original_bytes[:4] + b"\xff" * 8 + original_bytes[12:])
    with pytest.raises(UserError, match="Download it again"):
        list_pages(tmp_path)


def test_directory_without_dataset_is_rejected(tmp_path):
    with pytest.raises(UserError, match="contains no train"):
        list_pages(tmp_path)


def test_sample_rows_have_image_and_table(tmp_path):
    write_sample(tmp_path)
    pages = list_pages(tmp_path)
    assert len(pages) >= 4
    assert all(rules["html"].startswith("<table>") for rules in load_rules(tmp_path, pages).values())
    assert {render_page(tmp_path, page).media_type for page in pages} == {"image/png"}


@pytest.mark.workflow
def test_score_saved_predictions_reports_both_means_and_coverage(root, tmp_path):
    (saved := tmp_path / "saved").mkdir()
    files = {
        "english_1": TABLE,
        "english_2": "No table.",
        "english_3": " ",
        "korean_1": TABLE_WITH_TYPO,
        "unmatched": TABLE,
    }
    for key, html in files.items():
        (saved / f"{key}.html").write_text(html)
    parseproof("score", "pulsebench", "--data", root, "--predictions", saved, "--output", "out", cwd=tmp_path)

    summary = json.loads((tmp_path / "out/summary.json").read_text())
    total = 1 + 0.9**7
    assert (summary["overall"], summary["overall_all_pages"]) == pytest.approx((100 * total / 3, 100 * total / 5))
    assert list(summary["pages"]["missing_pages"]) == ["english_3", "korean_2"]
    assert not summary["partial"]
    assert any("unmatched.html" in note for note in summary["notes"])
    details = summary["details"]
    assert (details["coverage_pct"], details["leaderboard_coverage_pct"]) == (60, 40)
    assert (details["mean"], details["precision"], details["leaderboard_mean"]) == (0.4928, 0.4928, 0.7391)
    assert details["languages"]["korean"].items() >= {"mean": 0.4783, "mean_all_pages": 0.2391}.items()


@pytest.mark.workflow
def test_check_published_reproduces_scores(root, tmp_path):
    write_published_scores(root, 1.0, 0.4783, 0.0, None)
    target = "resources/checks/pulsebench/published.json"
    parseproof("run", target, cwd=tmp_path, config={"benchmarks": {"pulsebench": {"path": str(root)}}})
    stats = json.loads((tmp_path / target).read_text())["facts"]
    assert (stats["reproduced"], stats["largest_difference"]) == (3, pytest.approx(0.4783 - 0.9**7))


def test_check_published_reports_differing_score(root, tmp_path):
    write_published_scores(root, 1.0, 0.48)
    write_json(tmp_path / "source.json", Source(root=str(root), origin="local path"))
    with pytest.raises(UserError, match=r"(?s)1 of the 2 scores.*p, english_1.*published 0.48"):
        check_published_tlag(tmp_path / "source.json", worker_count=1)
