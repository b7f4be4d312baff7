"""The journals in journals-0.2/ were written by release 0.2, with that release's identities."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from parseproof.environments.build import read_packaged_pins
from parseproof.formats.pages import Source
from parseproof.formats.replies import Runtime
from parseproof.planning.config import load_config
from parseproof.planning.plan import Plan
from parseproof.planning.programs import get_program_settings
from parseproof.planning.settings import StepSettings
from parseproof.serving import external, program, vllm_runtime
from parseproof.serving.vllm_settings import VllmServer
from parseproof.storage import read_json, write_json
from tests.inference.run import InferenceRun
from tests.support.server import ScriptedServer

JOURNAL_DIRECTORY = Path(__file__).with_name("journals-0.2")
ENDPOINT_ENTRY = {"endpoint": "http://127.0.0.1:1/v1", "served_name": "mine", "revision": 1}
PLAN = Plan(load_config({"models": {"endpoint": ENDPOINT_ENTRY}}))


def describe_local(path, monkeypatch):
    monkeypatch.setattr(program, "list_packages", lambda: read_packaged_pins("local").pypi_versions)
    settings = get_program_settings(PLAN.models["local"])
    program.describe_program(
        path, **settings | {"program": msgspec.convert(settings["program"], program.ProgramConfig)}
    )


def describe_nemotron(path, monkeypatch):
    server = PLAN.models["nemotron"]["server"]
    monkeypatch.setattr(vllm_runtime, "check_weights", lambda _: None)
    monkeypatch.setattr(vllm_runtime, "check_environment", lambda *_: server["versions"])
    files = {"model.safetensors": "1" * 64, "config.json": "2" * 64, "README.md": "3" * 64}
    write_json(weights := path.with_name("weights.json"), Source(root="w", origin="x", sha256=files))
    server_settings = msgspec.convert(server | {"python": "python"}, VllmServer)
    vllm_runtime.prepare_vllm(weights, path, "nemotron-parse", server_settings, path.parent, path.parent)


def describe_endpoint(path, monkeypatch):
    external.describe_external_server(
        path, **StepSettings(PLAN).get_external_server_settings(SimpleNamespace(model="endpoint"))
    )


def build_legacy_run(tmp_path, monkeypatch, url, name, rows):
    """Return a run with the legacy journal `rows` and the real runtime of entry `name`, redirected to `url`."""
    entry = {key: PLAN.models[name][key] for key in ("protocol", "served_name")}
    run = InferenceRun(tmp_path, url, images=[(JOURNAL_DIRECTORY / "page.png").read_bytes()], **entry)
    globals()[f"describe_{name}"](path := tmp_path / "runtime.json", monkeypatch)
    write_json(path, msgspec.structs.replace(read_json(path, Runtime), launch=None, entry=None, endpoint=url))
    (journal := tmp_path / "sample-smoke/scripted/journal").mkdir(parents=True)
    (journal / f"{run.digests[0][:2]}.jsonl").write_text(rows)
    return run


@pytest.mark.parametrize(("name", "mode"), [("local", "triple"), ("nemotron", "triple"), ("endpoint", "single")])
def test_legacy_journal_repeats_no_request(tmp_path, monkeypatch, name, mode):
    rows = (JOURNAL_DIRECTORY / f"{name}.jsonl").read_text()
    with ScriptedServer() as server:
        run = build_legacy_run(tmp_path, monkeypatch, server.url, name, rows)
        run.run_inference(mode)
        shutil.rmtree(tmp_path / "sample-smoke")  # its responses are now in the response cache
        run.run_inference(mode)
    assert server.request_count == server.check_page_count == 0
    responses = {
        row["raw_out"] for file in ("direct", "detections", "crops") for row in run.read_exported_rows(mode, file)
    }
    assert responses == {json.loads(row)["content"] for row in rows.splitlines()}


@pytest.mark.parametrize(
    "invalid_fields", [{"finish_reason": "content_filter"}, {"content": ""}, {"content": "<think>Hm"}]
)
def test_legacy_journal_invalid_response_is_requested_again(tmp_path, monkeypatch, invalid_fields):
    row = json.dumps(json.loads((JOURNAL_DIRECTORY / "endpoint.jsonl").read_text()) | invalid_fields)
    with ScriptedServer(lambda _: "The page.", name="mine") as server:
        run = build_legacy_run(tmp_path, monkeypatch, server.url, "endpoint", row)
        run.run_inference("single")
    assert run.read_exported_rows("single", "direct")[0]["raw_out"] == "The page."


def test_legacy_journal_is_used_by_only_one_current_identity(tmp_path, monkeypatch):
    with ScriptedServer(name=PLAN.models["nemotron"]["served_name"]) as server:
        run = build_legacy_run(
            tmp_path, monkeypatch, server.url, "nemotron", (JOURNAL_DIRECTORY / "nemotron.jsonl").read_text()
        )
        assert run.run_inference("single")["requests_sent"] == 0
        runtime = read_json(tmp_path / "runtime.json", Runtime)
        runtime.identity["variables"] = "others"
        write_json(tmp_path / "runtime.json", runtime)
        assert run.run_inference("single")["requests_sent"] == 1
