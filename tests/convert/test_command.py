"""End-to-end tests of `parseproof convert`, against a mock model server."""

import json
import os

import pytest
from aiohttp import web

from parseproof.cli import main
from parseproof.storage.locks import acquire_lock
from tests.pages.files import PROSE, make_marked_image, write_file, write_pdf
from tests.support.server import ScriptedServer, build_completion, build_default_response, format_block
from tests.support.workflow import build_endpoint_config, parseproof

# The repairs need the library that detects blank and rotated pages, which is not in the test environment.
NO_REPAIRS = dict.fromkeys(("blank", "rotation", "loops", "truncation"), False)
SPECIAL_CHARACTER_NAME = "-{x} $(touch y) 'é'\n*.pdf"
# `ResponseScript` identifies these pages by their image width.
REJECTED_WIDTH, TRUNCATED_WIDTH, HTML_WIDTH = 130, 140, 150


class ResponseScript:
    is_rejecting = True

    def __call__(self, request):
        width = request.size[0] if request.kind == "page" else 0
        if width == REJECTED_WIDTH and self.is_rejecting:
            return web.json_response({"error": {"message": "too large"}}, status=413)
        if width == TRUNCATED_WIDTH:
            return build_completion(format_block("Text", (0.1, 0.1, 0.9, 0.2), "The first half"), "length")
        if width == HTML_WIDTH:
            return format_block("Text", (0.1, 0.1, 0.9, 0.2), "Write <script>alert(1)</script> here.")
        return build_default_response(request)


def run_convert(server, directory, *arguments):
    config = build_endpoint_config(server, repairs=NO_REPAIRS, attempts=1)
    server.requests.clear()
    return parseproof("convert", *arguments, cwd=directory, config=config, check=False)


def snapshot_mtimes(directory):
    paths = (path for path in directory.glob("in/**/*") if path.is_file() and ".snakemake" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in paths}


def read_issue_causes(path):
    return {(row["source"], row["page"]): row["cause"] for row in map(json.loads, path.read_bytes().splitlines())}


def test_directory_is_converted_and_updated_incrementally(tmp_path):
    source, output_directory = tmp_path / "in", tmp_path / "in/my {out} 'put'"
    write_pdf(source / "a/report.pdf", PROSE, "second")
    write_pdf(source / SPECIAL_CHARACTER_NAME, "odd")
    write_pdf(source / os.fsdecode(b"caf\xe9.pdf"), "odd")
    write_pdf(source / "report.html/taken.pdf", "taken")
    for name, width in {"refused.png": REJECTED_WIDTH, "cut.png": TRUNCATED_WIDTH, "html.png": HTML_WIDTH}.items():
        make_marked_image((width, 80)).save(source / name)
    write_file(source / "empty.pdf", b"")
    write_file(source / "notes.txt", b"notes")
    user_file = write_file(output_directory / "html.png.md", b"mine")

    with ScriptedServer(script := ResponseScript()) as server:
        first_run = run_convert(server, tmp_path, source, "--output", output_directory)
        assert first_run.returncode == 1, first_run.output
        assert "scripted, double: converted 7 documents (8 pages)" in first_run.output, first_run.output
        failures = read_issue_causes(output_directory / "failures.jsonl")
        assert set(failures) == {("empty.pdf", None), ("refused.png", 1), ("cut.png", 1)}
        assert all(name in first_run.output and cause in first_run.output for (name, _), cause in failures.items())
        assert ("notes.txt", None) in read_issue_causes(output_directory / "skipped.jsonl")
        assert "Incomplete" in (output_directory / "refused.png.md").read_text()
        assert (output_directory / "cut.png.md").read_text().startswith("The first half\n\n> **Incomplete.**")
        assert (output_directory / f"{SPECIAL_CHARACTER_NAME}.md".replace("\n", "%0A")).read_text() == (
            output_directory / "caf%E9.pdf.md"
        ).read_text()
        assert (user_file.read_text(), "<script>" in (output_directory / "html.png.2.md").read_text()) == (
            "mine",
            False,
        )
        assert (output_directory / "report.html/taken.pdf.md").is_file()
        assert "cut.png" in (output_directory / "report.2.html").read_text()
        report_markdown = (output_directory / "a/report.pdf.md").read_text()
        assert report_markdown.count("Apples") == 2
        blocks = json.loads((output_directory / "a/report.pdf.json").read_bytes())["blocks"]
        assert [(item["page"], item["class"]) for item in blocks] == [
            (number, label) for number in (1, 2) for label in ("Text", "Table")
        ]
        assert blocks[0]["box"] == [30, 40, 270, 80]

        # With no other change, only the failed page is requested again.
        script.is_rejecting = False
        run_convert(server, tmp_path, source, "--output", output_directory)
        assert [request.size[0] for request in server.requests if request.kind == "page"] == [REJECTED_WIDTH]
        assert "Incomplete" not in (output_directory / "refused.png.md").read_text()

        (output_directory / "a/report.pdf.md").unlink()
        run_convert(server, tmp_path, source, "--output", output_directory)
        assert ((output_directory / "a/report.pdf.md").read_text(), server.requests) == (report_markdown, [])

        (source / "empty.pdf").unlink()
        (source / "cut.png").unlink()
        make_marked_image((160, 80)).save(source / "new.png")
        mtimes_before = snapshot_mtimes(tmp_path)
        assert "convert_shard" in run_convert(server, tmp_path, source, "--output", output_directory, "-n").output
        assert (snapshot_mtimes(tmp_path), server.requests) == (mtimes_before, [])
        last_run = run_convert(server, tmp_path, source, "--output", output_directory)
        assert last_run.returncode == 0, last_run.output
        assert [request.kind for request in server.requests] == ["page", "crop"]
        assert (read_issue_causes(output_directory / "failures.jsonl"), (output_directory / "cut.png.md").exists()) == (
            {},
            True,
        )
        assert "Nothing to be done" in run_convert(server, tmp_path, source, "--output", output_directory, "-n").output
    assert main(["verify", str(output_directory)]) == 0


def test_failures_are_listed_when_no_file_is_readable(tmp_path):
    write_file(tmp_path / "empty.pdf", b"")
    with ScriptedServer() as server:
        result = run_convert(server, tmp_path, "empty.pdf", "absent.pdf", "--output", "out")
    assert result.returncode == 1
    assert set(read_issue_causes(tmp_path / "out/failures.jsonl")) == {("empty.pdf", None), ("absent.pdf", None)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent --output out", "absent does not exist"),
        ("nothing --output out", "There are no files in nothing"),
        ("a.pdf --output a.pdf", "a.pdf is not a directory"),
        ("a.pdf --output out --model locl", "`local`"),
        ("a.pdf --output out --model granite-docling --mode triple", "has no mode `triple`"),
        ("a.pdf --output out --pages 2-1", "not a valid page range"),
        ("a.pdf --output out --config limit=1", "`limit` is a setting for benchmarks"),
        ("a.pdf --output out --config engine=fast", "`engine` is a setting for benchmarks"),
        ("a.pdf --output busy", "Another conversion"),
    ],
)
def test_invalid_arguments_fail_before_conversion(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_pdf(tmp_path / "a.pdf")
    (tmp_path / "nothing").mkdir()
    with acquire_lock(tmp_path / "busy/.parseproof/lock"):
        assert main(["convert", *arguments.split()]) == 1
    assert message in capsys.readouterr().err
