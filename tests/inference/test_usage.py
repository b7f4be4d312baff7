"""Token counts, charges and quota errors, in the formats that hosted services use."""

import json

import pytest
from aiohttp import web
from openai.types.chat import ChatCompletion

from parseproof.errors import UserError
from parseproof.formats.replies import Cost
from parseproof.inference.backends.completions import parse_completion
from parseproof.storage import read_json
from tests.inference.run import InferenceRun
from tests.support.server import ScriptedServer


def build_body(usage, content="The page.", finish_reason="stop"):
    message = {} if content is None else {"message": {"content": content}}
    return {"choices": [{"finish_reason": finish_reason, **message}], "usage": {"prompt_tokens": 100, **usage}}


def parse_usage(usage):
    return parse_completion(ChatCompletion.construct(**build_body(usage)), "request", 0)


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"completion_tokens": 20, "total_tokens": 620}, 520),
        ({"completion_tokens": 520, "total_tokens": 620, "completion_tokens_details": {"reasoning_tokens": 500}}, 520),
        ({"completion_tokens": 20, "total_tokens": 620, "completion_tokens_details": {"reasoning_tokens": 500}}, 520),
        ({"completion_tokens": 20, "total_tokens": 0}, 20),
        ({"completion_tokens": 20, "total_tokens": 120, "prompt_tokens": None}, 20),
    ],
)
def test_reasoning_tokens_are_counted_once(usage, expected):
    assert parse_usage(usage).completion_tokens == expected


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}, 5.25),
        ({"cost": 5, "is_byok": False, "cost_details": {"upstream_inference_cost": 5}}, 5),
        ({"cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": None}}, None),
        ({"cost": {"total_cost": 5}}, None),
    ],
)
def test_upstream_cost_is_added_only_for_byok_requests(usage, expected):
    assert parse_usage(usage).dollars == expected


def test_cache_token_counts_reach_the_cost_file(tmp_path):
    body = build_body({"prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30}})
    with ScriptedServer(lambda _: web.json_response(body)) as server:
        run = InferenceRun(tmp_path, server.url, images=2)
        run.run_inference("single")
    run.export_responses("single")
    usage = read_json(tmp_path / "cost.json", Cost).passes["page"]
    assert (usage.prompt_tokens, usage.cached_tokens, usage.cache_write_tokens) == (200, 120, 60)


@pytest.mark.parametrize("content", ["", None])
def test_token_limit_used_up_by_reasoning_fails_the_page_without_retry(tmp_path, content):
    body = build_body({"completion_tokens": 0, "total_tokens": 8292}, content, "length")
    with ScriptedServer(lambda _: web.json_response(body)) as server:
        run = InferenceRun(tmp_path, server.url, images=1)
        with pytest.raises(UserError, match="raise `max_tokens`"):
            run.run_inference("single")
    assert (server.request_count, run.read_journal_lines()) == (1, [])


@pytest.mark.parametrize(
    ("fields", "request_count"),
    [
        ({"finish_reason": "length", "completion_tokens": 0}, 1),
        ({"finish_reason": "length", "completion_tokens": 8192}, 0),
        ({"finish_reason": "length", "completion_tokens": 0, "prompt_tokens": 0}, 0),
        ({"finish_reason": "stop", "completion_tokens": 0}, 0),
    ],
)
def test_cached_empty_response_is_requested_again_only_if_reasoning_used_its_limit(tmp_path, fields, request_count):
    with ScriptedServer(lambda _: "The page.") as server:
        run = InferenceRun(tmp_path, server.url, images=1)
        run.run_inference("single")
        (journal,) = tmp_path.glob("journal/*/*")
        journal.write_text(json.dumps(json.loads(journal.read_text()) | fields | {"content": ""}) + "\n")
        assert [run.run_inference("single")["requests_sent"] for _ in range(2)] == [request_count, 0]
    assert run.read_exported_rows("single", "direct")[0]["raw_out"] == "The page." * request_count


@pytest.mark.parametrize(
    "message",
    ["Your credit balance is too low to access the API.", "You have reached your specified API usage limits."],
)
def test_exhausted_credit_with_status_400_stops_the_job(tmp_path, message):
    body = {"error": {"type": "invalid_request_error", "message": message}}
    with ScriptedServer(lambda _: web.json_response(body, status=400)) as server:
        run = InferenceRun(tmp_path, server.url, images=8)
        with pytest.raises(UserError, match="quota is exhausted"):
            run.run_inference("single", concurrency=1, allow_partial=True)
    assert server.request_count < 8
