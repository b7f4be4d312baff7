"""Which requests each mode sends, and when."""

import asyncio
from collections import Counter

import pytest

from tests.inference.run import InferenceRun, generate_page_image
from tests.support.server import ScriptedServer, build_default_response, format_block

MODES = ("single", "double", "triple", "triple-union")
PARSE_PROMPT = "</s><s><predict_bbox><predict_classes><output_markdown><predict_text_in_pic>"
DETECTION_PROMPT = "</s><s><predict_bbox><predict_classes><output_no_text><predict_no_text_in_pic>"


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


def count_request_kinds(server):
    return Counter(request.kind for request in server.requests)


def test_request_bodies_match_reference(tmp_path, server):
    run = InferenceRun(tmp_path, server.url, images=1)
    run.run_inference("triple")
    request_by_kind = {request.kind: request for request in server.requests}
    common_fields = {"model": "scripted", "top_k": 50, "top_p": 1.0, "seed": 20261012, "skip_special_tokens": False}
    expected = {
        "page": (PARSE_PROMPT, {"temperature": 0.2, "repetition_penalty": 1.05, "max_tokens": 8744}),
        "detection": (DETECTION_PROMPT, {"temperature": 0.2, "repetition_penalty": 1.05, "max_tokens": 4096}),
        "crop": (PARSE_PROMPT, {"temperature": 0.1, "repetition_penalty": 1.0, "max_tokens": 8744}),
    }
    for kind, (prompt, sampling) in expected.items():
        (message,) = request_by_kind[kind].body.pop("messages")
        assert request_by_kind[kind].body == common_fields | sampling
        assert message["role"] == "user"
        assert message["content"][0] == {"type": "text", "text": prompt}
        assert message["content"][1]["image_url"]["url"].startswith("data:image/jpeg;base64,")
    assert request_by_kind["page"].image == request_by_kind["detection"].image == run.images[0]
    # The box is 32 to 368 by 200 to 300 pixels; its margins are 12 + 13.44 and 12 + 4.
    assert request_by_kind["crop"].size == (394 - 6, 316 - 184)


@pytest.mark.parametrize(
    ("modes", "expected"),
    [
        (["single"], {"page": 4}),
        (["double"], {"page": 4, "crop": 4}),
        (["triple"], {"page": 4, "detection": 4, "crop": 4}),
        (["triple-union"], {"page": 4, "detection": 4, "crop": 4}),
        (MODES, {"page": 4, "detection": 4, "crop": 8}),
    ],
)
def test_each_distinct_request_is_sent_once(tmp_path, server, modes, expected):
    run = InferenceRun(tmp_path, server.url)
    run.run_inference(*modes)
    assert count_request_kinds(server) == expected
    assert len(run.read_journal_lines()) == server.request_count
    assert run.run_inference(*modes)["requests_sent"] == 0
    assert server.check_page_count == 1
    assert {path.suffix for path in tmp_path.rglob("*") if path.is_file()} <= {".json", ".jsonl", ".gz", ".tar"}


def test_duplicate_pages_share_requests(tmp_path, server):
    run = InferenceRun(tmp_path, server.url, images=[generate_page_image(1)] * 3)
    run.run_inference("double")
    assert count_request_kinds(server) == {"page": 1, "crop": 1}
    assert [row["key"] for row in run.read_exported_rows("double", "crops")] == ["page_000", "page_001", "page_002"]


@pytest.mark.parametrize(
    "change",
    [
        {"revision": "2"},
        {"seed": 7},
        {"passes": {"page": {"prompt": "Read it."}}},
        {"passes": {"page": {"sampling": {"temperature": 0.3}}}},
    ],
)
def test_setting_that_affects_response_invalidates_cache(tmp_path, server, change):
    run = InferenceRun(tmp_path, server.url)
    run.run_inference("single")
    run.configure_model(server.url, **change)
    assert run.run_inference("single")["requests_sent"] == 4


def test_only_changed_image_is_sent_again(tmp_path, server):
    InferenceRun(tmp_path, server.url, images=[generate_page_image(0), generate_page_image(1)]).run_inference("single")
    changed_run = InferenceRun(tmp_path, server.url, images=[generate_page_image(0), generate_page_image(2)])
    assert changed_run.run_inference("single")["requests_sent"] == 1


def test_crop_requests_start_before_page_pass_ends(tmp_path):
    crop_received = asyncio.Event()

    async def script(request):
        if request.kind == "crop":
            crop_received.set()
        elif request.kind == "page":
            await crop_received.wait()  # a barrier between passes would deadlock here
        return build_default_response(request)

    with ScriptedServer(script) as server:
        assert InferenceRun(tmp_path, server.url).run_inference("triple-union", attempts=1)["failed"] == 0


def test_concurrency_limit_is_reached_and_not_exceeded(tmp_path):
    limit_reached = asyncio.Event()

    async def script(request):
        if server.in_flight_count == 5:
            limit_reached.set()
        await limit_reached.wait()
        await asyncio.sleep(0.01)
        return build_default_response(request)

    with ScriptedServer(script) as server:
        InferenceRun(tmp_path, server.url, images=20).run_inference(*MODES, concurrency=5)
    assert server.max_in_flight_count == 5


def test_union_mode_adds_regions_that_detector_missed(tmp_path):
    def script(request):
        chart = format_block("Chart", (0.1, 0.7, 0.9, 0.9), "<chart></chart>")
        return build_default_response(request) + (chart if request.kind == "page" else "")

    with ScriptedServer(script) as server:
        run = InferenceRun(tmp_path, server.url, images=1)
        run.run_inference("triple", "triple-union")
    assert [crop["label"] for crop in run.read_exported_rows("triple", "crops")] == ["Table"]
    table, chart = run.read_exported_rows("triple-union", "crops")
    assert (table["box"], chart["label"], chart["page_size"]) == ([0.08, 0.4, 0.92, 0.6], "Chart", [400, 500])


def test_sharded_output_is_identical(tmp_path, server):
    unsharded, sharded = (
        InferenceRun(tmp_path / "unsharded", server.url, images=9),
        InferenceRun(tmp_path / "sharded", server.url, images=9),
    )
    unsharded.run_inference("triple")
    assert all(sharded.run_inference("triple", shard_index=shard, shard_count=3)["pages"] < 9 for shard in range(3))
    assert sharded.export_responses("triple", shard_count=3) == unsharded.export_responses("triple")
