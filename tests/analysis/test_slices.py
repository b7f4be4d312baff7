import csv
import json

import pytest

from parseproof.analysis.terminal import format_score_tables
from parseproof.cli import main
from parseproof.formats.scores import RuleResult
from tests.analysis.runs import make_page, make_score


def make_sliced_score(directory, math_score):
    """Score ten one-column pages at 90 and ten two-column pages at 40 or more."""
    pages = [
        make_page(
            f"p{number:02}",
            0.9 if number < 10 else 0.4 + math_score / 2,
            attributes={"layout": ["one" if number < 10 else "two"], "language": ["english"]},
            tests=[
                RuleResult(id=f"t{number}", type="present", score=float(number > 0), reason="=gone" * (not number)),
                RuleResult(id=f"m{number}", type="math", score=math_score),
            ],
        )
        for number in range(20)
    ]
    return make_score(directory, pages)


def read_csv_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_slices_appear_in_summary_exports_and_terminal(tmp_path):
    score = make_sliced_score(tmp_path, math_score=0.0)
    slices = json.loads((score / "summary.json").read_text())["slices"]
    assert slices["test type"]["present"] == {
        "score": 95,
        "count": 20,
        "interval": pytest.approx([75.13, 99.87], abs=0.01),
    }
    assert [
        (row["attribute"], row["value"], row["score"], row["pages"]) for row in read_csv_rows(score / "slices.csv")
    ] == [
        ("layout", "one", "90.0", "10"),
        ("layout", "two", "40.0", "10"),
        ("test type", "math", "0.0", "20"),
        ("test type", "present", "95.0", "20"),
    ]
    tests = read_csv_rows(score / "tests.csv")
    assert len(tests) == 40
    assert [(row["test"], row["passed"], row["reason"]) for row in tests[:3:2]] == [
        ("t0", "False", "'=gone"),
        ("t1", "True", ""),
    ]
    assert "test type: present 95.00 75.13 to 99.87 20" in " ".join(format_score_tables([score], brief=False).split())
    assert "test type: present" not in format_score_tables([score])
    assert "test type: math" in format_score_tables([score])


def test_terminal_omits_slices_with_wide_intervals(tmp_path):
    layouts = ["common"] * 17 + ["rare", "rare", "unique"]
    pages = [make_page(f"p{index}", index % 2, attributes={"layout": [name]}) for index, name in enumerate(layouts)]
    pages += [make_page(f"q{index}", index % 2, attributes={"layout": ["common"]}) for index in range(20)]
    text = format_score_tables([make_score(tmp_path, pages)], brief=False)
    assert [name for name in ("common", "rare", "unique") if f"layout: {name}" in text] == ["common"]
    assert "Not shown: 2 slices" in text


def test_comparison_reports_changed_slices(tmp_path, capsys):
    a, b = (str(make_sliced_score(tmp_path / str(math_score), math_score)) for math_score in (0.0, 1.0))
    main(["compare", a, b, "--json"])
    slices = json.loads(capsys.readouterr().out)["slices"]
    verdicts = {
        value: difference["verdict"] for differences in slices.values() for value, difference in differences.items()
    }
    assert verdicts == {"one": "undecided", "two": "better", "math": "better", "present": "undecided"}
    main(["compare", a, b])
    main(["compare", a, b, a])
    text = " ".join(capsys.readouterr().out.split())
    assert "layout: two 40.00 90.00 +50.00" in text
    assert "test type: math 100.00 (83.16 to 100.00) 0.00 (0.00 to 16.84)" in text
