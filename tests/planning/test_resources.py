from types import SimpleNamespace

import pytest

from parseproof.planning.config import load_config
from parseproof.planning.plan import Plan
from parseproof.planning.resources import LocalResources


def test_entries_of_one_served_model_share_an_exclusive_resource(monkeypatch):
    monkeypatch.setenv("PARSEPROOF_CORES", "")
    models = {
        "mine": {"endpoint": "http://127.0.0.1:1/v1", "revision": 1},
        "priced": {"extends": "mine", "price": {"page": 1}},
        "other": {"extends": "mine", "served_name": "other"},
    }
    workflow = SimpleNamespace(
        register_resource=lambda *_: None,
        resource_settings=SimpleNamespace(cores=1),
        is_main_process=True,
        non_local_exec_or_dryrun=False,
    )
    resources = LocalResources(Plan(load_config({"models": models})), workflow).get_inference_resources()
    used_resources = {
        model: [name for name in resources if resources[name](SimpleNamespace(model=model))] for model in models
    }
    assert used_resources["mine"] == used_resources["priced"] != used_resources["other"]


@pytest.mark.parametrize(
    ("model", "is_cluster", "threads", "report_slots", "report_threads"),
    [("local", False, 8, 1, 0), ("remote", False, 0, 0, 0), ("remote", True, 8, 0, 8)],
)
def test_report_overlaps_any_job_except_a_local_cpu_parser(
    monkeypatch, model, is_cluster, threads, report_slots, report_threads
):
    monkeypatch.setenv("PARSEPROOF_CORES", "")  # so that monkeypatch restores it after LocalResources sets it
    limits, job = {}, SimpleNamespace(model=model)
    workflow = SimpleNamespace(
        is_main_process=True,
        non_local_exec_or_dryrun=is_cluster,
        resource_settings=SimpleNamespace(cores=8),
        register_resource=limits.__setitem__,
    )
    remote = {"endpoint": "http://127.0.0.1:1/v1", "revision": "1"}
    local_resources = LocalResources(Plan(load_config({"models": {"remote": remote}})), workflow)
    assert (local_resources.get_inference_threads(8)(job), local_resources.get_report_threads(8)(job)) == (
        threads,
        report_threads,
    )
    assert (local_resources.get_inference_resources()["report_slots"](job), limits["report_slots"]) == (
        report_slots,
        1,
    )
