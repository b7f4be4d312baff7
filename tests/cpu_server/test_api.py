"""The CPU server's HTTP interface, with a fake in place of the model."""

import asyncio
import json
import random
from threading import Event

import pytest
from aiohttp.test_utils import TestClient, TestServer

from parseproof.inference.backends.openai import build_messages
from parseproof.inference.repairs import LOOP_DETECTION
from parseproof.inference.requests import EncodedImage, RequestSettings
from parseproof.planning.config import load_config
from parseproof.planning.plan import Plan
from parseproof.serving.cpu.api import Generation, RepetitionDetection, create_app
from tests.support.server import CHECK_PAGE

PLAN = Plan(load_config())
SETTINGS = RequestSettings.from_dict(PLAN.get_request_settings("documents", "granite-docling-cpu"))


def build_body(image=CHECK_PAGE, model="granite-docling", **sampling):
    request = SETTINGS.passes["page"].build_request().override_sampling(**sampling)
    messages = build_messages(request, EncodedImage(image, "image/jpeg"))
    return json.dumps({"model": model, "messages": messages, **request.sampling}).encode()


def post_requests(generate, *bodies, abandon_first_when=None):
    """Return the status and JSON of the last response. `abandon_first_when` is an `Event`."""

    async def post_all():
        server = TestServer(create_app("granite-docling", generate))
        async with TestClient(server) as client:
            if abandon_first_when:
                abandoned = asyncio.create_task(client.post("/v1/chat/completions", data=bodies[0]))
                await asyncio.to_thread(abandon_first_when.wait, 60)
                abandoned.cancel()
            response = await client.post("/v1/chat/completions", data=bodies[-1])
            return response.status, await response.json()

    return asyncio.run(post_all())


def test_cpu_entry_has_the_weights_and_requests_of_the_gpu_entry():
    assert PLAN.models["granite-docling-cpu"]["weights"] == PLAN.models["granite-docling"]["weights"]
    assert RequestSettings.from_dict(PLAN.get_request_settings("documents", "granite-docling")) == SETTINGS
    assert PLAN.get_gpu_count("granite-docling-cpu") == 0


def test_request_reaches_the_model_and_its_response_returns():
    calls = []

    def generate(messages, sampling, cancelled):
        calls.append((messages, sampling))
        return Generation("<doctag>", "repetition", 1142, 7)

    status, body = post_requests(generate, build_body(**LOOP_DETECTION))
    [([message], sampling)] = calls
    image, text = message["content"]
    assert (image["image"].size, text["text"]) == ((1275, 1650), "Convert this page to docling.")
    assert (sampling.temperature, sampling.max_tokens, sampling.skip_special_tokens) == (0, 7000, False)
    assert sampling.repetition_detection is not None
    assert (status, body["usage"]) == (200, {"prompt_tokens": 1142, "completion_tokens": 7})
    assert body["choices"] == [{"message": {"role": "assistant", "content": "<doctag>"}, "finish_reason": "repetition"}]


@pytest.mark.parametrize(
    ("body", "expected_status", "expected_message"),
    [
        (build_body(model="other"), 404, "`other` does not exist"),
        (build_body(frequency_penalty=0.1), 400, "frequency_penalty"),
        (build_body(temperature=-1), 400, "temperature"),
        (build_body(CHECK_PAGE[:2000]), 400, "Failed to load image"),
        (build_body(b"").replace(b"data:image/jpeg;base64,", b"page.jpg"), 400, "`data:` URL"),
    ],
    ids=["model", "unsupported-field", "temperature", "truncated-image", "path"],
)
def test_invalid_request_is_rejected(body, expected_status, expected_message):
    status, response = post_requests(None, body)
    assert status == expected_status
    assert expected_message in response["error"]["message"]


def test_abandoned_request_is_cancelled():
    started, cancellations = Event(), []

    def generate(messages, sampling, cancelled):
        if not started.is_set():
            started.set()
            cancellations.append(cancelled.wait(60))
        return Generation("", "stop", 1, 1)

    status, _ = post_requests(generate, build_body(), build_body(), abandon_first_when=started)
    assert (status, cancellations) == (200, [True])


def test_repetition_detection_matches_its_definition():
    generator = random.Random(0)
    detection = RepetitionDetection(min_pattern_size=2, max_pattern_size=4, min_count=3)
    results = set()
    for _ in range(2000):
        token_ids = generator.choices([0, 1], k=generator.randrange(16))
        expected = any(
            len(token_ids) >= 3 * size and token_ids[-3 * size :] == 3 * token_ids[-size:] for size in (2, 3, 4)
        )
        assert detection.has_repetition(token_ids) == expected
        results.add(expected)
    assert results == {True, False}
