import pytest

from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.postprocess.conventions import Conventions
from parseproof.predictions.build import build_predictions
from parseproof.storage import read_rows, write_rows
from tests.postprocess.replies import format_block, make_crop


@pytest.fixture
def build(tmp_path):
    def build_from_rows(output="out.jsonl.gz", worker_count=1, **inputs):
        for name, rows in inputs.items():
            write_rows(tmp_path / name, rows)
        paths = {name: tmp_path / name for name in inputs}
        stats = build_predictions(
            predictions=tmp_path / output,
            protocol="nemotron",
            conventions=Conventions(),
            worker_count=worker_count,
            **paths,
        )
        return stats, list(read_rows(tmp_path / output, Prediction))

    return build_from_rows


def test_unsorted_responses_crops_and_failures_are_combined_in_key_order(build):
    stats, rows = build(
        direct=[
            {"key": "d", "raw_out": None},
            {"key": "b", "raw_out": format_block("Text", "kept")},
            {"key": "a", "raw_out": format_block("Text", "A", (0, 0, 1, 0.1)), "finish_reason": "length"},
        ],
        crops=[make_crop("one", key="a"), make_crop("unused", key="c"), make_crop("two", key="a")],
        failures=[{"key": "c", "cause": "HTTP 500"}, {"key": "b", "cause": "timed out"}],
    )
    assert [(row.key, row.status, row.markdown) for row in rows] == [
        ("a", "partial", "A\n\none\n\ntwo"),
        ("b", "failed", "kept"),
        ("c", "failed", ""),
        ("d", "empty", ""),
    ]
    assert rows[2].errors == ["HTTP 500"]
    assert stats == {"pages": 4, "statuses": {"empty": 1, "failed": 2, "partial": 1}, "truncated": 1}


def test_empty_response_file_logs_warning(build, caplog):
    assert build(direct=[])[1] == []
    assert "contains no responses" in caplog.text


def test_responses_of_other_protocol_log_warning(build, caplog):
    build(direct=[{"key": "a", "raw_out": format_block("Text", "A")}])
    assert not caplog.text
    build(direct=[{"key": "a", "raw_out": "<doctag><text>A</text></doctag>"}])
    assert "not in the format of the nemotron protocol" in caplog.text


def test_output_is_independent_of_worker_count_and_input_order(build, tmp_path):
    direct = [{"key": f"p{number}", "raw_out": format_block("Title", number)} for number in range(1050)]
    _, rows = build("one.gz", direct=direct)
    build("two.gz", worker_count=2, direct=direct[::-1])
    assert len(rows) == 1050
    assert (tmp_path / "one.gz").read_bytes() == (tmp_path / "two.gz").read_bytes()


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"direct": [{"key": "a", "raw_out": ""}] * 2}, "several rows for a. Keep"),
        ({"direct": [], "crops": [make_crop("x", key="z")]}, "crops for z, which"),
        ({"direct": [{"key": "a"}]}, "line 1.*raw_out"),
        ({"direct": [{"key": "a", "raw_out": "", "rotation": 45}]}, "rotation of 45"),
        ({"direct": [], "output": "direct"}, "would be lost"),
    ],
)
def test_invalid_input_raises_and_writes_nothing(build, tmp_path, inputs, message):
    with pytest.raises(UserError, match=message):
        build(**inputs)
    assert {path.name for path in tmp_path.iterdir()} <= {"direct", "crops"}
