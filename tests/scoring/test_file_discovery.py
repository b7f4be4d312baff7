"""Every suite matches file suffixes case-insensitively, and none silently skips an annotation file."""

import shutil
from functools import cache

import pyarrow.parquet
import pytest

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.formats.predictions import Prediction, Unmatched
from parseproof.scoring.saved import import_predictions
from parseproof.storage import read_json, read_rows, write_json, write_rows
from parseproof.suites import load_suite_module

ANNOTATIONS = {
    "olmocr": "bench_data/tables.jsonl",
    "omnidocbench": "OmniDocBench.json",
    "parsebench": "table.jsonl",
    "pulsebench": "data/train-00000-of-00001.parquet",
}


@pytest.fixture(scope="module")
def get_sample(tmp_path_factory):
    @cache
    def write_sample_once(suite):
        load_suite_module(suite, "sample").write_sample(root := tmp_path_factory.mktemp(suite))
        return root

    return write_sample_once


@pytest.fixture(params=ANNOTATIONS)
def suite(request):
    return request.param


def load_annotations(suite, root):
    pages = load_suite_module(suite, "pages").list_pages(root)
    return pages, load_suite_module(suite, "scorer").load_rules(root, pages)


def test_annotation_file_uppercase_suffix_is_read(suite, get_sample, tmp_path):
    path = shutil.copytree(get_sample(suite), tmp_path / "data") / ANNOTATIONS[suite]
    path.rename(path.with_suffix(path.suffix.upper()))
    assert load_annotations(suite, tmp_path / "data") == load_annotations(suite, get_sample(suite))


def test_annotation_file_empty_is_rejected(suite, get_sample, tmp_path):
    path = shutil.copytree(get_sample(suite), tmp_path / "data") / ANNOTATIONS[suite]
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.parquet.read_table(path)[:0], path := path.with_stem("train-00001"))
    else:
        path.write_text("[]" if path.suffix == ".json" else "\r\n")
    with pytest.raises(UserError, match=f"{path.name} contains no annotations"):
        load_annotations(suite, tmp_path / "data")


@pytest.mark.parametrize("suite", ["olmocr", "parsebench"])
def test_annotation_file_misnamed_is_rejected(suite, get_sample, tmp_path):
    path = shutil.copytree(get_sample(suite), tmp_path / "data") / ANNOTATIONS[suite]
    path.rename(f"{path}.txt")
    with pytest.raises(UserError, match=f"{path.name}.txt would not be read"):
        load_annotations(suite, tmp_path / "data")


def import_saved(suite, root, saved):
    source, catalog, predictions, unmatched = (saved.parent / f"{name}.json" for name in "abcd")
    write_json(source, Source(root=str(root), origin="test"))
    write_rows(catalog, load_suite_module(suite, "pages").list_pages(root))
    import_predictions(source, catalog, predictions, unmatched, suite, saved, is_smoke_run=False)
    return [row.markdown for row in read_rows(predictions, Prediction)], read_json(unmatched, Unmatched)


def test_wrong_layout_error_names_expected_file(suite, get_sample, tmp_path):
    first, second, *_ = map(
        load_suite_module(suite, "saved").saved_name, load_suite_module(suite, "pages").list_pages(get_sample(suite))
    )
    (saved := tmp_path / "saved").mkdir()
    (saved / "page1.txt").write_text("text")
    with pytest.raises(UserError) as error:
        import_saved(suite, get_sample(suite), saved)
    assert first in str(error.value)

    path = saved / first
    path.parent.mkdir(exist_ok=True)
    result = {"request": {"example_id": first.removesuffix(".result.json")}, "output": {"markdown": "text"}}
    path = path.with_suffix(path.suffix.upper())
    write_json(path, result) if suite == "parsebench" else path.write_text("text")
    predictions, unmatched = import_saved(suite, get_sample(suite), saved)
    assert (predictions, unmatched.expected) == (["text"], second)


@pytest.mark.parametrize("suffix", [".jsonl", ".jsonl.gz"])
def test_prediction_rows_uppercase_suffix_is_read(suffix, get_sample, tmp_path):
    write_rows(tmp_path / f"p{suffix}", [{"key": "english_0001", "markdown": "text"}])
    saved = (tmp_path / f"p{suffix}").rename(tmp_path / f"p{suffix.upper()}")
    assert import_saved("pulsebench", get_sample("pulsebench"), saved)[0] == ["text"]
