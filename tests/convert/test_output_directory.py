import pytest

from parseproof.convert.output_directory import OutputDirectory
from tests.pages.files import write_file


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def convert(tmp_path, output_directory):
    """Run one conversion of `(name, source, text)` tuples. An optional fourth item is the source's content hash."""

    def write_documents(*documents):
        directory = OutputDirectory(
            output_directory, tmp_path / "manifest.jsonl", {document[1].encode() for document in documents}
        )
        names = [
            directory.write(name, {".md": text.encode(), ".json": b"{}"}, source.encode(), (*content, source)[0])
            for name, source, text, *content in documents
        ]
        directory.compact_manifest()
        return names

    return write_documents


def read_markdown_files(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_text() for path in directory.rglob("*.md") if path.is_file()
    }


def test_previous_output_is_updated(convert, output_directory):
    convert(("a/r.pdf", "/r", "old", "first content"))
    convert(("a/r.pdf", "/r", "new", "second content"))
    assert read_markdown_files(output_directory) == {"a/r.pdf.md": "new"}


@pytest.mark.parametrize("existing_path", ["r.pdf.md", "r.pdf.json", "r.pdf.md/inside"])
def test_user_file_is_not_replaced(convert, output_directory, existing_path):
    user_file = write_file(output_directory / existing_path, b"mine")
    assert convert(("r.pdf", "/r", "old")) == convert(("r.pdf", "/r", "new")) == ["r.pdf.2"]
    assert (user_file.read_text(), read_markdown_files(output_directory)["r.pdf.2.md"]) == ("mine", "new")


def test_symlink_is_neither_replaced_nor_followed(convert, output_directory):
    output_directory.mkdir()
    (output_directory / "r.pdf.md").symlink_to("elsewhere")
    assert convert(("r.pdf", "/r", "text")) == ["r.pdf.2"]
    assert (output_directory / "r.pdf.md").is_symlink()
    assert not (output_directory / "elsewhere").exists()


def test_edited_output_is_retained_and_new_content_gets_numbered_name(convert, output_directory):
    convert(("r.pdf", "/r", "old"))
    (output_directory / "r.pdf.md").write_text("edited")
    convert(("r.pdf", "/r", "old"))
    assert read_markdown_files(output_directory) == {"r.pdf.md": "edited"}
    convert(("r.pdf", "/r", "new"))
    assert read_markdown_files(output_directory) == {"r.pdf.md": "edited", "r.pdf.2.md": "new"}


def test_documents_with_equal_names_retain_separate_outputs(convert, output_directory):
    convert(("r.pdf", "/a/r", "first"))
    convert(("r.pdf", "/b/r", "second"))
    (output_directory / "r.pdf.md").unlink()
    (output_directory / "r.pdf.json").unlink()
    convert(("r.pdf", "/b/r", "second"), ("r.pdf", "/a/r", "first"))
    assert read_markdown_files(output_directory) == {"r.pdf.md": "first", "r.pdf.2.md": "second"}


def test_name_search_is_linear_for_many_equal_names(convert, monkeypatch):
    checked_rows, is_free = [], OutputDirectory._is_free
    monkeypatch.setattr(
        OutputDirectory, "_is_free", lambda directory, row: checked_rows.append(row) or is_free(directory, row)
    )
    documents = [("r.pdf", f"/{number}/r", str(number)) for number in range(100)]
    assert convert(*documents) == convert(*documents) == ["r.pdf", *(f"r.pdf.{number}" for number in range(2, 101))]
    assert len(checked_rows) < 1000


def test_moved_document_retains_output_name(convert, output_directory):
    convert(("r.pdf", "/old/r", "text", "content"))
    convert(("r.pdf", "/new/r", "text", "content"))
    convert(("r.pdf", "/new/r", "revised", "new content"))
    assert read_markdown_files(output_directory) == {"r.pdf.md": "revised"}


def test_equal_files_are_recognized_without_manifest(convert, output_directory, tmp_path):
    convert(("r.pdf", "/r", "text"))
    (tmp_path / "manifest.jsonl").unlink()
    assert convert(("r.pdf", "/r", "text")) == ["r.pdf"]


def test_output_of_killed_job_is_updated(convert, output_directory, tmp_path):
    OutputDirectory(output_directory, tmp_path / "manifest.jsonl", ()).write(
        "r.pdf", {".md": b"old", ".json": b"{}"}, b"/r", "/r"
    )
    convert(("r.pdf", "/r", "new"))
    assert read_markdown_files(output_directory) == {"r.pdf.md": "new"}


def test_directory_named_like_output_gets_numbered_name(convert, output_directory):
    convert(("r.pdf", "/1", "one"), ("r.pdf.md/s.pdf", "/2", "two"), ("r.pdf.md/t.pdf", "/3", "three"))
    assert read_markdown_files(output_directory) == {
        "r.pdf.md": "one",
        "r.pdf.md.2/s.pdf.md": "two",
        "r.pdf.md.2/t.pdf.md": "three",
    }


def test_overlong_names_are_truncated_and_distinct(convert, output_directory):
    convert(("é" * 125 + "a.pdf", "/1", "one"), ("é" * 125 + "b.pdf", "/2", "two"))
    assert sorted(read_markdown_files(output_directory).values()) == ["one", "two"]
