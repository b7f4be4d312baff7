"""How a command ends when it is mistyped, interrupted or killed."""

import asyncio
import os
import signal
import subprocess
import threading

import psutil
import pytest

from tests.pages.files import PROSE, write_pdf
from tests.support.server import ScriptedServer, build_default_response
from tests.support.workflow import ENVIRONMENT, build_command_line, build_endpoint_config, parseproof

pytestmark = pytest.mark.workflow

TARGET = "results/single/score"
STOP_SIGNALS = [
    (os.killpg, signal.SIGINT),
    (os.kill, signal.SIGTERM),
    (os.killpg, signal.SIGHUP),
    (os.kill, signal.SIGKILL),
]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["results/tripple/score"], "Did you mean `triple`?"),
        (["al"], "`al` is not a target. `run` accepts all,"),
        (["--engine", "fast"], "To set a config key, use `--config limit=2`."),
        (["--config", "mine.yaml"], "or use --configfile for a file."),
    ],
)
def test_invalid_arguments_error_names_the_fix(tmp_path, arguments, advice):
    result = parseproof("run", "-n", *arguments, cwd=tmp_path, check=False)
    assert result.returncode
    assert advice in result.output.splitlines()[-1]
    assert "usage:" not in result.output


@pytest.mark.parametrize("stop_signals", [STOP_SIGNALS[::3], pytest.param(STOP_SIGNALS[1:3], marks=pytest.mark.long)])
def test_jobs_exit_when_the_command_is_signalled(tmp_path, stop_signals):
    """Each iteration also checks that the previous, signalled command left no lock."""
    request_received, is_responding = threading.Event(), threading.Event()

    async def respond(request):
        request_received.set()
        await asyncio.sleep(0 if is_responding.is_set() else 600)
        return build_default_response(request)

    write_pdf(tmp_path / "note.pdf", PROSE)
    arguments = ["convert", "note.pdf", "--output", "out", "--mode", "single"]
    with ScriptedServer(respond) as server:
        config = build_endpoint_config(server, repairs={"blank": False, "rotation": False})
        for send_signal, signal_number in stop_signals:
            request_received.clear()
            with subprocess.Popen(
                build_command_line(*arguments, cwd=tmp_path, config=config),
                cwd=tmp_path,
                env=os.environ | ENVIRONMENT,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
                preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGHUP)],
            ) as command:
                assert request_received.wait(120)
                children = psutil.Process(command.pid).children(recursive=True)
                send_signal(command.pid, signal_number)
                stderr = command.communicate(timeout=60)[1]
            assert all(process.status() == psutil.STATUS_ZOMBIE for process in psutil.wait_procs(children, 10)[1])
            assert len(children) >= 2
            assert "Traceback" not in stderr
            assert command.returncode == -signal_number or stderr.endswith("To resume, run the same command again.\n")
        is_responding.set()
        parseproof(*arguments, cwd=tmp_path, config=config)
    assert "Apples" in (tmp_path / "out/note.pdf.md").read_text()
