"""Parsers that read the page file directly: a library, a command, and ParseBench's pipelines."""

import json
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import pymupdf
import pytest

from parseproof.environments.build import ensure_environment_python
from parseproof.errors import UserError
from parseproof.formats.replies import Reply, Runtime
from parseproof.parsers import load_parser
from parseproof.planning.config import load_config
from parseproof.planning.plan import Plan
from parseproof.planning.programs import get_program_environment, get_program_settings
from parseproof.postprocess.page import render_page
from parseproof.serving.program import ProgramConfig, describe_program
from parseproof.storage import read_json
from tests.inference.run import STEP_ENVIRONMENT, InferenceRun
from tests.postprocess.fragments import CONVENTIONS
from tests.support.workflow import parseproof

PROGRAM_SOURCE = """
import os, sys, time
words = open(sys.argv[1], errors="ignore").read()
if "crash" in words: os.abort()
if "hang" in words: time.sleep(600)
if "allocate" in words: bytearray(1 << 30)
if "fail" in words: sys.exit("cannot read it with " + os.environ["SOME_API_KEY"])
print("# " + os.path.basename(sys.argv[1]), *sys.argv[2:])
"""


def build_program_run(directory, entry, files):
    """Build an inference job with one page for each of `files`."""
    plan = Plan(load_config({"models": {"scripted": entry}}))
    run, entry = (
        InferenceRun(directory, images=files, settings=plan.get_request_settings("sample", "scripted")),
        plan.models["scripted"],
    )
    settings = get_program_settings(entry, str(directory))
    overrides = (
        {}
        if get_program_environment(entry) == "client"
        else {"python": str(ensure_environment_python(get_program_environment(entry)))}
    )
    describe_program(
        directory / "runtime.json",
        **settings | {"program": msgspec.convert(settings["program"] | overrides, ProgramConfig)},
    )
    return run


def build_pdf(heading):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((72, 100), heading, fontsize=24, fontname="hebo")
        page.insert_textbox((72, 130, 520, 400), "The ferry leaves the harbour at noon and returns at six. " * 9)
        return document.tobytes(no_new_id=True)


def build_predictions(run, protocol):
    replies = (msgspec.convert(row, Reply) for row in run.read_exported_rows("single", "direct"))
    return [render_page(reply, [], load_parser(protocol), CONVENTIONS["olmocr"]) for reply in replies]


def test_command_gets_neutral_file_name_without_shell_and_failure_affects_one_page(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("SOME_API_KEY", "very-secret-value")
    caplog.set_level("INFO")
    (tmp_path / "program.py").write_text(PROGRAM_SOURCE)
    entry = {"command": [sys.executable, "program.py", "{file}", "$(id);"], "revision": 1}
    run = build_program_run(tmp_path, entry, [b"good", b"crash", b"hang", b"allocate", b"fail"])
    run.run_inference("single", allow_partial=True, timeout_seconds=8, memory_mb=300)
    assert [page.markdown for page in build_predictions(run, "command")] == ["# page.jpg $(id);"]
    crash, hang, allocate, fail = (row["cause"] for row in run.read_exported_rows("single", "failures"))
    assert ("Aborted" in crash, "time limit" in hang, "MemoryError" in allocate) == (True, True, True)
    assert fail.endswith("exited with status 1: cannot read it with <SOME_API_KEY>")
    assert "very-secret-value" not in caplog.text
    assert build_program_run(tmp_path, entry, [b"good"]).run_inference("single")["requests_sent"] == 0


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"command": ["no-such-program", "{file}"], "revision": 1}, "`no-such-program` was not found"),
        ({"command": ["true"], "revision": 1}, "has no `{file}`"),
        ({"command": ["cat", "{file}"]}, "needs a `revision`"),
        ({"command": ["cat", "{file}"], "revision": 1, "endpoint": "http://127.0.0.1/v1"}, "both"),
    ],
)
def test_invalid_command_stops_job(tmp_path, entry, message):
    with pytest.raises(UserError, match=message.replace("{", r"\{")):
        build_program_run(tmp_path, entry, [b"page"]).run_inference("single")


def build_shell_run(directory, script):
    return build_program_run(directory, {"command": ["sh", "-c", script, "{file}"], "revision": 1}, [b"page"])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SOME_API_KEY", "very-secret-value"),
        ("PGPASSWORD", "hunter2024"),
        ("SERVICE_TOKEN_PROD", "abc/def+ghi=jkl/mno"),
    ],
)
def test_secret_on_stdout_reaches_no_file(tmp_path, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    monkeypatch.setenv("SOME_KEY_FILE", "/etc/service/key.pem")
    run = build_shell_run(tmp_path, f'echo "Using ${name} from $SOME_KEY_FILE"')
    run.run_inference("single")
    assert run.read_exported_rows("single", "direct")[0]["raw_out"] == f"Using <{name}> from /etc/service/key.pem\n"
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and value.encode() in path.read_bytes()]


def test_secret_in_a_cached_response_is_redacted_without_a_new_request(tmp_path, monkeypatch):
    run = build_shell_run(tmp_path, "echo very-secret-value")
    run.run_inference("single")
    monkeypatch.setenv("SOME_API_KEY", "very-secret-value")
    assert run.run_inference("single")["requests_sent"] == 0
    assert run.read_exported_rows("single", "direct")[0]["raw_out"] == "<SOME_API_KEY>\n"


def test_truncating_an_error_exposes_no_part_of_a_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "very-secret-value")
    run = build_shell_run(tmp_path, 'for i in $(seq 99); do printf "$SOME_API_KEY" >&2; done; exit 1')
    run.run_inference("single", allow_partial=True)
    cause = run.read_exported_rows("single", "failures")[0]["cause"]
    assert ("<SOME_API_KEY>" in cause, "very" in cause, len(cause) < 600) == (True, False, True)


@pytest.mark.parametrize("script", ["sleep 600 & echo text", "(sleep 0.2; echo text) &"])
def test_child_that_keeps_stdout_open_does_not_block_the_page(tmp_path, script):
    run = build_shell_run(tmp_path, script)
    run.run_inference("single")
    assert run.read_exported_rows("single", "direct")[0]["raw_out"] == "text\n"


def test_program_that_exits_before_its_child_prints_fails_the_page(tmp_path):
    with pytest.raises(UserError, match="a child process still has its stdout open"):
        build_shell_run(tmp_path, "(sleep 600; echo text) &").run_inference("single")


CUSTOM_PARSER_SOURCE = """
from parseproof.parsers import Exchanges
from parseproof.parsers.command.parser import decode
async def read(page, ask, mode):
    raw = await ask.run("library:fetch", page)
    return Exchanges(await ask.run("library:tidy", page, raw.text, counted=False))
"""


def write_custom_parser(directory, reply, program="{revision: 1}"):
    directory.mkdir(parents=True)
    (directory / "parser.yaml").write_text(f"program: {program}")
    (directory / "parser.py").write_text(CUSTOM_PARSER_SOURCE)
    (directory / "library.py").write_text(f"fetch = lambda path: {{'reply': {reply!r}}}\ntidy = lambda path, raw: raw")
    return {"protocol": str(directory)}


def test_common_word_password_is_not_redacted_and_uncounted_call_is_no_request(tmp_path, monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    monkeypatch.setenv("SOME_API_KEY", "very-secret-value")
    run = build_program_run(
        tmp_path, write_custom_parser(tmp_path / "mine", "Start postgres. very-secret-value"), [b"page"]
    )
    assert run.run_inference("single")["requests_sent"] == 1
    assert run.read_exported_rows("single", "direct")[0]["raw_out"] == "Start postgres. <SOME_API_KEY>"
    assert json.loads((tmp_path / "cost.json").read_text())["seconds"]


def test_parser_directories_with_same_name_share_no_cached_response(tmp_path):
    for version in ("old", "new"):
        run = build_program_run(tmp_path, write_custom_parser(tmp_path / version / "mine", version), [b"page"])
        contract = tmp_path / "contract.json"
        contract.write_text(json.dumps(json.loads(contract.read_text()) | {"model": version}))
        run.run_inference("single")
        assert run.read_exported_rows("single", "direct")[0]["raw_out"] == version


def test_custom_python_identity_includes_all_packages_by_default(tmp_path):
    build_program_run(tmp_path, write_custom_parser(tmp_path / "mine", "", f"{{python: {sys.executable}}}"), [b"page"])
    assert "pillow" in read_json(tmp_path / "runtime.json", Runtime).identity["packages"]


@pytest.mark.parametrize(("code", "message"), [("import absent", "No module named 'absent'"), ("def (", "SyntaxError")])
def test_custom_parser_error_names_file_and_line(tmp_path, code, message):
    run = build_program_run(tmp_path, write_custom_parser(tmp_path / "mine", ""), [b"page"])
    (tmp_path / "mine/parser.py").write_text(f"\n{code}")
    command = [
        argument.replace('"modules": []', f'"modules": ["{tmp_path}/mine"]') for argument in run.build_command("single")
    ]
    (error_line,) = subprocess.run(command, env=STEP_ENVIRONMENT, capture_output=True, text=True).stderr.splitlines()
    assert error_line.startswith(f"{tmp_path}/mine/parser.py, line 2: ")
    assert message in error_line


@pytest.mark.workflow
def test_pymupdf4llm_returns_blocks_with_classes_and_boxes(tmp_path):
    """This is the golden result for the parser's `revision`. Increment that if the result changes."""
    run = build_program_run(tmp_path, {"extends": "pymupdf4llm"}, [build_pdf("Ferry times")])
    run.run_inference("single")
    (page,) = build_predictions(run, "pymupdf4llm")
    assert page.markdown.startswith("# **Ferry times**\n\nThe ferry leaves the harbour at noon")
    assert [block.label for block in page.blocks] == ["Section-header", "Text"]
    assert page.blocks[0].box == pytest.approx((0.12, 0.1, 0.34, 0.12), abs=0.02)
    assert read_json(tmp_path / "runtime.json", Runtime).identity["code"] == 2


def test_pymupdf4llm_pipe_table_becomes_html():
    text = "|Ferry|Time|\n|---|---|\n|**North**|9:00<br>9:30|\n\n\n"
    boxes = [{"class": "table", "bbox": [0, 0, 50, 50], "pos": [0, len(text)]}]
    reply = Reply(key="", raw_out=json.dumps({"text": text, "size": [100, 100], "boxes": boxes}))
    page = render_page(reply, [], load_parser("pymupdf4llm"), CONVENTIONS["parsebench"])
    assert re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", page.markdown) == ["Ferry", "Time", "<b>North</b>", "9:00<br/>9:30"]


DOCLING_DOCUMENT = {
    "schema_name": "DoclingDocument",
    "name": "page",
    "body": {"self_ref": "#/body", "children": [{"$ref": "#/texts/0"}]},
    "pages": {"1": {"page_no": 1, "size": {"width": 100, "height": 200}}},
    "texts": [
        {
            "self_ref": "#/texts/0",
            "parent": {"$ref": "#/body"},
            "label": "section_header",
            "text": "Ferry times",
            "orig": "Ferry times",
            "prov": [{"page_no": 1, "charspan": [0, 11], "bbox": {"l": 10, "t": 20, "r": 50, "b": 40}}],
        }
    ],
}


@contextmanager
def run_fake_docling_serve(statuses):
    """Run a fake docling-serve that responds with each of `statuses` in order."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            requests.append((request["sources"][0]["filename"], self.headers["authorization"]))
            self.send_response(statuses.pop(0))
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(
                json.dumps({"document": {"json_content": DOCLING_DOCUMENT}, "key": requests[-1][1]}).encode()
            )

        def log_message(self, *_):
            pass

    requests = []
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.mark.workflow
@pytest.mark.long
def test_hosted_pipeline_is_retried_normalized_and_cached_without_api_key(tmp_path, monkeypatch):
    run = build_program_run(tmp_path, {"pipeline": "docling_serve"}, [build_pdf("Ferry times")])
    monkeypatch.delenv("DOCLING_SERVE_ENDPOINT_URL", raising=False)
    with pytest.raises(UserError, match="variables that apply: DOCLING_SERVE_API_KEY, DOCLING_SERVE_ENDPOINT_URL"):
        # A new environment first compiles every module that the pipelines import.
        run.run_inference("single", timeout_seconds=120)
    with run_fake_docling_serve([429, 429, 503, 200]) as (url, requests):
        monkeypatch.setenv("DOCLING_SERVE_ENDPOINT_URL", url)
        monkeypatch.setenv("DOCLING_SERVE_API_KEY", "very-secret-value")
        run.run_inference("single", attempts=2)
        assert run.run_inference("single")["requests_sent"] == 0
    assert requests == [("page.pdf", "Bearer very-secret-value")] * 4
    (page,) = build_predictions(run, "pipeline")
    assert page.markdown == "## Ferry times"
    assert [(block.label, block.box, block.text) for block in page.blocks] == [
        ("Section-header", pytest.approx((0.1, 0.1, 0.5, 0.2)), "Ferry times")
    ]
    assert json.loads((tmp_path / "cost.json").read_text())["passes"]["page"]["requests"] == 1
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"very-secret" in path.read_bytes()]


@pytest.mark.workflow
@pytest.mark.long
def test_program_is_scored_without_rendering_page_images(tmp_path):
    script = "import sys, pymupdf; print(pymupdf.open(sys.argv[1])[0].get_text())"
    config = {"models": {"words": {"command": [sys.executable, "-c", script, "{file}"], "revision": 1}}}
    arguments = ["--model", "words", "--benchmark", "sample-olmocr", "--limit", "1", "--config", "preview_pages=0"]
    parseproof("run", *arguments, cwd=tmp_path, config=config)
    summary = json.loads(next(tmp_path.glob("results/*/words/single/score/summary.json")).read_text())
    assert summary["overall"] > 20
    assert not (tmp_path / "resources/pages").exists()
