"""The terminal output for Snakemake's events and the steps' events."""

import json
import logging

import pytest

from parseproof.cli import terminal
from parseproof.cli.terminal import EVENT_FILE, STDERR_FILE, WorkflowMonitor
from parseproof.errors import format_errors
from parseproof.execution import events, progress
from parseproof.execution.spending import Billing, Budget, Charge, CostJournal


@pytest.fixture
def monitor(tmp_path):
    monitor = WorkflowMonitor(tmp_path, tmp_path, verbose=False)
    send_event(monitor, "workflow_started", dry_run=False)
    send_event(monitor, "run_info", stats={"infer_shard": 2, "total": 9})
    for index, model in enumerate("ab"):
        wildcards = {"model": model, "dataset": "x"}
        send_event(monitor, "job_info", jobid=index, rule_name="infer_shard", wildcards=wildcards, log=[f"{model}.log"])
    return monitor


def send_event(monitor, event, **fields):
    append_row(monitor.event_directory / EVENT_FILE, event=event, **fields)
    monitor.poll()


def append_row(path, **row):
    with path.open("a") as file:
        print(json.dumps(row), file=file)


def report_progress(monitor, model, finished_page_count, remaining_seconds):
    file = events.get_event_file(monitor.event_directory, f"{model}.log")
    append_row(file, stage="Reading", done=finished_page_count, total=1403, seconds=200, left=remaining_seconds)


def test_redirected_stderr_gets_progress_at_growing_intervals(monitor, monkeypatch, capsys):
    report_progress(monitor, "a", 120, 720)
    report_progress(monitor, "b", 1000, 30)
    start = terminal.time.monotonic()
    for second in range(0, 3600, 5):
        monkeypatch.setattr(terminal.time, "monotonic", lambda second=second: start + second)
        monitor.poll()
    lines = capsys.readouterr().err.splitlines()
    assert set(lines) == {"Reading (2 jobs): 1,120 of 2,806 pages, 12 min left"}
    assert len(lines) < 10
    for index in range(2):
        send_event(monitor, "job_finished", job_id=index)
    assert capsys.readouterr().err == "Reading (2 jobs): 2,806 pages in 3 min or less per job\n"


def test_terminal_status_has_one_line_per_job_and_is_cleared(monitor, capsys):
    monitor._screen.is_terminal = True
    report_progress(monitor, "a", 120, 45)
    monitor.close()
    status_text = "Reading (a on x): 120 of 1,403 pages, 45 s left\n0 of 9 steps done; now: infer shard\n"
    assert capsys.readouterr().err == f"{status_text}\r\x1b[2A\x1b[J"


def test_server_activity_is_shown_after_the_page_count(monitor, monkeypatch, capsys):
    monitor._screen.is_terminal = True
    report_progress(monitor, "a", 120, 45)
    monkeypatch.setattr(events, "_event_file", events.get_event_file(monitor.event_directory, "a.log"))
    for name, value in events.get_event_file_variables().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(events, "_event_file", None)  # as in the server's process
    events.attach_event_file()
    events.emit_event(activity="20 tokens generated")
    monitor.poll()
    assert "120 of 1,403 pages, 45 s left; 20 tokens generated\n" in capsys.readouterr().err


def test_step_progress_and_warnings_are_shown(monitor, monkeypatch, capsys):
    monkeypatch.setenv(events.EVENT_DIRECTORY_VARIABLE, str(monitor.event_directory))
    monkeypatch.setattr(events, "_event_file", None)
    events.start_event_log("a.log", logger := logging.Logger("a step"))
    assert list(progress.create_progress_bar("Scoring", range(3))) == [0, 1, 2]
    for index in range(50):
        logger.warning("Page %d\x1b[2J is odd", index)
    monitor.poll()
    assert monitor.jobs[0].stages["Scoring"][:2] == (3, 3)
    lines = capsys.readouterr().err.splitlines()
    assert (lines[0], len(lines)) == ("warning: Page 0\\x1b[2J is odd", 6)


def test_long_error_keeps_cause_and_fix(monitor):
    causes = format_errors({f"page {index}": "timed out" for index in range(80)})
    (monitor.event_directory / "a.log").write_text(
        f"2027-01-01 0:00 ERROR 80 pages have no reply:{causes}Run it again.\n"
    )
    for index in range(2):
        send_event(monitor, "job_error", jobid=index)
    long_error, fallback_error = (error.splitlines() for error in monitor.format_errors())
    assert (long_error[0], long_error[-1], len(long_error)) == ("a on x: 80 pages have no reply:", "Run it again.", 6)
    assert long_error[-2].endswith("a.log)")
    assert fallback_error[0].startswith("b on x: The step infer_shard ended without a message.")


def test_successful_retry_is_not_a_failure(monitor):
    send_event(monitor, "job_error", jobid=0)
    send_event(monitor, "job_finished", job_id=0)
    assert monitor.failed_jobs == []


def test_error_outside_a_job_is_reported(monitor):
    with (monitor.event_directory / STDERR_FILE).open("a") as file:
        print("unrelated output", "error: The disk is full.", sep="\n", file=file)
    monitor.poll()
    assert monitor.format_errors() == ["The disk is full."]


def test_status_shows_the_dollars_spent_by_all_jobs(monitor, tmp_path, capsys):
    monitor._screen.is_terminal = True
    monitor._budget, monitor._cost_journal = (
        Budget(max_dollars=20, billing={"a": Billing()}),
        CostJournal(tmp_path / "cost_journal"),
    )
    for model in "ab":
        CostJournal(tmp_path / "cost_journal").add(Charge(model, 0.75))
    report_progress(monitor, "a", 120, 45)
    monitor.poll()
    assert capsys.readouterr().err.startswith("$1.50 of $20.00 spent; Reading (a on x): 120 of 1,403 pages")
