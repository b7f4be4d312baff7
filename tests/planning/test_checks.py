"""Each check of `plan`, failing and passing against fake commands and loopback servers."""

import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from aiohttp import web

from parseproof.errors import UserError
from parseproof.inference.cache_keys import compute_address_key
from parseproof.planning.config import load_config
from parseproof.planning.plan import Plan
from parseproof.planning.preflight import require_checks
from parseproof.planning.report import build_report, format_report
from tests.downloads.conftest import hub  # noqa: F401
from tests.support.schedules import create_job, create_schedule
from tests.support.server import ScriptedServer
from tests.vllm.fakes import H100, build_gpu_probe

COMMIT = "1" * 40
SLURM_SCRIPTS = {
    **dict.fromkeys(("sbatch", "srun", "squeue", "scancel"), "exit 1"),
    "sinfo": r"printf 'cpu* (null)\nh100 (null)\nh100 gpu:h100:8(S:0-1)\n'",
    "sacctmgr": r"printf '     physics\n     vision\n'",
}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@pytest.fixture
def install_commands(tmp_path, monkeypatch):
    """Return a function that writes shell scripts by name. Their directory replaces PATH."""
    (directory := tmp_path / "bin").mkdir()
    (directory / "which").symlink_to(shutil.which("which"))  # the Slurm executor calls it on import
    monkeypatch.setenv("PATH", str(directory))

    def write_scripts(scripts):
        for name, script in scripts.items():
            (directory / name).write_text(f"#!/bin/sh\n{script}\n")
            (directory / name).chmod(0o755)

    return write_scripts


def assert_check(name, status, expected_text, config, *jobs, stops_run=False, **schedule_fields):
    """Assert the result of the check `name` in `plan`, and whether `run` stops with the same message."""
    plan, schedule = Plan(load_config(config)), create_schedule(*jobs, **schedule_fields)
    report = build_report(plan, schedule, [])
    (check,) = [check for check in report.checks if check.name == name]
    assert (check.status, report.has_failed_check) == (status, status == "failed"), report.checks
    assert expected_text in check.message
    if stops_run:
        with pytest.raises(UserError) as raised:
            require_checks(plan, schedule)
        assert str(raised.value) == check.message
    else:
        require_checks(plan, schedule)
    return report


@pytest.mark.parametrize(
    ("name", "gpu", "status", "expected_text"),
    [
        ("GPU", H100, "passed", "NVIDIA H100"),
        ("GPU", H100.replace("81559, 80995", "4096, 4000"), "failed", "has 4.0 GiB"),
        ("GPU driver", H100, "passed", "580.95.05"),
        ("GPU driver", H100.replace("580.95.05", "550.54.15"), "failed", "driver 580 or later"),
        ("GPU memory", H100, "passed", "80995 of 81559 MiB free"),
        ("GPU memory", H100.replace("80995", "40000"), "failed", "needs 92%"),
        ("GPU memory", H100.replace("81559, 80995", "[N/A], [N/A]"), "unknown", "does not report"),
    ],
)
def test_gpu_checks_report_model_driver_and_memory(name, gpu, status, expected_text):
    config = {"models": {"nemotron": {"server": {"gpu_probe": build_gpu_probe(gpu)}}}}
    job = create_job("infer_shard", model="nemotron")
    assert_check(name, status, expected_text, config, job, stops_run=(name, status) == ("GPU", "failed"))


@pytest.mark.parametrize(
    ("name", "resources", "scripts", "status", "expected_text"),
    [
        ("commands", {}, {}, "passed", "sbatch"),
        ("commands", {}, {"sbatch": None}, "failed", "sbatch not found"),
        ("partitions", {}, {}, "passed", "cpu"),
        ("partitions", {"slurm_partition": "cpu,h100", "gpu": "1"}, {}, "passed", "h100"),
        (
            "partitions",
            {"slurm_partition": "a100", "gpu": "1"},
            {},
            "failed",
            "`gpu_partition` in the profile to one of: h100.",
        ),
        ("partitions", {"slurm_partition": "cpu", "gpu": "1"}, {}, "failed", "`cpu` has no GPUs"),
        ("partitions", {}, {"sinfo": "echo 'cpu (null)'"}, "failed", "no default partition"),
        ("partitions", {}, {"sinfo": "echo Unable to contact slurm >&2; exit 1"}, "failed", "Unable to contact"),
        ("partitions", {"slurm_partition": "a100", "clusters": "other"}, {}, "unknown", "name a cluster"),
        ("account", {"slurm_account": "Vision"}, {}, "passed", "Vision"),
        ("account", {"slurm_account": "biology"}, {}, "failed", "biology appears to be invalid"),
        ("account", {}, {}, "unknown", "sets no `account`"),
    ],
)
def test_slurm_checks_report_commands_partitions_and_account(
    install_commands, name, resources, scripts, status, expected_text
):
    install_commands({command: script for command, script in (SLURM_SCRIPTS | scripts).items() if script})
    job = create_job("prepare_pages", resources, dataset="sample")
    assert_check(f"Slurm {name}", status, expected_text, {}, job, is_local=False, stops_run=status == "failed")


def create_endpoint_config(server, **entry):
    return {"models": {"mine": {"endpoint": server.url, "served_name": server.name, "revision": "1", **entry}}}


INFERENCE_JOB = create_job("infer_shard", model="mine", dataset="sample")


def test_api_key_check_requires_the_variable_and_hides_its_value(monkeypatch):
    with ScriptedServer() as server:
        config = create_endpoint_config(server, api_key_env="MY_KEY")
        monkeypatch.delenv("MY_KEY", raising=False)
        assert_check("API key", "failed", "MY_KEY is empty", config, INFERENCE_JOB, stops_run=True)
        monkeypatch.setenv("MY_KEY", "secret-0123456789")
        report = assert_check("API key", "passed", "MY_KEY is set", config, INFERENCE_JOB)
        assert server.model_list_headers["Authorization"] == "Bearer secret-0123456789"
        assert "secret" not in format_report(report)


def test_endpoint_check_reports_reachability_and_served_name():
    with ScriptedServer() as server:
        config = create_endpoint_config(server)
        assert_check("Endpoint", "passed", f"127.0.0.1:{server.port}", config, INFERENCE_JOB)
        assert_check("Model name", "passed", "scripted", config, INFERENCE_JOB)
        misnamed_config = create_endpoint_config(server, served_name="other")
        assert_check("Model name", "failed", "to one of: scripted.", misnamed_config, INFERENCE_JOB)
        assert (server.request_count, server.check_page_count) == (0, 0)
    assert_check("Endpoint", "failed", "is unreachable", config, INFERENCE_JOB, stops_run=True)


@pytest.mark.parametrize(
    ("http_status", "name", "status", "expected_text"),
    [
        (401, "Endpoint", "failed", "HTTP 401"),
        (503, "Endpoint", "unknown", "is starting"),
        (404, "Model name", "unknown", "lists no names"),
    ],
)
def test_endpoint_check_reports_http_error(http_status, name, status, expected_text):
    class FailingServer(ScriptedServer):
        async def _list_models(self, http):
            return web.json_response({"error": "no"}, status=http_status)

    with FailingServer() as server:
        assert_check(name, status, expected_text, create_endpoint_config(server), INFERENCE_JOB)


def test_missing_key_does_not_stop_other_models_or_cached_responses(tmp_path, monkeypatch):
    monkeypatch.delenv("MY_KEY", raising=False)
    with ScriptedServer() as server:
        config = create_endpoint_config(server, api_key_env="MY_KEY")
        other_job = create_job("infer_shard", model="local", dataset="sample")
        assert_check("API key", "failed", "MY_KEY", config, INFERENCE_JOB, other_job)
        (tmp_path / "results/journal/0123").mkdir(parents=True)
        for name in ("mine@4567", f"renamed@{compute_address_key(server.url)}"):
            (journal_file := tmp_path / f"results/journal/0123/{name}@1-89ab.jsonl").touch()
            assert_check("API key", "failed", "MY_KEY", config, INFERENCE_JOB)
            journal_file.unlink()


def test_hub_check_reports_missing_and_gated_repositories(hub, monkeypatch):  # noqa: F811
    config = {"models": {"granite-docling": {"weights": {"repo": "org/model", "revision": COMMIT}}}}
    job = create_job("fetch_weights", model="granite-docling")
    assert_check("Hub access", "failed", "does not exist", config, job, stops_run=True)
    hub.add("model", "org/model", COMMIT, {"model.safetensors": bytes(2500), ".gitattributes": b"x"}, token="secret")
    assert_check("Hub access", "failed", "is gated", config, job, stops_run=True)
    monkeypatch.setenv("HF_TOKEN", "secret")
    report = assert_check("Hub access", "passed", "org/model", config, job)
    assert "org/model at 11111111: 2.5 kB" in format_report(report)
    assert report.disks[0].needed_bytes == 2500
    assert not hub.downloads


def test_git_check_fails_for_missing_scorer_repository(tmp_path):
    config = {"benchmarks": {"sample": {"scorer": {"repo": str(tmp_path / "scorer"), "revision": COMMIT}}}}
    job = create_job("fetch_checkout", benchmark="sample")
    assert_check("Git access", "failed", "Could not get the checkout", config, job, stops_run=True)
    subprocess.run(["git", "init", "--quiet", tmp_path / "scorer"], check=True)
    assert "size unknown" in format_report(assert_check("Git access", "passed", "scorer", config, job))


def test_git_check_fails_for_missing_pipeline_repository(tmp_path):
    entry = {"pipeline": "ocria_1", "checkout": {"repo": str(tmp_path / "source")}}
    config, job = {"models": {"mine": entry}}, create_job("fetch_checkout", model="mine")
    assert_check("Git access", "failed", "`checkout.repo`", config, job, stops_run=True)
    subprocess.run(["git", "init", "--quiet", tmp_path / "source"], check=True)
    assert_check("Git access", "passed", "source", config, job)


@pytest.mark.parametrize(
    ("name", "dataset", "command"), [("Chromium", "olmocr", "chromium"), ("TeX", "omnidocbench-1.6", "pdflatex")]
)
def test_scorer_program_check_fails_only_if_missing_locally(
    install_commands, tmp_path, monkeypatch, name, dataset, command
):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    job = create_job("check_scorer", dataset=dataset)
    assert_check(name, "failed", "apt", {}, job)
    assert_check(name, "unknown", "not on this node", {}, job, is_local=False)
    install_commands({command: "exit 0"})
    assert_check(name, "passed", f"bin/{command}", {}, job)


@pytest.mark.parametrize(
    ("program", "status", "expected_text"),
    [(sys.executable, "passed", "is set up"), ("no-such-parser", "failed", "not found")],
)
def test_program_check_fails_for_missing_executable(program, status, expected_text):
    config = {"models": {"mine": {"protocol": "command", "revision": "1", "options": {"command": [program, "{file}"]}}}}
    assert_check("Program", status, expected_text, config, INFERENCE_JOB)


@pytest.mark.parametrize(
    ("environments", "free_gb", "status", "expected_text"),
    [
        (["core", "client"], 2, "passed", "about 1.2 GB needed, 2.0 GB free"),
        (["core", "client"], 1, "failed", "about 1.2 GB needed, 1.0 GB free"),
        (["core", "dev"], 2, "unknown", "plus unknown sizes"),
    ],
)
def test_disk_check_compares_needed_and_free_space(tmp_path, monkeypatch, environments, free_gb, status, expected_text):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free_gb * 10**9))
    directory = str(tmp_path / "environments")
    report = assert_check(
        "Disk", status, expected_text, {}, environments=environments, environments_directory=directory
    )
    assert [environment.name for environment in report.environments] == environments
