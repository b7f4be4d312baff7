import pytest

from parseproof.cli import main
from parseproof.migrations.conversions import remove_legacy_files
from tests.pages.files import write_file


def test_legacy_working_directory_retains_journals_and_loses_page_images(tmp_path):
    retained = ["results/documents/local/journal/0a.jsonl", "results/journal/a/b.jsonl", "written.jsonl"]
    removed = ["resources/pages/documents/batches/00of01/pages.tar", "results/documents/local/contract.json"]
    for name in retained + removed:
        write_file(tmp_path / name, b"x")
    remove_legacy_files(tmp_path)
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()) == retained


@pytest.mark.parametrize(
    ("arguments", "has_legacy_journal", "model"),
    [
        ("", False, "pdftext"),
        ("", True, "local"),
        ("--model pdftext", True, "pdftext"),
        ("--config model=local", False, "local"),
        ("--model local --mode triple", False, "local"),
    ],
)
def test_default_model_is_local_in_legacy_output_directory(tmp_path, monkeypatch, arguments, has_legacy_journal, model):
    def exit_with_model(options, config, working_directory):
        raise SystemExit(config["model"])

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("parseproof.cli.convert.execute_workflow", exit_with_model)
    write_file(tmp_path / "a.pdf", b"%PDF-")
    if has_legacy_journal:
        write_file(tmp_path / "out/.parseproof/results/documents/local/journal/0a.jsonl", b"")
    with pytest.raises(SystemExit, match=f"^{model}$"):
        main(["convert", "a.pdf", "--output", "out", *arguments.split()])
