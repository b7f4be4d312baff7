"""The `pipeline` parser's `checkout` setting. The opt-in tests run ParseBench's providers against a mock server."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import pymupdf
import pytest

from parseproof.errors import UserError
from parseproof.execution.workers import Interpreter, ResourceLimits, TaskFailure, WorkerPool
from parseproof.formats.pages import Source
from parseproof.formats.replies import Runtime
from parseproof.planning.config import load_config
from parseproof.planning.plan import Plan
from parseproof.planning.programs import get_program_checkout, get_program_settings
from parseproof.serving.program import ProgramConfig, describe_program
from parseproof.storage import read_json, write_json
from tests.parsebench.checkout import REVISIONS, check_out_revision, get_clone
from tests.support.workflow import ensure_stage_python, parseproof

TEXT = "The ferry leaves at noon."
PIPELINES = ["ocria_1", "paddleocr_vl_1_8_pipeline", "kdl_frontier_nano_v2"]


def load_entry(**entry):
    return Plan(load_config({"models": {"mine": entry}})).models["mine"]


def test_checkout_defaults_to_release_2_4_0():
    default = get_program_checkout(load_entry(pipeline="ocria_1", checkout=True))
    assert default["revision"] == REVISIONS["v2.4.0"]
    mirror = get_program_checkout(load_entry(pipeline="ocria_1", checkout={"repo": "mirror"}))
    assert mirror == default | {"repo": "mirror"}


def test_checkout_is_rejected_for_other_parsers():
    with pytest.raises(UserError, match=r"`models\.mine\.checkout` is set, but parser `command` has no checkout"):
        load_entry(command=["cat", "{file}"], revision="1", checkout=True)


def test_identity_includes_checkout_content_only_if_there_is_one(tmp_path):
    def describe_runtime(checkout):
        settings = get_program_settings(load_entry(pipeline="markitdown"))
        program = msgspec.convert(settings["program"] | {"packages": ["parse-bench"]}, ProgramConfig)
        describe_program(tmp_path / "runtime.json", **settings | {"program": program}, checkout=checkout)
        return read_json(tmp_path / "runtime.json", Runtime)

    def describe_checkout(name, code):
        (tmp_path / name / "src").mkdir(parents=True)
        if code:
            (tmp_path / name / "src/provider.py").write_text(code)
        write_json(tmp_path / "checkout.json", Source(root=str(tmp_path / name), origin=name))
        return describe_runtime(tmp_path / "checkout.json")

    assert describe_runtime(None).identity == {"parser": "pipeline", "code": 1, "packages": {"parse-bench": "1.0.4"}}
    original, moved, edited = map(
        describe_checkout, ("original", "moved", "edited"), ("a = 1", "a = 1", "a = 2"), strict=True
    )
    assert original.identity == moved.identity != edited.identity
    assert moved.program.import_path == str(tmp_path / "moved/src")
    with pytest.raises(UserError, match="contains no Python file"):
        describe_checkout("empty", None)


def build_response(path, request):
    """Return the response of each model's server, for a page with one paragraph."""
    if path == "/boxes/ground":
        item = {"box": [100, 200, 500, 400], "label": "Text", "type": "Text", "md": TEXT}
        return {"width": 1000, "height": 1000, "items": [item]}
    if path == "/paddle":
        item = {"bbox": [100, 200, 500, 400], "label": "text", "text": TEXT}
        return {"markdown": TEXT, "layout_pages": [{"width": 1000, "height": 1000, "items": [item]}]}
    is_layout = "Layout Detection" in json.dumps(request["messages"])
    content = "<|box_start|>100 200 500 400<|box_end|><|ref_start|>text<|ref_end|>" if is_layout else TEXT
    return {"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}]}


@contextmanager
def run_mock_server():
    """Yield a server whose `paths` lists the requests. It rejects those whose body contains its `rejected_text`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"])).decode()
            server.paths.append(self.path)
            self.send_response(400 if server.rejected_text and server.rejected_text in body else 200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(build_response(self.path, json.loads(body))).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.rejected_text = [], None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def write_page(path):
    with pymupdf.open() as document:
        document.new_page(width=300, height=300).insert_textbox((30, 60, 150, 120), TEXT, fontsize=14)
        document.save(path)


@pytest.mark.parsebench
@pytest.mark.timeout(1800)
def test_newer_pipelines_return_markdown_and_boxes(tmp_path):
    def call_library(function, *arguments):
        result = pool.submit(f"parseproof.parsers.pipeline.library:{function}", *arguments).result()
        assert not isinstance(result, TaskFailure), result
        return result

    write_page(page := str(tmp_path / "page.pdf"))
    (tmp_path / "prompt.txt").write_text("Transcribe the page.")
    import_paths = [f"{check_out_revision('v2.4.0', tmp_path).root}/src"]
    with run_mock_server() as server:
        url = f"http://127.0.0.1:{server.server_port}"
        variables = {
            "OCRIA_ENDPOINT_URL": f"{url}/ocria/v1",
            "OCRIA_GROUNDING_URL": f"{url}/boxes",
            "OCRIA_PROMPT_FILE": str(tmp_path / "prompt.txt"),
            "PADDLEOCR_SERVER_URL": f"{url}/paddle",
            "KDL_NANO_ENDPOINT_URL": f"{url}/kdl/v1",
        }
        interpreter = Interpreter(ensure_stage_python("pipelines"), import_paths, variables)
        with WorkerPool(1, ResourceLimits(1200, 0), interpreter) as pool:
            server.rejected_text = "Text Recognition"
            assert "4xx from endpoint" in call_library("fetch", page, "kdl_frontier_nano_v2")["fault"]
            server.paths, server.rejected_text, results = [], None, {}
            for name in PIPELINES:
                call_library("check", {"pipeline": name})
                results[name] = json.loads(
                    call_library("normalise", page, name, call_library("fetch", page, name)["reply"])
                )
    chat_paths = [f"/{name}/v1/chat/completions" for name in ("kdl", "kdl", "ocria")]
    assert sorted(server.paths) == ["/boxes/ground", *chat_paths, "/paddle"]
    block = {"label": "Text", "box": pytest.approx([0.1, 0.2, 0.5, 0.4], abs=1e-3), "text": TEXT}
    actual = {name: (result["markdown"].strip(), result["blocks"]) for name, result in results.items()}
    assert actual == {name: (TEXT, [block]) for name in PIPELINES}


@pytest.mark.parsebench
@pytest.mark.workflow
@pytest.mark.timeout(1800)
def test_workflow_fetches_checkout_and_fails_page_whose_request_was_rejected(tmp_path):
    write_json(tmp_path / "data/text/ferry.test.json", {"expected_markdown": TEXT})
    write_page(tmp_path / "data/text/ferry.pdf")
    config = {
        "models": {"kdl": {"pipeline": "kdl_frontier_nano_v2", "checkout": {"repo": get_clone()}}},
        "benchmarks": {"parsebench-2": {"path": "data", "scorer": {"repo": get_clone()}}},
    }
    target = "results/parsebench-2/kdl/single/predictions.jsonl.gz"
    with run_mock_server() as server:
        server.rejected_text = "Text Recognition"
        variables = {"KDL_NANO_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}/kdl/v1"}
        result = parseproof("run", target, cwd=tmp_path, config=config, conda=True, env=variables, check=False)
    assert result.returncode
    assert "the page request failed: 4xx from endpoint" in result.output
