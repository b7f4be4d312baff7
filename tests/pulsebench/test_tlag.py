import gzip
import json
from itertools import product
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parseproof import score_single
from parseproof.cli import main
from parseproof.errors import UserError
from parseproof.suites.pulsebench import tlag
from tests.pulsebench.specification import score_directly

TABLE = "<table><tr><th>Item</th><th>Cost</th></tr><tr><td>Tea</td><td>0123456789</td></tr></table>"

text_strategy = st.one_of(
    st.text("ab", min_size=8, max_size=11),
    st.sampled_from(["", "-", "N/A", "[NULL]", "[null]", "−", "——", " a \u00a0b", "a b", "a<br>b", "a<!-- c -->b"]),
    st.sampled_from(["a" * 20, "a" * 20 + "b", "b" + "a" * 20, "<table><tr><td>x<td>y</table>"]),
)
span_strategy = st.sampled_from([*[""] * 12, *map("{}={!r}".format, *zip(*product(["rowspan", "colspan"], [
    "2", "3", "0", "-1", "-2", "2>", "2.0", ""
]), strict=True), strict=False)])  # fmt: skip
cell_strategy = st.builds("<td {} {}>{}</td>".format, span_strategy, span_strategy, text_strategy)
table_strategy = st.lists(st.lists(cell_strategy, max_size=4).map("".join), max_size=4).map(
    lambda rows: "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
)


@pytest.fixture(scope="module")
def vectors(shared):
    with gzip.open(shared / "data/tlag/vectors.jsonl.gz") as file:
        return {vector["id"]: vector for vector in map(json.loads, file)}


def run_tlag_command(directory, reference, predicted, *flags):
    for name, files in {"gt": reference, "pred": predicted}.items():
        (directory / name).mkdir()
        for key, html in files.items():
            (directory / name / f"{key}.html").write_bytes(html if isinstance(html, bytes) else html.encode())
    return main(["tlag", "--gt", str(directory / "gt"), "--pred", str(directory / "pred"), *flags])


def test_score_single_typo_lowers_both_edges_of_cell():
    expected = (2 + 2 * 0.9**7) / 4
    assert score_single(TABLE, TABLE.replace("9", "x")) == pytest.approx(
        {"score": expected, "precision": expected, "recall": expected, "gt_edges": 4, "pred_edges": 4}
    )


@given(table_strategy, table_strategy, st.booleans())
def test_score_single_matches_specification(reference, other, overlapping):
    predicted = other + reference.replace("ab", "b", 2) if overlapping else other
    assert score_single(reference, predicted) == pytest.approx(score_directly(reference, predicted), abs=1e-9)


MALFORMED_HTML = [
    "<tr>",
    "</tr>",
    "<td>",
    "</td>",
    "<th rowspan=2>",
    '<td colspan="\u0662">',
    "<table>",
    "</table>",
    "</html>",
]
MALFORMED_HTML += [
    "<!--",
    "<![CDATA[",
    "<script>",
    "<td ",
    '"',
    "&#xD800;",
    "\0",
    "\x85",
    "\ufeff",
    "\uffff",
    "Tea",
    "Cost",
]


@given(st.lists(st.sampled_from(MALFORMED_HTML), max_size=25).map("".join))
def test_score_single_matches_specification_on_malformed_html(malformed_html):
    predicted = f"<tr><td>Item<td>{malformed_html}"
    assert score_single(TABLE, predicted) == pytest.approx(score_directly(TABLE, predicted), abs=1e-9)


def test_long_text_spanning_many_cells_is_compared_once(monkeypatch):
    monkeypatch.setattr(tlag, "cdist", cdist_spy := Mock(wraps=tlag.cdist))
    reference, long_text = "".join(f"<tr><td>row {number}" for number in range(500)), " ".join(["row"] * 20_000)
    result = score_single(reference, f"<tr><td colspan=2000>{long_text}<tr>{'<td>a' * 2000}")
    assert (result["pred_edges"], result["score"]) == (3999, pytest.approx(0, abs=1e-9))
    assert [text for call in cdist_spy.call_args_list for text in call.args[1]].count(long_text) == 1


def test_psi_distance_satisfies_triangle_inequality():
    ends = ["", "a", "b", "ab", "ba"]
    words = sorted({a + middle + b for a, middle, b in product(ends, ["", "c" * 6, "c" * 30, "ab" * 40], ends)})
    distance = 1 - tlag.compute_similarities(words, words)
    assert np.all(distance[:, None, :] <= distance[:, :, None] + distance[None, :, :] + 1e-12)


def test_score_single_matches_official_vectors(vectors):
    assert len(vectors) == 248
    for vector in vectors.values():
        if vector["error"]:
            with pytest.raises(ValueError, match=r"empty|encoding declaration"):
                score_single(vector["gt_html"], vector["pred_html"])
        else:
            result = score_single(vector["gt_html"], vector["pred_html"])
            assert result == pytest.approx(vector["result"], abs=1e-9), vector["name"]


def test_specification_matches_official_vectors(vectors):
    for vector in vectors.values():
        if vector["result"] and vector["cpu_seconds"] < 0.02:
            result = score_directly(vector["gt_html"], vector["pred_html"])
            assert result == pytest.approx(vector["result"], abs=1e-9), vector["name"]


@pytest.mark.parametrize("attributes", ['colspan="999999999999"', 'rowspan="1001" colspan="1000"'])
def test_oversized_span_is_rejected(attributes):
    with pytest.raises(UserError, match="limit of 1,000,000 grid positions"):
        score_single(TABLE, f"<tr><td {attributes}>x</td></tr>")


def test_huge_rowspan_with_negative_colspan_is_scored():
    assert score_single(TABLE, TABLE + '<tr><td rowspan="999999999999" colspan="-1">x</td></tr>')["score"] == 1


def test_too_many_differing_edges_are_rejected():
    with pytest.raises(UserError, match="limit of 50,000,000 pairs"):
        score_single("<tr>" + "<td>a</td>" * 7100, "<tr>" + "<td>b</td>" * 7100)


def test_command_output_matches_official(shared, vectors, tmp_path):
    case = json.loads((shared / "data/tlag/cli_case.json").read_text())
    reference = {key: vectors[key]["gt_html"] for key in case["gt_ids"]}
    predicted = {key: vectors[key]["pred_html"] for key in reference if key not in case["ids_without_prediction_file"]}
    assert (
        run_tlag_command(tmp_path, reference, predicted, "--output", str(tmp_path / "out.json"), "--workers", "2") == 0
    )
    assert json.dumps(json.loads((tmp_path / "out.json").read_text())) == json.dumps(case["output"])


def test_command_reports_every_skipped_sample(tmp_path, capsys):
    predicted = {
        "windows": "\ufeff" + TABLE.replace("<tr>", "\r\n<tr>"),
        "prose": "There is no table.",
        "blank": " \n",
        "oversized": '<tr><td colspan="99999999">',
        "latin": "<tr><td>é".encode("latin-1"),
    }
    assert (
        run_tlag_command(tmp_path, dict.fromkeys([*predicted, "absent"], TABLE), predicted | {"unmatched": TABLE}) == 0
    )
    stdout, stderr = capsys.readouterr()
    assert json.loads(stdout)["per_sample"] == {"prose": 0, "windows": 1}
    assert json.loads(stdout)["summary"].items() >= {"n_total": 6, "n_missing": 4, "mean": 0.5}.items()
    assert [line.split(":")[0] for line in stderr.splitlines()[:-1]] == [
        "unmatched",
        "absent",
        "blank",
        "latin",
        "oversized",
    ]
    assert "mean is 0.5000; with the unscored tables counted as zero, it is 0.1667" in stderr


def test_command_without_scores_prints_null_statistics(tmp_path, capsys):
    assert run_tlag_command(tmp_path, {"a": TABLE}, {}) == 0
    assert json.loads(capsys.readouterr().out)["summary"].items() >= {"mean": None, "coverage_pct": 0}.items()


def test_command_rejects_directory_without_tables(tmp_path, capsys):
    assert run_tlag_command(tmp_path, {}, {"a": TABLE}) == 1
    assert "has no .html file" in capsys.readouterr().err
