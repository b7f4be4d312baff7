"""Which responses are cached, and which jobs reuse them."""

import gc
import io
import subprocess

import msgspec
import pytest
from aiohttp import web
from PIL import Image

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.formats.replies import CachedResponse
from parseproof.inference import cache
from parseproof.inference.cache import ResponseCache
from parseproof.inference.cache_keys import compute_chat_key
from parseproof.inference.requests import ChatRequest
from parseproof.inference.runner import InferenceRunner
from parseproof.pages.views import View
from parseproof.serving.identity import compute_server_identity
from parseproof.serving.vllm_settings import VllmServer
from tests.inference.run import STEP_ENVIRONMENT, InferenceRun, generate_page_image
from tests.support.server import ScriptedServer, build_default_response, format_block

IDENTITY = {"served_name": "model", "revision": "1"}


def build_response(content, cache_key="request"):
    return CachedResponse(
        cache_key=cache_key, content=content, finish_reason="stop", prompt_tokens=0, completion_tokens=0, seconds=0
    )


def encode_png(image):
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("identity", "entry", "address", "is_reused"),
    [
        (IDENTITY, "renamed", "http://a", True),
        (IDENTITY, "mine", "http://moved", True),
        (IDENTITY, "other", "http://b", False),
        (IDENTITY | {"revision": "2"}, "mine", "http://a", False),
    ],
)
def test_endpoint_response_is_reused_if_entry_name_or_url_matches(tmp_path, identity, entry, address, is_reused):
    ResponseCache(tmp_path, IDENTITY, "mine", "http://a").add(build_response("Paid for."))
    assert ResponseCache(tmp_path, identity, entry, address).get("request") == (
        build_response("Paid for.") if is_reused else None
    )


def test_concurrent_writes_are_visible_and_own_entry_takes_precedence(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_MIN_SCAN_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(cache, "_SCAN_DURATION_MULTIPLE", 0)
    first_cache, second_cache = (ResponseCache(tmp_path, IDENTITY, entry) for entry in ("one", "other"))
    first_cache.add(build_response("Early.", "first"))
    assert second_cache.get("first").content == "Early."
    first_cache.add(build_response("One's."))
    second_cache.add(build_response("The other's."))
    contents = [ResponseCache(tmp_path, IDENTITY, entry).get("request").content for entry in ("one", "other", "third")]
    assert contents == ["One's.", "The other's.", "One's."]


def test_concurrent_jobs_lose_no_response(tmp_path):
    with ScriptedServer() as server:
        runs = [
            InferenceRun(tmp_path / str(job), server.url, images=[generate_page_image(9 * job + i) for i in range(9)])
            for job in range(3)
        ]
        for run in runs:
            run.results_directory = tmp_path
        jobs = [subprocess.Popen(run.build_command("double"), env=STEP_ENVIRONMENT) for run in runs]
        assert [job.wait() for job in jobs] == [0, 0, 0]
        combined_run = InferenceRun(tmp_path, server.url, images=27)
        assert combined_run.run_inference("double")["requests_sent"] == 0


def test_crop_cache_key_depends_only_on_its_pixels(tmp_path):
    page = Image.open(io.BytesIO(generate_page_image(0)))
    edited = page.copy()
    edited.paste("black", (0, 0, 400, 20))  # far from the table
    with ScriptedServer() as server:
        InferenceRun(tmp_path, server.url, images=[encode_png(page)]).run_inference("double")
        InferenceRun(tmp_path, server.url, images=[encode_png(edited)]).run_inference("double")
    assert [request.kind for request in server.requests] == ["page", "crop", "page"]


def test_oversized_image_is_shrunk_and_size_is_recorded(tmp_path):
    def script(request):
        return web.Response(status=413) if request.size[0] > 1000 else format_block("Text", (0, 0, 1, 1), "Read.")

    with ScriptedServer(script) as server:
        run = InferenceRun(tmp_path, server.url, images=[encode_png(Image.new("RGB", (2000, 1000)))])
        assert run.run_inference("single")["images_shrunk"] == 1
        assert run.run_inference("single")["requests_sent"] == 0
    (row,) = run.read_exported_rows("single", "direct")
    assert (row["repairs"], row["image_size"]) == (["shrunk"], [980, 490])


def test_entry_sets_rendering_and_system_message(tmp_path):
    passes = {"page": {"system": "Be exact.", "prompt": ""}}
    rendering = {"longest_side": 1000, "pictures": "enlarged", "format": "png"}
    with ScriptedServer(build_default_response) as server:
        InferenceRun(
            tmp_path, server.url, images=1, protocol="markdown", passes=passes, rendering=rendering
        ).run_inference("single")
    (request,) = server.requests
    system, user = request.body["messages"]
    assert system == {"role": "system", "content": "Be exact."}
    assert [part["type"] for part in user["content"]] == ["image_url"]
    assert (request.size, request.image[1:4]) == ((800, 1000), b"PNG")


@pytest.mark.parametrize(
    ("files", "server", "software", "is_changed"),
    [
        ({"README.md": "edited", "assets/figure.png": "new"}, {}, {}, False),
        ({}, {"flags": {"uvicorn-log-level": "warning", "max-num-seqs": 8}}, {}, False),
        ({}, {"env": {"VLLM_LOGGING_LEVEL": "DEBUG", "LD_LIBRARY_PATH": "/cuda"}}, {"uvicorn": "2"}, False),
        ({"prompt.txt": "new"}, {}, {}, True),
        ({}, {"flags": {"logits-processors": "a:B"}}, {}, True),
        ({}, {"env": {"VLLM_BATCH_INVARIANT": "1"}}, {}, True),
        ({}, {}, {"timm": "2"}, True),
    ],
)
def test_vllm_identity_changes_only_with_settings_that_affect_responses(files, server, software, is_changed):
    def compute_identity(files, server, software):
        weights = Source(root="", origin="", sha256={"model.safetensors": "a", "README.md": "b"} | files)
        return compute_server_identity(
            weights, msgspec.convert(server, VllmServer), {"vllm": "1", "timm": "1"} | software
        )

    assert (compute_identity(files, server, software) != compute_identity({}, {}, {})) == is_changed


def test_failed_request_is_sent_once_and_releases_its_image(tmp_path, monkeypatch):
    async def close(runner, wait_for_pending):
        gc.collect()
        live_views.extend(item for item in gc.get_objects() if isinstance(item, View) and item.sha256 in run.digests)
        await original_close(runner, wait_for_pending)

    live_views, original_close = [], InferenceRunner.close
    monkeypatch.setattr(InferenceRunner, "close", close)
    with ScriptedServer(lambda _: web.Response(status=400)) as server:
        run = InferenceRun(
            tmp_path, server.url, images=[generate_page_image(100 + number % 12) for number in range(24)]
        )
        assert run.run_inference("single", allow_partial=True, concurrency=1)["failed"] == 24
    assert (server.request_count, len(live_views) < 3) == (12, True)


def test_resumed_job_rejects_server_with_different_model_root(tmp_path):
    with ScriptedServer() as server:
        server.root = "checkpoints/step1000"
        InferenceRun(tmp_path, server.url, images=1).run_inference("single")
        assert InferenceRun(tmp_path, server.url, images=2).run_inference("single")["requests_sent"] == 1
        server.root = "checkpoints/step2000"
        with pytest.raises(UserError, match=r"step2000.*step1000.*models\.scripted\.revision"):
            InferenceRun(tmp_path, server.url, images=3).run_inference("single")
        assert server.request_count == 2
        assert InferenceRun(tmp_path, server.url, images=3, revision="2").run_inference("single")["requests_sent"] == 3


@pytest.mark.parametrize("field", ChatRequest.__struct_fields__)
def test_every_request_field_affects_the_cache_key(field):
    request = ChatRequest("Read.", image_first=False, sampling={})
    changed_request = msgspec.structs.replace(request, **{field: "changed"})
    assert compute_chat_key(changed_request, "image") != compute_chat_key(request, "image")
