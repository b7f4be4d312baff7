import json

import pytest

from parseproof.cli import main
from parseproof.formats.documents import ConvertedBlock, ConvertedDocument, ConvertedPage
from parseproof.storage import write_json
from tests.analysis.runs import make_pages, make_score

TEXT = "The ferry leaves the harbour at dawn and returns by noon"


def write_conversion(directory, documents):
    for source, texts in documents.items():
        numbered = dict(enumerate(texts, 1))
        document = ConvertedDocument(
            source=source,
            sha256=directory.name if source == "edited.pdf" else "0",
            model=directory.name,
            mode="single",
            complete=True,
            pages=[ConvertedPage(page=number, frame=None) for number in numbered],
            blocks=[
                ConvertedBlock(page=number, label="Text", box=None, text=text) for number, text in numbered.items()
            ],
        )
        write_json(directory / f"{source}.json", document)
        (directory / f"{source}.md").write_text("\n\n".join(texts))
    return str(directory)


@pytest.fixture
def directories(tmp_path):
    a = {"long.pdf": [TEXT, TEXT], "deep/table.png": ["| a | b |\n|---|---|"], "summary": [TEXT], "edited.pdf": [TEXT]}
    b = a | {"long.pdf": [TEXT.replace("dawn", "down"), ""], "deep/table.png": ["<table><td>a<td>b</table>"]}
    return write_conversion(tmp_path / "one", a | {"own\x1b.pdf": [TEXT]}), write_conversion(tmp_path / "two", b)


def test_pages_are_sorted_by_disagreement(directories, tmp_path, capsys):
    assert main(["compare", *directories, "--json", "--output", str(tmp_path / "out")]) == 0
    disagreement = json.loads(capsys.readouterr().out)
    assert [(page["source"], page["page"], page["agreement"], page["only_in_a"]) for page in disagreement["pages"]] == [
        ("long.pdf", 2, 0, 11),
        ("long.pdf", 1, 0.9091, 1),
        ("deep/table.png", 1, 1, 0),
        ("summary", 1, 1, 0),
    ]
    assert list(disagreement["left_out"].values()) == ["A and B converted different versions of it", "only A has it"]
    assert "at down and" in (tmp_path / "out/report_files/B/pages-0.js").read_text()

    main(["compare", *directories])
    text = capsys.readouterr().out
    assert "The parsers differ on 2 pages" in text
    assert text.index("long.pdf, page 2") < text.index("90.9%") < text.index(r"own\x1b.pdf")


def test_conversion_is_comparable_only_with_one_other_conversion(directories, tmp_path, capsys):
    score, other = str(make_score(tmp_path, make_pages([1.0]))), write_conversion(tmp_path / "other", {"x.pdf": [TEXT]})
    for arguments in ([directories[0], score], [*directories, directories[0]], [*directories, "--max-drop", "1"]):
        assert main(["compare", *arguments]) == 1
        assert "is an output directory of `convert`, which has no score" in capsys.readouterr().err
    assert main(["compare", directories[0], other]) == 1
    assert "no page in common" in capsys.readouterr().err


def test_numbers_in_another_column_lower_agreement(tmp_path, capsys):
    a = write_conversion(tmp_path / "a", {"x.pdf": ["|Port|Low|High|\n|-|-|-|\n|Leith|5||"]})
    b = write_conversion(
        tmp_path / "b", {"x.pdf": ["<table><tr><th>Port<th>Low<th>High<tr><td colspan=2>Leith<td>5</table>"]}
    )
    main(["compare", a, b, "--json"])
    (page,) = json.loads(capsys.readouterr().out)["pages"]
    assert (page["agreement"], page["order"], page["columns"]) == (0.9, 1, 0.8)
