"""`--max-cost` and the spending reports, through the command line."""

import re

import pytest

from parseproof.cli import main
from parseproof.cli.spending import format_spending_summary
from parseproof.execution.spending import Charge, CostJournal
from tests.inference.run import generate_page_image
from tests.support.server import ScriptedServer
from tests.support.workflow import build_endpoint_config, parseproof


@pytest.mark.parametrize(
    ("options", "model"),
    [
        (["run", "--model", "local"], "local"),
        (["convert", ".", "--output", "out", "--model", "nemotron"], "nemotron"),
        (["run", "--model", "mine", "--config", "models.mine={command: [cat, '{file}'], revision: 1}"], "mine"),
    ],
)
def test_max_cost_is_rejected_without_a_price(options, model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main([*options, "--max-cost", "5"]) == 1
    assert f"`{model}` has no price" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("amount", ["nan", "inf", "-1", "$5"])
def test_invalid_amount_is_rejected(amount, capsys):
    with pytest.raises(SystemExit):
        main(["run", f"--max-cost={amount}"])
    assert "is not an amount of dollars" in capsys.readouterr().err


def test_summary_does_not_show_an_unknown_cost_as_zero(tmp_path):
    (cost_journal := CostJournal(tmp_path)).add(Charge("self-hosted", None))
    cost_journal.refresh()
    assert format_spending_summary(cost_journal) == []
    for dollars in (1.0, 2.0, None):
        cost_journal.add(Charge("hosted", dollars))
    cost_journal.refresh()
    assert format_spending_summary(cost_journal) == [
        "This command spent $4.50:",
        "  hosted: $4.50 on 3 requests, of which 1 reported no cost and count as the mean of the others",
        "  self-hosted: an unknown amount on 1 request",
    ]


@pytest.mark.workflow
def test_run_stops_at_the_limit_then_resumes_and_projects_the_full_cost(tmp_path):
    with ScriptedServer() as server:
        config = build_endpoint_config(server, price={"page": 0.25}) | {"benchmark": "sample-pulsebench", "limit": 2}

        def run_command(*options):
            return parseproof("run", "results/single/score", *options, cwd=tmp_path, config=config, check=False)

        stopped_result = run_command("--max-cost", "0.5")
        assert (stopped_result.returncode, server.check_page_count, server.request_count) == (1, 1, 1)
        assert "error: --max-cost 0.5 was reached" in stopped_result.output
        assert "This command spent $0.50" in stopped_result.output
        resumed_result = run_command("--max-cost", "100")
        assert resumed_result.returncode == 0, resumed_result.output
        unchanged_result = run_command("--max-cost", "0")
    assert len({request.digest for request in server.requests}) == server.request_count
    assert (
        f"This command spent ${0.25 * server.request_count:.2f}" in resumed_result.output
    )  # a second check page, one cached page
    page_count, dollars = re.search(
        r"on all (\d+) pages of sample-pulsebench: \$([\d.]+),", resumed_result.output
    ).groups()
    assert int(page_count) > server.request_count
    assert float(dollars) == 0.25 * int(page_count)
    assert (unchanged_result.returncode, "Nothing to be done" in unchanged_result.output) == (0, True)


@pytest.mark.workflow
def test_convert_shards_share_the_limit_and_resume(tmp_path):
    (tmp_path / "in").mkdir()
    for index in range(6):
        (tmp_path / f"in/{index}.jpg").write_bytes(generate_page_image(index))
    with ScriptedServer() as server:
        entry = {"price": {"page": 1}, "check_page": False, "repairs": {"blank": False, "rotation": False}}
        config = build_endpoint_config(server, **entry) | {"shards": 2}
        command = ["convert", "in", "--output", "out", "--mode", "single"]
        stopped_result = parseproof(*command, "--max-cost", "4", cwd=tmp_path, config=config, check=False)
        assert (stopped_result.returncode, server.request_count) == (1, 4), stopped_result.output
        assert "This command spent $2.00" in parseproof(*command, cwd=tmp_path, config=config).output
    assert server.request_count == 6
    assert sorted(path.name for path in tmp_path.glob("out/*.md")) == [f"{index}.jpg.md" for index in range(6)]
