"""The Slurm profile on a real Slurm. The GPUs are not real, and the model is the scripted server."""

import json
import os
import shlex
import subprocess
import sys
from collections import Counter

import pytest

from tests.pages.files import PROSE, write_pdf
from tests.slurm.cluster import wait_until
from tests.support.saved import write_tables_dataset
from tests.support.workflow import ENVIRONMENT, SERVER_COMMAND, build_command_line, parseproof
from tests.vllm.fakes import H100, build_gpu_probe, write_files

pytestmark = [pytest.mark.slurm, pytest.mark.timeout(1800)]

TARGET = "results/triple/score"
RESULT_FILES = [
    "direct.jsonl.gz",
    "triple/predictions.jsonl.gz",
    "triple/score/pages.jsonl",
    "triple/score/summary.json",
]


def write_config(directory, shard_count, delay_seconds):
    """Return a config whose `nemotron` has a scripted server, which records responses in one file per job."""
    (directory / "records").mkdir(parents=True)
    (directory / "delay").write_text(str(delay_seconds))  # in the entry, it would change the cache keys
    server = f'exec {shlex.join(SERVER_COMMAND)} --delay $(cat delay) --record "records/${{SLURM_JOB_ID:-local}}" "$@"'
    entry = {
        "concurrency": 1,
        "weights": {"path": str(write_files(directory / "model", {"model.safetensors": b"none"})), "sha256": None},
        "server": {
            "command": ["sh", "-c", server, "sh"],
            "python": sys.executable,
            "gpus": 2,
            "plugin": None,
            "versions": None,
            "gpu_probe": build_gpu_probe(H100, "1" + H100[1:]),
        },
    }
    return {"model": "nemotron", "shards": shard_count, "models": {"nemotron": entry}}


def count_responses(directory, job="*"):
    lines = [line for record in directory.glob(f"records/{job}") for line in record.read_text().splitlines()]
    return Counter(line for line in lines if json.loads(line)[0] != "start")


def test_cancelled_and_preempted_shards_match_local_run(cluster, tmp_path):
    # The local run also builds the environments, which the cluster has no network to fetch.
    local, remote = tmp_path / "local", tmp_path / "remote"
    parseproof("run", TARGET, cwd=local, config=write_config(local, shard_count=1, delay_seconds=0), conda=True)

    config = write_config(remote, shard_count=2, delay_seconds=1)
    command = build_command_line("run", TARGET, "--profile", "profiles/slurm", cwd=remote, config=config, conda=True)
    cluster_command = [*cluster.nsenter_command, "env", f"--chdir={remote}", *command]
    with subprocess.Popen(cluster_command, env=os.environ | ENVIRONMENT) as workflow:

        def find_active_job():
            assert workflow.poll() is None
            running_job_ids = [job["JobID"] for job in cluster.list_jobs() if job["State"] == "RUNNING"]
            return next((job for job in running_job_ids if count_responses(remote, job).total() > 3), None)

        try:
            cancelled_job_id = wait_until(find_active_job, 900)
            cluster.run("scancel", cancelled_job_id)
            wait_until(lambda: find_active_job() not in (None, cancelled_job_id), 900)
            cluster.run("sbatch", "--partition=urgent", "--gpus=2", "--mem=100", "--output=/dev/null", "--wrap=true")
            assert workflow.wait(900) == 0
        finally:
            workflow.kill()

    jobs = [job for job in cluster.list_jobs() if job["Partition"] != "urgent"]
    print(*jobs, sep="\n")
    inference_jobs = [job for job in jobs if job["Comment"].startswith("rule_infer_shard")]
    other_jobs = [job for job in jobs if job not in inference_jobs]
    assert sorted(job["State"] for job in inference_jobs) == ["CANCELLED", "COMPLETED", "COMPLETED", "PREEMPTED"]
    assert {(job["Partition"], job["tres-per-job"], job["MaxNodes"]) for job in inference_jobs} == {
        ("h100", "gres:gpu:2", "1")
    }
    assert {(job["Partition"], job["tres-per-job"], job["State"]) for job in other_jobs} == {
        ("cpu", "N/A", "COMPLETED")
    }
    assert not any("fetch_" in job["Comment"] or "prepare_vllm" in job["Comment"] for job in jobs)

    for name in RESULT_FILES:
        assert (remote / "results" / name).read_bytes() == (local / "results" / name).read_bytes(), name
    # Only the requests that were in flight are repeated.
    assert count_responses(remote).keys() == count_responses(local).keys()
    assert count_responses(remote).total() - count_responses(local).total() <= 2
    assert "tests.support.server" not in cluster.run("sh", "-c", "cat /proc/[0-9]*/cmdline")


def test_convert_matches_local_run(cluster, tmp_path):
    with write_pdf(tmp_path / "my documents/report.pdf", PROSE, f"{PROSE} And more.").open("ab") as file:
        file.write(b"%" * 200_000 + b"\n%%EOF")  # large enough for two jobs to share
    config = write_config(tmp_path, shard_count=2, delay_seconds=0)
    config["models"]["nemotron"]["server"]["command"] = SERVER_COMMAND
    parseproof("convert", "my documents", "--output", "local", cwd=tmp_path, config=config, conda=True)

    arguments = ["convert", "my documents", "--output", "remote", "--profile", "profiles/slurm"]
    command = build_command_line(*arguments, cwd=tmp_path, config=config, conda=True)
    subprocess.run(
        [*cluster.nsenter_command, "env", f"--chdir={tmp_path}", *command], env=os.environ | ENVIRONMENT, check=True
    )

    assert Counter(job["Partition"] for job in cluster.list_jobs() if job["State"] == "COMPLETED") == {"h100": 2}
    for name in ("report.pdf.md", "report.pdf.json"):
        assert (tmp_path / "remote" / name).read_bytes() == (tmp_path / "local" / name).read_bytes()


def test_one_gpu_job_covers_two_benchmarks_and_receipts_are_valid_locally(cluster, tmp_path):
    for name in "xy":
        write_tables_dataset(tmp_path / name)
    config = write_config(tmp_path, shard_count=1, delay_seconds=0)
    config["benchmarks"] = {name: {"suite": "pulsebench", "path": name} for name in "xy"}
    arguments = ["run", "--benchmark", "x,y", "--mode", "single"]
    parseproof(*arguments, "--conda-create-envs-only", cwd=tmp_path, config=config, conda=True)

    command = build_command_line(*arguments, "--profile", "profiles/slurm", cwd=tmp_path, config=config, conda=True)
    subprocess.run(
        [*cluster.nsenter_command, "env", f"--chdir={tmp_path}", *command], env=os.environ | ENVIRONMENT, check=True
    )
    (gpu_job,) = (job for job in cluster.list_jobs() if job["Partition"] == "h100")
    assert gpu_job["Comment"].startswith("rule_infer_together")
    assert "Nothing to be done" in parseproof(*arguments, cwd=tmp_path, config=config, conda=True).output
