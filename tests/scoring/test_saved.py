import pytest

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage, InputPage
from parseproof.scoring.saved import read_prediction_rows
from parseproof.storage import write_rows

PAGES = [CatalogPage(key=f"k{page}", source="a b.pdf", page=page, document="a") for page in (1, 2)]


def read_saved_bytes(tmp_path, data):
    (tmp_path / "saved.jsonl").write_bytes(data)
    predictions, unmatched_names = read_prediction_rows(tmp_path / "saved.jsonl", PAGES)
    return {row.key: row.markdown for row in predictions}, unmatched_names


def test_rows_are_matched_by_key_or_source(tmp_path):
    rows = (
        b'{"key":"k1","markdown":"one"}\n{"source":"a b.pdf","page":2,"markdown":null}\n{"pdf":"z.pdf","markdown":""}'
    )
    assert read_saved_bytes(tmp_path, rows) == ({"k1": "one", "k2": ""}, ["z.pdf"])


def test_windows_file_is_read_identically(tmp_path):
    assert read_saved_bytes(tmp_path, '\ufeff{"key":"k1","markdown":"é"}\r\n\r\n'.encode()) == ({"k1": "é"}, [])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"key":"k1","markdown":"a"}\n' * 2, "two rows for k1"),
        (b'{"markdown":"a"}', "does not name its page"),
        (b'\n{"key":"k1","text":"a"}', "saved.jsonl, line 2: Object missing required field `markdown`"),
        ('{"key":"k1","markdown":"é"}'.encode("cp1252"), "line 1.*UTF-8"),
    ],
)
def test_invalid_prediction_file_is_rejected(tmp_path, data, message):
    with pytest.raises(UserError, match=message):
        read_saved_bytes(tmp_path, data)


def test_run_predictions_are_matched_through_run_inputs(tmp_path):
    page = InputPage(key="k1", source="a b.pdf", page=2, width=1, height=1, sha256="")
    write_rows(tmp_path / "inputs.jsonl", [page])
    write_rows(tmp_path / "single/predictions.jsonl.gz", [{"key": "k1", "markdown": "second"}])
    (prediction,), _ = read_prediction_rows(tmp_path / "single/predictions.jsonl.gz", PAGES)
    assert prediction.key == "k2"
