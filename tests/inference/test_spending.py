"""What a command's jobs record as spent, and how `--max-cost` stops them."""

import asyncio
import json
import os
import subprocess
import time
from itertools import count

import msgspec
import pytest
from aiohttp import web

from parseproof.errors import UserError
from parseproof.execution.spending import BUDGET_VARIABLE, Billing, Budget, CostJournal, CostMeter
from parseproof.formats.price import Price
from parseproof.formats.replies import Usage
from parseproof.inference.check_page import CHECK_PAGE_LINES
from tests.inference.run import STEP_ENVIRONMENT, InferenceRun, generate_page_image
from tests.parsers.test_programs import build_program_run, write_custom_parser
from tests.support.server import CHECK_PAGE, ScriptedServer, build_default_response, format_block

PAGE_PRICE = Price(page=0.1)


@pytest.fixture
def start_command(tmp_path, monkeypatch):
    """A function that sets a new budget for the model `scripted`, and returns a function that reads its spending."""
    command_numbers = count()

    def set_budget(max_dollars=None, price=None):
        directory = tmp_path / f"cost_journal-{next(command_numbers)}"
        budget = Budget(str(directory), max_dollars, {"scripted": Billing(price)})
        monkeypatch.setenv(BUDGET_VARIABLE, msgspec.json.encode(budget).decode())

        def read_spending():
            (cost_journal := CostJournal(directory)).refresh()
            return cost_journal.spending_by_model["scripted"]

        return read_spending

    return set_budget


def build_response(request, usage, finish_reason="stop", **message):
    is_check_page = request.image == CHECK_PAGE
    content = format_block(
        "Text", (0.1, 0.1, 0.9, 0.4), " ".join(CHECK_PAGE_LINES) if is_check_page else request.digest
    )
    choice = {"message": {"content": content} | message, "finish_reason": finish_reason}
    return web.json_response({"choices": [choice], "usage": usage})


def test_max_cost_stops_job_and_next_command_resumes(tmp_path, start_command):
    with ScriptedServer() as server:
        run = InferenceRun(tmp_path, server.url, images=12)
        for expected_count in (4, 8):  # each command also pays for the check page
            read_spending = start_command(0.5, PAGE_PRICE)
            with pytest.raises(UserError, match=r"--max-cost 0\.5 was reached"):
                run.run_inference("single", allow_partial=True)
            assert (server.request_count, len(run.read_journal_lines())) == (expected_count, expected_count)
            assert read_spending().dollars == pytest.approx(0.5)
        start_command(0.5, PAGE_PRICE)
        run.run_inference("single")
        read_spending = start_command(0, PAGE_PRICE)
        run.run_inference("single")
    assert sorted(request.digest for request in server.requests) == sorted(run.digests)
    assert read_spending().dollars == 0


def test_responses_in_flight_at_the_limit_are_cached(tmp_path, start_command):
    async def script(request):
        if request.image == CHECK_PAGE:
            return build_response(request, {"cost": 0.001})
        is_first = server.request_count == 2
        await (all_arrived.wait() if server.request_count <= 5 else asyncio.sleep(0))
        await asyncio.sleep(0 if is_first else 0.5)
        return build_response(request, {"cost": 1})

    all_arrived, read_spending = asyncio.Barrier(4), start_command(1)
    with ScriptedServer(script, reads_check_page=False) as server:
        run = InferenceRun(tmp_path, server.url, images=12)
        with pytest.raises(UserError, match="was reached"):
            run.run_inference("single", concurrency=4)
    assert (server.request_count, len(run.read_journal_lines())) == (5, 4)
    assert read_spending().dollars == pytest.approx(4.001)


def test_processes_share_one_budget(tmp_path, start_command):
    async def script(request):
        await asyncio.sleep(0.05)
        return build_default_response(request)

    read_spending, job_count, concurrency = start_command(2, PAGE_PRICE), 3, 2
    with ScriptedServer(script) as server:
        images = [generate_page_image(number) for number in range(25)]
        runs = [InferenceRun(tmp_path / str(index), server.url, images=images) for index in range(job_count)]
        commands = [run.build_command("single", concurrency=concurrency) for run in runs]
        environment = os.environ | STEP_ENVIRONMENT
        jobs = [subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) for command in commands]
        errors = [job.communicate()[1] for job in jobs]
    assert all(job.returncode == 1 for job in jobs)
    assert all(error.startswith("--max-cost 2 was reached") for error in errors), errors
    request_count = server.request_count + server.check_page_count
    assert 20 <= request_count < 20 + job_count * concurrency
    assert read_spending().dollars == pytest.approx(0.1 * request_count)
    assert sum(len(run.read_journal_lines()) for run in runs) == server.request_count


@pytest.mark.parametrize(
    "fields", [{"refusal": "No."}, {"finish_reason": "content_filter"}, {"content": "", "reasoning": "Hmm."}]
)
def test_billed_response_that_yields_no_page_is_counted(tmp_path, start_command, fields):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1500, "cost": 9}
    read_spending = start_command(price=Price(input=1, output=4))
    with ScriptedServer(lambda request: build_response(request, usage, **fields)) as server:
        run = InferenceRun(tmp_path, server.url, images=2)
        assert run.run_inference("single", allow_partial=True, check_page=False)["failed"] == 2
    assert read_spending().dollars == pytest.approx(2 * (1000 * 1 + 500 * 4) / 1e6)


def test_billed_attempts_are_charged_and_http_errors_are_not(tmp_path, start_command):
    responses = [
        lambda _: web.Response(status=429, headers={"retry-after-ms": "1"}),
        lambda _: web.json_response({"error": {"code": 502}, "usage": {"cost": 0.25}}),
        lambda request: build_response(request, {"cost": 1}),
    ]
    read_spending = start_command(10)
    with ScriptedServer(lambda request: responses.pop(0)(request)) as server:
        InferenceRun(tmp_path, server.url, images=1).run_inference("single", check_page=False)
    assert (read_spending().dollars, read_spending().priced_count) == (1.25, 2)


@pytest.mark.parametrize("check_page", [True, False])
@pytest.mark.parametrize(("price", "expected"), [(None, "has no price"), (Price(input=1, output=1), "no token counts")])
def test_unknown_cost_stops_the_job_after_one_request(tmp_path, start_command, check_page, price, expected):
    start_command(10, price)
    with ScriptedServer(lambda request: build_response(request, None), reads_check_page=False) as server:
        run = InferenceRun(tmp_path, server.url)
        with pytest.raises(UserError, match=expected):
            run.run_inference("single", check_page=check_page)
    assert (server.request_count, len(run.read_journal_lines())) == (1, 0 if check_page else 1)


def test_response_without_a_cost_counts_as_the_mean(tmp_path, start_command):
    def script(request):
        return build_response(request, {"cost": 1} if request.image == CHECK_PAGE else None)

    read_spending = start_command(3)
    with ScriptedServer(script, reads_check_page=False) as server, pytest.raises(UserError, match="was reached"):
        InferenceRun(tmp_path, server.url).run_inference("single")
    assert (server.request_count, read_spending().unpriced_count, read_spending().dollars) == (3, 2, 3)


@pytest.mark.parametrize("result", [{"reply": "text"}, {"fault": "unreadable"}])
def test_program_cost_is_counted_and_limited(tmp_path, start_command, result):
    entry = write_custom_parser(tmp_path / "mine", "")
    library = f"fetch = lambda path: {json.dumps(result | {'dollars': 0.5})}\ntidy = lambda path, raw: raw"
    (tmp_path / "mine/library.py").write_text(library)
    read_spending = start_command(1)
    with pytest.raises(UserError, match="was reached"):
        build_program_run(tmp_path, entry, [b"a", b"b", b"c"]).run_inference("single")
    assert (read_spending().dollars, read_spending().priced_count) == (1, 2)


def test_gpu_time_and_other_models_use_the_budget(tmp_path, monkeypatch):
    budget = Budget(str(tmp_path), 3, {"gpu": Billing(Price(gpu_hour=3), gpu_count=2), "hosted": Billing(PAGE_PRICE)})
    gpu_meter, hosted_meter, free_meter = (CostMeter(name, budget) for name in ("gpu", "hosted", "free"))
    monkeypatch.setattr(time, "monotonic", lambda: 100)
    gpu_meter.require_budget()
    hosted_meter.require_budget()
    monkeypatch.setattr(time, "monotonic", lambda: 1900)
    gpu_meter.record_usage(Usage())
    free_meter.require_budget()
    with pytest.raises(UserError, match="was reached"):
        hosted_meter.require_budget()
