import asyncio
import logging
import mmap
import os
import signal
import subprocess
import sys
import time
import venv
from pathlib import Path

import psutil
import pytest

from parseproof.errors import UserError
from parseproof.execution.workers import (
    Interpreter,
    ResourceLimits,
    TaskFailure,
    WorkerPool,
    map_with_limits,
    run_in_background,
)

LIMITS = ResourceLimits(timeout_seconds=120, memory_mb=4000)
TASKS_MODULE_SOURCE = """
import ctypes, os, re, subprocess, sys, time

def echo(value):
    print("from Python", end="")
    os.write(1, b"from C \\xff" * 20000)
    print("the last word", file=sys.stderr)
    return value, sys.stdin.read() if sys.stdin is sys.__stdin__ else ""

def fail():
    return {}["absent"]

def call_exit():
    sys.exit(3)

def exhaust_memory():
    return len(bytearray(8 << 30))

def spawn_child(pid_file, action, new_session=False):
    child = subprocess.Popen(["sleep", "600"], start_new_session=new_session)
    with open(pid_file + ".part", "w") as file:
        file.write(f"{os.getpid()} {child.pid}")
    os.rename(pid_file + ".part", pid_file)
    if action == "crash":
        ctypes.string_at(0)
    re.match("(a*)*b", "a" * 99)
"""


@pytest.fixture(scope="module")
def task_directory(tmp_path_factory):
    task_directory = tmp_path_factory.mktemp("tasks")
    (task_directory / "worker_tasks.py").write_text(TASKS_MODULE_SOURCE)
    venv.create(task_directory / "bare", symlinks=True)
    return task_directory


@pytest.fixture(params=["forked", "another interpreter"])
def pool(request, task_directory, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.syspath_prepend(task_directory)
    bare = Interpreter(task_directory / "bare/bin/python", [task_directory])
    with WorkerPool(1, LIMITS, None if request.param == "forked" else bare) as pool:
        yield pool


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def wait_for_exit(pid_file):
    def has_exited(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return wait_until(lambda: all(has_exited(int(pid)) for pid in pid_file.read_text().split()))


def test_output_goes_to_log_and_not_to_result(pool, caplog):
    value = {"bytes": bytes(range(256)) * 9000, "text": "é\n"}
    assert pool.submit("worker_tasks:echo", value).result() == (value, "")
    assert "from C \\xff" in caplog.text
    assert "the last word" in caplog.text


def test_exception_is_logged_and_worker_is_reused(pool, caplog):
    pid = pool.submit("os:getpid").result()
    assert pool.submit("worker_tasks:fail").result() == TaskFailure("KeyError: 'absent'")
    assert pool.submit("worker_tasks:call_exit").result() == TaskFailure("SystemExit: 3")
    assert 'return {}["absent"]' in caplog.text
    assert pool.submit("os:getpid").result() == pid


def test_memory_limit_fails_only_one_task(pool):
    assert pool.submit("worker_tasks:exhaust_memory").result() == TaskFailure("stopped at the memory limit of 4000 MB")
    assert pool.submit("math:sqrt", 4).result() == 2


def allocate_megabytes(count):
    return len(bytearray(count << 20)) >> 20


def test_memory_limit_of_forked_worker_excludes_inherited_memory():
    with mmap.mmap(-1, 500 << 20, mmap.MAP_PRIVATE), WorkerPool(1, ResourceLimits(60, memory_mb=200)) as pool:
        assert pool.submit(allocate_megabytes, 100).result() == 100
        assert pool.submit(allocate_megabytes, 300).result() == TaskFailure("stopped at the memory limit of 200 MB")


def test_crash_fails_only_one_task_and_kills_children(pool, tmp_path, caplog):
    crash = pool.submit("worker_tasks:spawn_child", str(tmp_path / "pids"), "crash")
    assert pool.submit("math:sqrt", 4).result() == 2
    assert crash.result() == TaskFailure("its worker crashed with status -11")
    assert "in spawn_child" in caplog.text
    assert wait_for_exit(tmp_path / "pids")


def test_timeout_fails_only_one_task(pool):
    assert pool.submit("time:sleep", 600, timeout_seconds=0.05).result() == TaskFailure(
        "stopped at the time limit of 0.05 s"
    )
    assert pool.submit("math:sqrt", 4).result() == 2


def test_close_kills_hung_task_and_children_and_logs_stack(pool, tmp_path, caplog):
    hung = pool.submit("worker_tasks:spawn_child", str(tmp_path / "pids"), "hang", True)
    pending = pool.submit("os:getpid")
    assert wait_until((tmp_path / "pids").exists)
    pool.close()
    assert (hung.result(), pending.cancelled()) == (TaskFailure("its pool was closed"), True)
    assert "in spawn_child" in caplog.text
    assert wait_for_exit(tmp_path / "pids")


def test_idle_worker_death_fails_no_task(pool):
    pid = pool.submit("os:getpid").result()
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert pool.submit("math:sqrt", 4).result() == 2


@pytest.mark.parametrize("interpreter", ["None", "Interpreter(sys.executable, ['.'])"])
def test_workers_and_children_exit_when_parent_is_killed(task_directory, tmp_path, interpreter):
    pid_files = [tmp_path / "one", tmp_path / "two"]
    script = f"""
import sys
from parseproof.execution.workers import *
pool = WorkerPool(2, ResourceLimits(600, 0), {interpreter})
[future.result() for future in [pool.submit("worker_tasks:spawn_child", path, "hang") for path in sys.argv[1:]]]
"""
    with subprocess.Popen([sys.executable, "-c", script, *pid_files], cwd=task_directory) as parent:
        started = wait_until(lambda: all(map(Path.exists, pid_files)))
        parent.kill()
    assert started
    assert all(map(wait_for_exit, pid_files))


def test_other_interpreter_imports_parseproof_but_not_its_dependencies(task_directory):
    async def submit_all(*calls):
        with WorkerPool(2, LIMITS, Interpreter(task_directory / "bare/bin/python", variables={"WORD": "set"})) as pool:
            return await asyncio.gather(*(asyncio.wrap_future(pool.submit(*call)) for call in calls))

    assert asyncio.run(
        submit_all(("parseproof.errors:format_errors", {"a": "b"}), ("msgspec:field",), ("os:getenv", "WORD"))
    ) == [
        "\n    a: b\n",
        TaskFailure("ModuleNotFoundError: No module named 'msgspec'"),
        "set",
    ]


def test_results_are_ordered_and_no_descriptor_leaks():
    before = psutil.Process().num_fds()
    assert list(map_with_limits(abs, range(-200, 0), 3, LIMITS, backlog=8)) == [(n, -n) for n in range(-200, 0)]
    assert psutil.Process().num_fds() <= before


def test_run_in_background_returns_result_or_raises():
    with run_in_background(os.getpid) as worker:
        assert worker() != os.getpid()
    with (
        pytest.raises(UserError, match="listdir failed: FileNotFoundError"),
        run_in_background(os.listdir, "/no/such/directory"),
    ):
        pass
