"""The GPU and lock checks that run before any download or environment build."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from parseproof.errors import UserError
from parseproof.planning.checks import check_model_gpus, has_cached_responses
from parseproof.planning.config import load_config
from parseproof.planning.plan import Plan
from parseproof.planning.preflight import require_checks
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from tests.pages.files import write_pdf
from tests.support.schedules import create_job, create_schedule
from tests.support.workflow import ENVIRONMENT, SERVER_COMMAND, parseproof
from tests.vllm.fakes import H100, build_gpu_probe, write_files

NO_GPU = ["no-such-nvidia-smi"]


def create_plan(**models):
    return Plan(load_config({"models": models}))


@pytest.fixture(autouse=True)
def all_devices_visible(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@pytest.fixture
def config(tmp_path):
    """A config whose model needs a GPU that is absent. Its `vllm serve` is the scripted server."""
    write_files(tmp_path / "weights", {"model.safetensors": b"weights"})
    server = {"kind": "vllm", "gpus": 1, "gpu_probe": NO_GPU, "python": sys.executable, "command": SERVER_COMMAND}
    entry = {"protocol": "markdown", "weights": {"path": "weights"}, "server": server}
    return {"model": "mine", "models": {"mine": entry, "mine-cpu": {"extends": "mine", "server": server | {"gpus": 0}}}}


@pytest.mark.parametrize(
    ("model", "server", "expected_error"),
    [
        ("chandra", {"gpu_probe": NO_GPU}, "no-such-nvidia-smi is not installed"),
        ("chandra", {"gpu_probe": build_gpu_probe(H100), "env": {"CUDA_VISIBLE_DEVICES": ""}}, "finds 0"),
        ("chandra", {"gpu_probe": build_gpu_probe(H100.replace("81559, 80995", "8192, 8000"))}, "has 8.0 GiB"),
        ("infinity", {"gpu_probe": build_gpu_probe(H100)}, "needs 2 GPU(s)"),
    ],
)
def test_error_names_the_model_and_the_cause(model, server, expected_error):
    error = check_model_gpus(create_plan(**{model: {"server": server}}), model).error
    assert error.startswith(f"Model `{model}` cannot run")
    assert expected_error in error
    assert "-cpu" not in error


def test_busy_gpu_passes():
    plan = create_plan(chandra={"server": {"gpu_probe": build_gpu_probe(H100.replace("80995", "100"))}})
    gpus, error = check_model_gpus(plan, "chandra")
    assert ([gpu.free_mib for gpu in gpus], error) == ([100], None)


def test_models_without_a_vllm_gpu_server_pass():
    plan = create_plan(
        chandra={"endpoint": "http://127.0.0.1:1/v1", "revision": "1", "server": {"gpu_probe": NO_GPU}},
        dots={"server": {"gpus": 0, "gpu_probe": NO_GPU}},
        mine={"revision": "1", "server": {"kind": "command", "gpus": 1, "command": ["serve"], "gpu_probe": NO_GPU}},
    )
    assert [check_model_gpus(plan, model) for model in ("chandra", "dots", "mine", "local")] == [([], None)] * 4


@pytest.mark.parametrize("journal_path", ["journal/0123/dots@4567@1-89ab.jsonl", "sample/dots/journal/0.jsonl"])
def test_cached_responses_count_for_entries_with_equal_weights(tmp_path, journal_path):
    (tmp_path / journal_path).parent.mkdir(parents=True)
    (tmp_path / journal_path).touch()
    plan = create_plan(mine={"extends": "dots"})
    assert [has_cached_responses(plan, model, tmp_path) for model in ("dots", "mine", "chandra")] == [True, True, False]


def test_only_a_local_job_needs_a_gpu_on_this_machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = create_plan(**{"granite-docling": {"server": {"gpu_probe": NO_GPU}}})
    job = create_job("infer_shard", model="granite-docling")
    require_checks(plan, create_schedule(job, is_local=False))
    with pytest.raises(UserError, match="use `--model granite-docling-cpu`"):
        require_checks(plan, create_schedule(job))


@pytest.mark.workflow
@pytest.mark.parametrize("command", ["run", "convert", "snakemake"])
def test_missing_gpu_is_refused_before_any_job_or_environment(tmp_path, config, command):
    environments = ["--conda-prefix", str(tmp_path / "environments")]
    if command == "snakemake":
        (tmp_path / "config.json").write_text(json.dumps(config))
        arguments = ["--snakefile", WORKFLOW_DIRECTORY / "Snakefile", "--cores", "1", "--configfile", "config.json"]
        result = subprocess.run(
            [sys.executable, "-m", "snakemake", *arguments, *environments],
            cwd=tmp_path,
            env=os.environ | ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    else:
        write_pdf(tmp_path / "page.pdf", "Text")
        arguments = ["page.pdf", "--output", "output"] if command == "convert" else []
        result = parseproof(command, *arguments, *environments, cwd=tmp_path, config=config, conda=True, check=False)
    assert result.returncode == 1
    assert result.stdout.splitlines()[-1].startswith("error: Model `mine` cannot run on this machine. No GPU")
    assert result.stdout.endswith("use `--model mine-cpu`.\n")
    assert not [*tmp_path.glob("environments/*"), *tmp_path.rglob("*.receipt.json")]


@pytest.mark.workflow
def test_dry_run_and_preparation_need_no_gpu(tmp_path, config):
    assert "infer_shard" in parseproof("run", "--dry-run", cwd=tmp_path, config=config).output
    parseproof("run", "results/single/score", "--until", "prepare_vllm", cwd=tmp_path, config=config)
    assert (tmp_path / "resources/models/mine/runtime.json").exists()


@pytest.mark.workflow
def test_cached_responses_are_exported_again_without_a_gpu(tmp_path, config):
    target = "results/sample-smoke/mine/direct.jsonl.gz"
    config |= {"limit": 1}
    server = config["models"]["mine"]["server"]
    server["gpu_probe"] = build_gpu_probe(H100)
    parseproof("run", target, cwd=tmp_path, config=config)
    expected = (tmp_path / target).read_bytes()

    shutil.rmtree(tmp_path / "results/sample-smoke")
    server["gpu_probe"] = NO_GPU
    parseproof("run", target, cwd=tmp_path, config=config)
    assert (tmp_path / target).read_bytes() == expected


@pytest.mark.workflow
def test_removed_lock_is_refused_before_the_download(tmp_path, config):
    config["models"]["mine"]["server"] = {"kind": "vllm", "environment": "vllm-0.21"}
    result = parseproof("run", cwd=tmp_path, config=config, check=False)
    assert "error: `models.mine.server.environment` is `vllm-0.21`" in result.output
    assert "one of: vllm, vllm-0.17, vllm-0.30." in result.output
    assert not list(tmp_path.rglob("*.receipt.json"))
