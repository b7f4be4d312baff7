import json

import pytest
from msgspec.structs import replace

from parseproof.analysis.cost import compute_cost_summary
from parseproof.analysis.formatting import format_measurement
from parseproof.formats.price import Price
from parseproof.formats.replies import Cost, Usage
from parseproof.storage import read_json
from tests.inference.run import InferenceRun
from tests.support.server import ScriptedServer
from tests.support.workflow import build_endpoint_config, parseproof

USAGE = Usage(requests=10, prompt_tokens=20_000, completion_tokens=5_000, dollars=0.07)
TIMED_COST, UNREPORTED_COST = Cost(passes={"page": USAGE}, seconds=36), Cost(passes={"page": Usage(requests=10)})
CACHED_COST = Cost(passes={"page": replace(USAGE, cached_tokens=10_000, cache_write_tokens=4_000)})


@pytest.mark.parametrize(
    ("cost", "price", "dollars"),
    [
        (TIMED_COST, Price(input=1, output=4), 4),
        (CACHED_COST, Price(input=1, output=4), 4),
        (CACHED_COST, Price(input=1, output=4, cached_input=0), 3),
        (CACHED_COST, Price(input=1, output=4, cached_input=0.1, cache_write=1.25), 3.2),
        (TIMED_COST, Price(gpu_hour=3), 6),
        (TIMED_COST, Price(gpu_hour=3, page=0.001), 7),
        (TIMED_COST, Price(page=0), 0),
        (TIMED_COST, None, 7),
        (None, Price(page=0.004), 4),
        (None, None, None),
        (UNREPORTED_COST, Price(input=1, output=4), None),
        (UNREPORTED_COST, Price(gpu_hour=3, page=0.001), None),
        (Cost(passes={"page": USAGE, "crops": Usage(requests=1)}), None, None),
    ],
)
def test_cost_per_thousand_pages_is_computed_or_none(cost, price, dollars):
    assert compute_cost_summary(cost, price, page_count=10, gpu_count=2).dollars_per_1000_pages == pytest.approx(
        dollars
    )


def test_usage_total_is_unknown_if_one_request_has_no_cost():
    total = Usage()
    for usage, dollars in ((USAGE, 0.07), (Usage(), 0.07), (USAGE, 0.14), (Usage(requests=1), None), (USAGE, None)):
        total.add(usage)
        assert total.dollars == dollars


def test_small_cost_is_not_formatted_as_zero():
    assert [format_measurement(amount) for amount in (None, 0, 0.00042, 1234.5)] == [
        "unknown",
        "0.00",
        "0.00042",
        "1,234.50",
    ]


def test_duration_is_unknown_for_shared_or_cached_responses(tmp_path):
    def measure_seconds(run, *modes):
        run.run_inference(*modes)
        run.export_responses(modes[0])
        return read_json(run.directory / "cost.json", Cost).seconds

    with ScriptedServer() as server:
        for name in "abc":
            (tmp_path / name).mkdir()
        alone, shared, both = (InferenceRun(tmp_path / name, server.url) for name in "abc")
        assert measure_seconds(alone, "single") > 0
        assert measure_seconds(alone, "double") is None
        assert measure_seconds(shared, "single", "double") is None
        shared.export_responses("double")  # this mode uses every request of the job
        assert read_json(shared.directory / "cost.json", Cost).seconds > 0
        assert measure_seconds(both, "triple", "double") is None


@pytest.mark.long
def test_price_change_sends_no_request(tmp_path):
    cost_summaries, request_counts = [], []
    with ScriptedServer() as server:
        for price in (0.002, 0.005):
            config = build_endpoint_config(server, price={"page": price}) | {"limit": 1}
            result = parseproof("run", "results/single/score", cwd=tmp_path, config=config)
            cost_summaries.append(json.loads((tmp_path / "results/single/score/bill.json").read_text()))
            request_counts.append(server.request_count)
    assert request_counts[0] == request_counts[1]
    assert [cost_summary["dollars_per_1000_pages"] for cost_summary in cost_summaries] == pytest.approx([2, 5])
    assert cost_summaries[0]["pages_per_second"] == cost_summaries[1]["pages_per_second"] > 0
    assert "dollars per 1,000 pages 5.00" in " ".join(result.output.split())
