import re

import pytest

from tests.support.workflow import parseproof

pytestmark = pytest.mark.workflow


def get_planned_jobs(tmp_path, *arguments, config=None):
    """Return the resources of each rule in a dry run with the Slurm profile."""
    output = parseproof("run", "-n", "--profile", "profiles/slurm", *arguments, cwd=tmp_path, config=config).output
    matches = re.findall(r"^rule (\w+):\n(?:    .*\n)*?    resources: (.*)", output, re.MULTILINE)
    return {rule: dict(re.findall(r"(\w+)=([^,]*)", resources)) for rule, resources in matches}


def test_reference_dry_run_downloads_nothing(tmp_path):
    jobs = get_planned_jobs(tmp_path, "results/triple/score", "--configfile", "config/reference.yaml")
    assert {"prepare_pages", "infer_shard", "score_pages", "write_score"} <= jobs.keys()
    assert {"fetch_dataset", "fetch_checkout", "fetch_weights", "prepare_vllm"} <= jobs.keys()
    gpu_rules = {
        rule: (resources.get("slurm_partition"), resources.get("gpu"))
        for rule, resources in jobs.items()
        if {"slurm_partition", "gpu"} & resources.keys()
    }
    assert gpu_rules == {"infer_shard": ("h100", "1")}
    assert not (tmp_path / "resources").exists()


def test_gpu_model_uses_one_job_for_all_benchmarks(tmp_path):
    jobs = get_planned_jobs(tmp_path, "--model", "nemotron", "--benchmark", "olmocr,parsebench")
    assert "infer_shard" not in jobs
    assert [jobs["infer_together"][name] for name in ("slurm_partition", "gpu")] == ["h100", "1"]


def test_cpu_model_requests_no_gpu_partition(tmp_path):
    resources = get_planned_jobs(tmp_path, "results/triple/score")["infer_shard"]
    assert (resources["gpu"], resources.get("slurm_partition")) == ("0", None)
