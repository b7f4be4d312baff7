"""`OpenAIBackend`, against scripted servers that imitate hosted services."""

import asyncio
import io
import json
from email.utils import formatdate

import pytest
from aiohttp import web
from PIL import Image

from parseproof.errors import UserError
from parseproof.inference.backends import openai, retries
from parseproof.inference.backends.openai import OpenAIBackend, shrink_image
from parseproof.inference.backends.retries import ImageTooLargeError, RequestError, parse_retry_after
from parseproof.inference.requests import ChatRequest, ClientConfig, EncodedImage
from parseproof.serving.server import Server
from tests.inference.run import DEFAULT_CLIENT_CONFIG, InferenceRun, generate_page_image
from tests.support.server import CHECK_PAGE, ScriptedServer, build_completion

TOKEN = "tok-5c1f9a7e2b"
REQUEST = ChatRequest("Read.", image_first=False, sampling={"temperature": 0, "max_tokens": 8192})
IMAGE = EncodedImage(generate_page_image(0), "image/jpeg")  # too small to shrink


@pytest.fixture(autouse=True)
def short_delays(monkeypatch):
    monkeypatch.setattr(retries, "_INITIAL_BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(openai, "_STARTUP_POLL_SECONDS", 0.001)


def send_request(server, name="scripted", url=None, **client_options):
    async def connect_and_send():
        config, probe_image = (
            ClientConfig(**DEFAULT_CLIENT_CONFIG | client_options),
            EncodedImage(CHECK_PAGE, "image/jpeg"),
        )
        backend = OpenAIBackend(Server(url or server.url, None), name, config, probe_image)
        try:
            await backend.wait_until_ready()
            return await backend.send_request(REQUEST, IMAGE, "request")
        finally:
            await backend.close()

    return asyncio.run(connect_and_send())


def get_response(script, **options):
    with ScriptedServer(script) as server:
        return send_request(server, **options)


def build_error(status, message, **fields):
    return web.json_response({"error": {"message": message, **fields}}, status=status)


@pytest.mark.parametrize(
    ("raw_reason", "expected"),
    [("STOP", "stop"), ("eos", "stop"), ("", None), ("MAX_TOKENS", "length"), ("model_length", "length")],
)
def test_finish_reason_is_normalized(raw_reason, expected):
    assert get_response(lambda _: build_completion("text", raw_reason)).finish_reason == expected


@pytest.mark.parametrize(
    ("content", "finish_reason", "fields", "message"),
    [
        ("Tickets are", "content_filter", {}, "content_filter"),
        (None, "RECITATION", {}, "RECITATION"),
        ("text", "a reason not yet invented", {}, "not yet invented"),
        (None, "stop", {"refusal": "I cannot help with that."}, "refused: 'I cannot help"),
        ([{"type": "refusal", "refusal": "No."}], "stop", {}, "refused"),
        ("", "stop", {"reasoning_content": "The ferry leaves."}, "only reasoning"),
        ([{"type": "thinking", "thinking": []}], "stop", {}, "only reasoning"),
        ("<think>Nine or five", "length", {}, "raise `max_tokens`"),
    ],
)
def test_filtered_refused_or_reasoning_only_response_fails(content, finish_reason, fields, message):
    with pytest.raises(RequestError, match=message):
        get_response(lambda _: build_completion(content, finish_reason, **fields))


def test_filtered_page_is_reported_and_requested_again(tmp_path):
    with ScriptedServer(lambda _: build_completion("Tickets are", "content_filter")) as server:
        run = InferenceRun(tmp_path, server.url, images=1)
        with pytest.raises(UserError, match=r"page_000: .*content_filter"):
            run.run_inference("single")
        server.script = lambda _: "Tickets are sold on board."
        assert run.run_inference("single")["requests_sent"] == 1


def test_content_parts_are_joined():
    parts = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "One "}, {"type": "text", "text": "two"}]
    assert get_response(lambda _: build_completion(parts)).content == "One two"


def test_reported_cost_is_recorded():
    body = {"choices": [{"message": {"content": "text"}, "finish_reason": "stop"}], "usage": {"cost": 0.002}}
    assert get_response(lambda _: web.json_response(body)).dollars == 0.002


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "Provider is down"}},
        {"error": "Provider is down"},
        {"choices": [{"message": {"content": "Half"}, "error": {"code": 502, "message": "Provider is down"}}]},
        {"detail": "Provider is down"},
    ],
)
def test_error_in_200_body_is_quoted(body):
    with pytest.raises(RequestError, match="Provider is down"):
        get_response(lambda _: web.json_response(body))


@pytest.mark.parametrize("status", [429, 200])
def test_rate_limit_uses_no_attempt(status):
    with ScriptedServer(
        lambda _: build_error(status, "Slow down", code=429) if server.request_count < 4 else "text"
    ) as server:
        assert send_request(server, attempts=1).content == "text"


@pytest.mark.parametrize(("status", "code"), [(429, "insufficient_quota"), (402, 402)])
def test_exhausted_credit_stops_job(status, code):
    with pytest.raises(UserError, match=r"quota is exhausted.*billing"):
        get_response(lambda _: build_error(status, "Check your billing", code=code))


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "2", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": formatdate(1030, usegmt=True), "date": formatdate(1000, usegmt=True)}, 30),
        ({"retry-after": formatdate(1000, usegmt=True)}, 0),
        *(({"retry-after": invalid_value}, None) for invalid_value in ("soon", "nan", "inf", "-1", "")),
    ],
)
def test_retry_after_formats_are_parsed(headers, seconds):
    assert parse_retry_after(headers) == seconds


@pytest.mark.parametrize("check_page", [True, False])
def test_403_for_one_page_fails_only_that_page(tmp_path, check_page):
    with ScriptedServer(
        lambda request: build_error(403, "Flagged") if request.digest == run.digests[1] else "text"
    ) as server:
        run = InferenceRun(tmp_path, server.url)
        for _ in range(2):  # the second time, it is the only page sent
            with pytest.raises(UserError, match=r"1 of 4 pages have no response:\s+page_001: .*403.*Flagged"):
                run.run_inference("single", check_page=check_page)


@pytest.mark.parametrize("check_page", [True, False])
@pytest.mark.parametrize(("status", "success_count"), [(401, 0), (403, 0), (403, 3)])
def test_invalid_api_key_stops_job(tmp_path, status, success_count, check_page):
    def script(_):
        server.reads_check_page = server.request_count < success_count
        return "text" if server.request_count <= success_count else build_error(status, "No access")

    with ScriptedServer(script, reads_check_page=bool(success_count)) as server:
        run = InferenceRun(tmp_path, server.url, images=20)
        with pytest.raises(UserError, match="rejected the API key"):
            run.run_inference("single", check_page=check_page, concurrency=1, allow_partial=True)
    assert server.request_count < 15


def test_unlisted_deployment_is_accepted():
    def respond_like_azure(request):
        return "text" if request.body["model"] == "deployment" else build_error(404, "No such deployment")

    assert get_response(respond_like_azure, name="deployment").content == "text"
    with pytest.raises(UserError, match=r"No such deployment.*`served_name` to one of: scripted"):
        get_response(respond_like_azure, name="mistyped")


@pytest.mark.parametrize("check_page", [True, False])
def test_server_that_responds_as_another_model_is_rejected(tmp_path, check_page):
    with ScriptedServer(name="other") as server, pytest.raises(UserError, match="`served_name` to one of: other"):
        InferenceRun(tmp_path, server.url).run_inference("single", check_page=check_page)


class StartingServer(ScriptedServer):
    poll_count = 0

    async def _list_models(self, http):
        self.poll_count += 1
        return web.Response(status=503) if self.poll_count < 10 else await super()._list_models(http)


def test_starting_endpoint_is_awaited():
    with StartingServer(lambda _: web.Response(status=503) if server.request_count < 10 else "text") as server:
        assert send_request(server, attempts=1).content == "text"
    with StartingServer() as server, pytest.raises(UserError, match=r"not ready within `startup_seconds`.*503"):
        send_request(server, startup_seconds=1e-6)


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (413, "Request Entity Too Large"),
        (400, "messages.0.content.1.image.source.base64: image exceeds 5 MB maximum"),
        (400, "At least one of the image dimensions exceed max allowed size: 8000 pixels"),
        (400, "Image is too large"),
    ],
)
def test_image_too_large_error_is_recognized(status, message):
    with pytest.raises(ImageTooLargeError):
        get_response(lambda _: build_error(status, message))


def test_image_shrinks_down_to_minimum_size():
    buffer, sizes = io.BytesIO(), []
    Image.new("RGBA", (1000, 1200)).save(buffer, "PNG")
    image = EncodedImage(buffer.getvalue(), "image/png")
    while shrunk := shrink_image(image):
        image, size = shrunk
        pixels = Image.open(io.BytesIO(image.data))
        assert (pixels.get_format_mimetype(), pixels.size) == (image.media_type, size)
        assert pixels.getpixel((0, 0)) == (255,) * 3
        sizes.append(size)
    assert sizes == [(700, 840), (490, 588)]


@pytest.mark.parametrize(
    ("message", "hint"),
    [
        ("Unsupported value: 'temperature' does not support 0 with this model.", "{temperature: null}"),
        ("max_tokens is too large: 8192.", "{max_tokens: null}"),
        (
            "'max_tokens' is not supported. Use 'max_completion_tokens'.",
            "{max_tokens: null, max_completion_tokens: 8192}",
        ),
    ],
)
def test_rejected_sampling_field_error_shows_how_to_omit_it(message, hint):
    with pytest.raises(RequestError) as raised:
        get_response(lambda _: build_error(400, message))
    assert f"passes: {{page: {{sampling: {hint}}}}}" in str(raised.value)


@pytest.mark.parametrize("status", [200, 400, 404, 500])
def test_token_in_url_path_is_redacted(status, caplog):
    with (
        ScriptedServer(lambda request: build_error(status, f"Cannot POST {request.http.path} with {TOKEN}")) as server,
        pytest.raises((RequestError, UserError), match="Cannot POST") as raised,
    ):
        send_request(server, url=server.url.replace("/v1", f"/{TOKEN}/v1"))
    assert TOKEN not in f"{raised.value} {caplog.text}"


def test_openai_environment_variables_are_not_sent(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", TOKEN)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway-Key: {TOKEN}\nAuthorization: Bearer {TOKEN}")
    with ScriptedServer() as server, ScriptedServer() as other_server:
        monkeypatch.setenv("OPENAI_BASE_URL", other_server.url)
        send_request(server)
    assert (server.request_count, other_server.request_count) == (1, 0)
    assert server.requests[0].headers["Authorization"] == "Bearer none"
    assert TOKEN not in str([server.requests[0].headers, server.model_list_headers])


def test_redirect_is_not_followed():
    with ScriptedServer() as other_server, pytest.raises(UserError, match="HTTP 307"):
        get_response(lambda _: web.Response(status=307, headers={"Location": f"{other_server.url}/chat/completions"}))
    assert other_server.request_count == 0


@pytest.mark.parametrize(
    "body",
    [
        [],
        "text",
        {"choices": "text"},
        {"choices": [None]},
        {"choices": [{"message": "text", "finish_reason": "stop"}]},
        {"choices": [{"message": {"content": 5}, "finish_reason": "stop"}]},
        {"choices": [{"message": {"content": "text"}, "finish_reason": 5}]},
        {"choices": [{"message": {"content": "text"}}], "usage": {"prompt_tokens": "many"}},
        {"choices": [{"message": {"content": "text"}}], "usage": {"completion_tokens": 1.5}},
    ],
)
def test_malformed_completion_is_retried_and_fails(body):
    with pytest.raises(RequestError, match="in each of 3 attempts"):
        get_response(lambda _: web.json_response(body))


def test_completion_with_wrong_content_type_is_accepted():
    body = json.dumps({"choices": [{"message": {"content": "text"}, "finish_reason": "stop"}]})
    assert get_response(lambda _: web.Response(text=body)).content == "text"
