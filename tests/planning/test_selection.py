"""The selection of models and benchmarks in the config, and the scores that targets request."""

import pytest

from parseproof.cli.config_options import load_user_config
from parseproof.errors import UserError
from parseproof.planning.config import load_config
from parseproof.planning.plan import Plan
from parseproof.planning.targets import Targets


def list_scores(config, *targets, is_imported=False):
    return [
        str(score) for score in Targets(Plan(load_config(config)), lambda: targets, is_imported).list_requested_scores()
    ]


def test_all_target_requests_every_run_and_mode_target_only_the_first():
    config = {"model": ["local", "pymupdf4llm"], "benchmark": "sample,olmocr", "modes": "default"}
    mode = Plan(load_config()).get_default_mode("local")
    assert list_scores(config, "all") == [
        f"results/{benchmark}/{run}/score"
        for benchmark in ("sample", "olmocr")
        for run in (f"local/{mode}", "pymupdf4llm/single")
    ]
    assert list_scores(config, "./results/single/score/") == ["results/sample/local/single/score"]


@pytest.mark.parametrize(
    "config", [{"model": ["local", "locl"]}, {"benchmark": ["sample", "corrected"]}, {"model": []}]
)
def test_unknown_or_missing_name_is_rejected(config):
    with pytest.raises(UserError):
        load_config(config)


def test_directory_becomes_truth_benchmark_with_unique_name():
    directories = ["./my scans", "other/my scans/", "./olmocr", "./journal", "./my scans"]
    config = load_config({"benchmark": directories})
    names = config["selected"]["benchmarks"]
    assert (names[0], len(set(names)), config["benchmarks"]["olmocr"]["suite"]) == ("my_scans", 4, "olmocr")
    entries = [config["benchmarks"][name] for name in names]
    assert [entry["path"] for entry in entries] == ["my scans", "other/my scans", "olmocr", "journal"]
    assert {entry["suite"] for entry in entries} == {"truth"}


def test_dotted_key_supports_entry_names_with_dots():
    assignments = ["models.local.seed=5", "models.gpt-4.1.predictions=saved", "benchmarks.olmocr.path=copy"]
    config = load_user_config(["--config", *assignments])
    assert (config["models"]["local"]["seed"], config["models"]["gpt-4.1"]["predictions"]) == (5, "saved")
    assert config["benchmarks"]["olmocr"]["path"] == "copy"
    with pytest.raises(UserError, match="Did you mean `seed`"):
        load_user_config(["--config", "models.local.sed=5"])


def test_importing_workflow_targets_are_ignored():
    assert list_scores({}, "results/other/workflow/target/score", is_imported=True) == []
