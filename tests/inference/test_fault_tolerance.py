"""Transient and permanent errors, crashes and damaged journals never change or lose a response."""

import asyncio
import os
import resource
import signal
import subprocess
import time

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from parseproof.errors import UserError
from parseproof.inference.backends import retries
from parseproof.storage.journal import append_entry, read_entries
from tests.inference.run import InferenceRun
from tests.support.server import ScriptedServer, build_completion, build_default_response


@pytest.fixture(autouse=True)
def short_delays(monkeypatch):
    monkeypatch.setattr(retries, "_INITIAL_BACKOFF_SECONDS", 0.001)


@pytest.fixture(scope="module")
def expected_files(tmp_path_factory):
    with ScriptedServer() as server:
        run = InferenceRun(tmp_path_factory.mktemp("expected_files"), server.url)
        run.run_inference("triple")
    return run.export_responses("triple")


async def reset_connection(request):
    request.http.transport.abort()
    await asyncio.sleep(1)


ERROR_RESPONSES = {
    "500": lambda _: web.Response(status=500, text="engine error"),
    "502 page": lambda _: web.Response(status=502, text="<html>Bad gateway</html>", content_type="text/html"),
    "HTML body": lambda _: web.Response(text="<html>Sign in</html>", content_type="text/html"),
    "reset": reset_connection,
    "no choices": lambda _: web.json_response({"choices": []}),
    "error body": lambda _: web.json_response({"error": {"message": "overloaded"}}),
    "aborted": lambda _: build_completion("half a rep", "abort"),
}


def inject_error(respond_with_error, should_fail):
    return lambda request: respond_with_error(request) if should_fail(request) else build_default_response(request)


@pytest.mark.parametrize("error_kind", ERROR_RESPONSES)
def test_transient_error_does_not_change_output(tmp_path, expected_files, error_kind):
    with ScriptedServer(inject_error(ERROR_RESPONSES[error_kind], lambda _: server.request_count in (2, 9))) as server:
        run = InferenceRun(tmp_path, server.url)
        assert run.run_inference("triple")["retries"] == 2
    assert run.export_responses("triple") == expected_files


@pytest.mark.parametrize("error_kind", [*ERROR_RESPONSES, "400", "413"])
def test_permanent_error_fails_one_request_and_rerun_sends_only_that(tmp_path, expected_files, error_kind):
    def is_failing_request(request):
        return request.kind == "page" and request.digest == run.digests[1]

    respond = ERROR_RESPONSES.get(error_kind, lambda _: web.Response(status=int(error_kind), text="refused"))
    with ScriptedServer(inject_error(respond, is_failing_request)) as server:
        run = InferenceRun(tmp_path, server.url)
        with pytest.raises(UserError, match=r"1 of 4 pages have no response:\s+page_001: the page request failed"):
            run.run_inference("triple")
        assert sum(map(is_failing_request, server.requests)) == (3 if error_kind in ERROR_RESPONSES else 1)
        assert len(run.read_journal_lines()) == 11

        server.script = build_default_response
        assert run.run_inference("triple")["requests_sent"] == 1
    assert run.export_responses("triple") == expected_files


def test_hanging_request_times_out_and_is_retried(tmp_path, expected_files):
    with ScriptedServer(inject_error(lambda _: asyncio.sleep(3600), lambda _: server.request_count == 1)) as server:
        run = InferenceRun(tmp_path, server.url)
        assert run.run_inference("triple", timeout_seconds=2)["retries"] >= 1
    assert run.export_responses("triple") == expected_files


def test_server_that_fails_every_request_stops_job(tmp_path):
    def script(_):
        server.reads_check_page = False
        return web.Response(status=500)

    with ScriptedServer(script) as server:
        run = InferenceRun(tmp_path, server.url, images=40)
        with pytest.raises(UserError, match="failed on the check page"):
            run.run_inference("single", concurrency=1, allow_partial=True)
    assert server.request_count < 3 * 12


def test_retry_after_delays_next_request(tmp_path):
    arrival_times = []

    def script(request):
        arrival_times.append(time.monotonic())
        return web.Response(status=429, headers={"Retry-After": "0.4"}) if len(arrival_times) == 1 else "text"

    with ScriptedServer(script) as server:
        InferenceRun(tmp_path, server.url, images=1).run_inference("single")
    assert arrival_times[1] - arrival_times[0] >= 0.4


def test_failed_crop_fails_only_modes_that_need_it(tmp_path):
    with ScriptedServer(
        inject_error(lambda _: web.Response(status=400), lambda request: request.kind == "crop")
    ) as server:
        run = InferenceRun(tmp_path, server.url, images=1)
        run.run_inference("single", "double", allow_partial=True)
    assert run.read_exported_rows("single", "failures") == []
    assert "the crop request failed: HTTP 400" in run.read_exported_rows("double", "failures")[0]["cause"]


@pytest.mark.parametrize(("content", "finish_reason"), [(None, "stop"), ("", "length"), ("text", None)])
def test_empty_response_or_missing_finish_reason_is_accepted(tmp_path, content, finish_reason):
    choice = {"message": {"content": content}, "finish_reason": finish_reason}
    body = {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 8}}
    with ScriptedServer(lambda _: web.json_response(body)) as server:
        run = InferenceRun(tmp_path, server.url, images=1)
        run.run_inference("single")
    (row,) = run.read_exported_rows("single", "direct")
    assert (row["raw_out"], row["finish_reason"]) == (content or "", finish_reason)


def test_dead_endpoint_stops_job_and_rerun_resumes(tmp_path, expected_files):
    async def script(request):
        if server.request_count == 6:
            server.stopping = asyncio.create_task(server.stop())
            await asyncio.sleep(3600)
        return build_default_response(request)

    with ScriptedServer(script) as server:
        run = InferenceRun(tmp_path, server.url)
        with pytest.raises(UserError, match="has stopped responding"):
            run.run_inference("triple", concurrency=1, allow_partial=True)
    with ScriptedServer() as server:
        run.configure_model(server.url)
        assert run.run_inference("triple")["requests_sent"] == 12 - 5
    assert run.export_responses("triple") == expected_files


def test_killed_job_is_resumed(tmp_path, expected_files):
    async def script(request):
        if server.request_count == 6:
            job.send_signal(signal.SIGKILL)
        return build_default_response(request)

    with ScriptedServer(script) as server:
        run = InferenceRun(tmp_path, server.url)
        job = subprocess.Popen(run.build_command("triple", concurrency=1))
        assert job.wait() == -signal.SIGKILL
        assert run.run_inference("triple")["requests_sent"] == 12 - 5
    assert run.export_responses("triple") == expected_files


def test_truncated_last_journal_line_repeats_one_request(tmp_path, expected_files):
    with ScriptedServer() as server:
        run = InferenceRun(tmp_path, server.url)
        run.run_inference("triple")
        journal = next(tmp_path.glob("journal/*/*"))
        os.truncate(journal, journal.stat().st_size - 20)
        assert [run.run_inference("triple")["requests_sent"] for _ in range(2)] == [1, 0]
    assert run.export_responses("triple") == expected_files


def test_journal_write_error_stops_job_without_traceback(tmp_path, expected_files):
    def limit_file_size():  # as on a full disk, a write gets part of the way and then fails
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    with ScriptedServer() as server:
        run = InferenceRun(tmp_path, server.url)
        job = subprocess.run(run.build_command("triple"), preexec_fn=limit_file_size, capture_output=True, text=True)
        assert job.returncode == 1
        assert "journal" in job.stderr
        assert "Check the free space" in job.stderr
        assert "Traceback" not in job.stderr
        assert 0 < run.run_inference("triple")["requests_sent"] < 12
    assert run.export_responses("triple") == expected_files


@given(st.lists(st.one_of(st.binary(max_size=40), st.text(max_size=20)), max_size=8))
def test_journal_corruption_loses_no_later_entry(tmp_path_factory, chunks):
    path = tmp_path_factory.mktemp("journal") / "journal.jsonl"
    for chunk in chunks:
        if isinstance(chunk, str):
            append_entry(path, {"entry": chunk})
        else:
            with path.open("ab") as file:
                file.write(chunk)
    append_entry(path, {"entry": "last"})
    entries = [row["entry"] for row in read_entries(path, dict) if "entry" in row]
    assert entries == [chunk for chunk in chunks if isinstance(chunk, str)] + ["last"]
