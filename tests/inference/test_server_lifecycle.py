"""Starting and stopping a launched server, and protecting its API key."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from aiohttp import web

from parseproof.errors import UserError
from tests.inference.run import InferenceRun
from tests.support.server import ScriptedServer, format_block
from tests.support.workflow import SERVER_COMMAND

API_KEY = "sk-not-a-real-key-123"


def build_launch(directory, *arguments):
    """Return the launch settings of a server whose child ignores SIGTERM. Both process ids go to the file `pids`."""
    script = f"(trap '' TERM; exec sleep 600) & echo $! $$ > '{directory}/pids'; exec \"$@\""
    record = ["--record", f"{directory}/record"]
    return {"command": ["bash", "-c", script, "-", *SERVER_COMMAND, "--port", "{port}", *record, *arguments]}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def have_all_exited(directory):
    def has_exited(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(has_exited(int(pid)) for pid in (directory / "pids").read_text().split())


def test_server_starts_at_first_cache_miss_and_exits_with_job(tmp_path):
    run = InferenceRun(tmp_path, launch=build_launch(tmp_path))
    run.run_inference("single", "triple")
    wait_until(lambda: have_all_exited(tmp_path))
    run.run_inference("triple")
    assert [json.loads(line)[0] for line in (tmp_path / "record").read_text().splitlines()].count("start") == 1


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_server_and_children_exit_when_job_is_signaled(tmp_path, signal_number):
    run = InferenceRun(tmp_path, launch=build_launch(tmp_path, "--delay", "600"))
    job = subprocess.Popen(
        run.build_command("single"),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until((tmp_path / "record").exists)
    job.send_signal(signal_number)
    assert b"Traceback" not in job.communicate()[1]
    assert job.returncode
    wait_until(lambda: have_all_exited(tmp_path))


def test_server_crash_is_reported(tmp_path):
    run = InferenceRun(tmp_path, launch=build_launch(tmp_path, "--delay", "0.2"), images=30)
    job = subprocess.Popen(run.build_command("single", concurrency=2), stderr=subprocess.PIPE, text=True)
    wait_until(run.read_journal_lines)
    os.kill(int((tmp_path / "pids").read_text().split()[1]), signal.SIGKILL)
    assert "The model server exited with status -9" in job.communicate()[1]
    wait_until(lambda: have_all_exited(tmp_path))
    cached_count = len(run.read_journal_lines())
    run.configure_model(launch=build_launch(tmp_path))
    assert run.run_inference("single")["requests_sent"] == 30 - cached_count


def test_early_server_exit_shows_log_tail(tmp_path):
    launch = {"command": [sys.executable, "-c", "print('loading'); exit('CUDA out of memory')"]}
    with pytest.raises(UserError, match=r"(?s)exited with status 1.*CUDA out of memory"):
        InferenceRun(tmp_path, launch=launch).run_inference("single", startup_seconds=3600)


def test_failed_check_page_prevents_page_requests(tmp_path):
    with ScriptedServer(lambda _: format_block("Text", (0, 0, 1, 1), "the the the"), reads_check_page=False) as server:
        run = InferenceRun(tmp_path, server.url)
        with pytest.raises(UserError, match="check page does not contain its text"):
            run.run_inference("single")
    assert server.request_count == 1
    assert run.read_journal_lines() == []


def test_only_configured_api_key_is_sent_and_proxy_is_bypassed(tmp_path, monkeypatch):
    with ScriptedServer() as server, ScriptedServer() as proxy:
        monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("MY_KEY", API_KEY)
        InferenceRun(tmp_path / "without", server.url, images=1).run_inference("single")
        InferenceRun(tmp_path / "with", server.url, images=1).run_inference("single", api_key_env="MY_KEY")
    assert [request.headers["Authorization"] for request in server.requests] == ["Bearer none", f"Bearer {API_KEY}"]
    assert proxy.request_count == 0


@pytest.mark.parametrize("status", [400, 401, 500])
def test_api_key_echoed_by_server_is_redacted(tmp_path, status):
    with ScriptedServer(lambda request: web.Response(status=status, text=request.headers["Authorization"])) as server:
        command = InferenceRun(tmp_path, server.url, images=1).build_command("single", api_key_env="MY_KEY", attempts=1)
        job = subprocess.run(command, env=os.environ | {"MY_KEY": API_KEY}, capture_output=True, text=True)
    assert "Bearer <key>" in job.stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and API_KEY.encode() in path.read_bytes()]
