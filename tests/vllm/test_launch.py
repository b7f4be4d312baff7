import shlex
import sys
import tempfile
from itertools import pairwise

import msgspec
import pytest

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.planning.parsers import load_built_in_models
from parseproof.serving import vllm
from parseproof.serving.vllm import prepare_launch
from parseproof.serving.vllm_settings import VllmLaunch, VllmServer
from parseproof.storage.hashes import hash_tree
from tests.vllm.fakes import H100, NEMOTRON, build_gpu_probe, write_files

RTX = "1, GPU-bbbb-2222, NVIDIA GeForce RTX 4090, 8.9, 24564, 24080, 580.95.05"
B200 = "0, GPU-cccc-3333, NVIDIA B200, 10.0, 183359, 182000, 580.95.05"
BUSY_H100 = H100.replace("80995", "40000")
# As NVIDIA publishes them.
REFERENCE_FLAGS = """
    --served-model-name nemotron-parse --trust-remote-code --dtype bfloat16 --distributed-executor-backend uni
    --tensor-parallel-size 1 --max-model-len 16384 --max-num-seqs 192 --max-num-batched-tokens 16384
    --no-enable-prefix-caching --limit-mm-per-prompt '{"image": 1}' --chat-template MODEL/chat_template.jinja
    --attention-config '{"flash_attn_version": 3}'
"""


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Prepare the `nemotron` entry on an H100, with this interpreter, and with some keys of `server` changed."""
    root = write_files(tmp_path / "model", {"model.safetensors": b"weights", "modeling.py": b"pass"})
    weights = Source(root=str(root), origin="local path", sha256=hash_tree(root))
    for name in ("CUDA_VISIBLE_DEVICES", "VLLM_PLUGINS"):
        monkeypatch.delenv(name, raising=False)

    def launch(python=sys.executable, **overrides):
        entry = NEMOTRON["server"] | {"plugin": None, "versions": None, "gpu_probe": build_gpu_probe(H100)} | overrides
        server = msgspec.convert(entry, VllmServer)
        config = VllmLaunch(python=str(python), served_name="nemotron-parse", weights=weights, server=server)
        return prepare_launch(msgspec.to_builtins(config), 8123)

    return launch


def test_h100_gets_reference_flags_on_loopback(launch, tmp_path):
    command, environment, stats = launch()
    model = str(tmp_path / "model")
    assert command[:5] == [sys.executable, "-m", "vllm.entrypoints.cli.main", "serve", model]
    assert command[5:] == shlex.split("--host 127.0.0.1 --port 8123" + REFERENCE_FLAGS.replace("MODEL", model))
    assert environment["VLLM_HOST_IP"] == "127.0.0.1"
    assert environment["HF_HUB_OFFLINE"] == environment["VLLM_NO_USAGE_STATS"] == "1"
    assert [gpu["name"] for gpu in stats["gpus"]] == ["NVIDIA H100 80GB HBM3"]


@pytest.mark.parametrize(("visible", "hopper"), [("0", True), ("1", False), ("1,0", False), ("GPU-bbbb", False)])
def test_hopper_flags_depend_on_visible_gpu(launch, monkeypatch, visible, hopper):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    command, _, _ = launch(gpu_probe=build_gpu_probe(H100, RTX))
    assert ("--attention-config" in command) == hopper


@pytest.mark.parametrize("gpu", [H100, B200], ids=["hopper", "blackwell"])
@pytest.mark.parametrize("model", ["chandra", "infinity", "infinity-flash", "lightonocr", "lightonocr-0.8b"])
def test_gated_delta_models_select_no_kernel_that_needs_nvcc(launch, model, gpu):
    server = load_built_in_models()[model]["server"] | {
        "hopper_flags": None,
        "gpu_probe": build_gpu_probe(gpu, "1" + gpu[1:]),
    }
    command, environment, _ = launch(**server)
    flags = dict(pairwise(command))
    assert flags["--gdn-prefill-backend"] == "triton"
    assert flags.get("--attention-backend") == ("TRITON_ATTN" if gpu == B200 else None)
    assert "--mm-processor-cache-type" not in flags
    if model == "infinity":
        assert (flags["--moe-backend"], environment["VLLM_ALLREDUCE_USE_FLASHINFER"]) == ("triton", "0")


@pytest.mark.parametrize(
    ("overrides", "expected_backend"),
    [
        ({}, "TRITON_ATTN"),
        ({"flags": {"attention-backend": "FLASHINFER"}}, "FLASHINFER"),
        ({"flags": {"attention-backend": None}}, None),
        ({"flags": {"attention-config": {"backend": "FLASH_ATTN"}}}, None),
        ({"requirements": "my-vllm.txt"}, None),
    ],
)
def test_user_settings_override_the_blackwell_attention_backend(launch, overrides, expected_backend):
    command, _, _ = launch(gpu_probe=build_gpu_probe(B200), **overrides)
    assert dict(pairwise(command)).get("--attention-backend") == expected_backend


@pytest.mark.parametrize(("version", "percent"), [("0.8.5", 90), ("0.19.1", 90), ("0.20.0", 92), ("1.0.0", 92)])
def test_required_free_memory_is_the_default_of_the_vllm_version(launch, monkeypatch, version, percent):
    monkeypatch.setattr(vllm, "check_environment", lambda *_: {"vllm": version})
    with pytest.raises(UserError, match=f"vLLM needs {percent}%"):
        launch(gpu_probe=build_gpu_probe(BUSY_H100))


def test_kernel_caches_default_to_working_directory(launch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_CACHE_PATH", "/scratch/cuda")
    _, environment, _ = launch()
    for name in ("TRITON_CACHE_DIR", "FLASHINFER_WORKSPACE_BASE", "VLLM_CACHE_ROOT"):
        assert environment[name].startswith(f"{tmp_path}/.snakemake/")
    assert environment["CUDA_CACHE_PATH"] == "/scratch/cuda"


@pytest.mark.parametrize("node_has_compiler", [False, True])
def test_environment_compiler_is_used_only_if_node_has_none(launch, tmp_path, monkeypatch, node_has_compiler):
    (tmp_path / "python").write_text(f'#!/bin/sh\nexec {sys.executable} "$@"')
    (tmp_path / "python").chmod(0o755)
    (compiler := tmp_path / "x86_64-conda-linux-gnu-gcc").touch(0o755)
    if node_has_compiler:
        (tmp_path / "gcc").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    _, environment, _ = launch(python=tmp_path / "python", gpus=0)
    assert environment.get("CC") == (None if node_has_compiler else str(compiler))


def test_mig_slice_with_unknown_memory_is_accepted(launch):
    sliced = H100.replace("81559, 80995", "[N/A], [Insufficient Permissions]")
    _, _, stats = launch(gpu_probe=build_gpu_probe(sliced), env={"CUDA_VISIBLE_DEVICES": "MIG-cccc"})
    assert stats["gpus"][0]["free_mib"] is None


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"gpu_probe": ["no-such-nvidia-smi"]}, "No GPU was found"),
        ({"gpu_probe": ["sh", "-c", "echo No devices were found; exit 6"]}, "No devices were found"),
        ({"gpu_probe": build_gpu_probe("nonsense")}, "does not describe a GPU"),
        ({"env": {"CUDA_VISIBLE_DEVICES": ""}}, "finds 0 .* CUDA_VISIBLE_DEVICES=''"),
        ({"env": {"CUDA_VISIBLE_DEVICES": "-1,0"}}, "finds 0"),
        ({"gpus": 2}, "needs 2 GPU"),
        ({"gpu_probe": build_gpu_probe(RTX.replace("24564, 24080", "4096, 4000"))}, "has 4.0 GiB of memory"),
        ({"gpu_probe": build_gpu_probe(BUSY_H100)}, "has 40000 of 81559 MiB of memory free, and vLLM needs 92%"),
        ({"versions": {"python": "3.1", "vllm": "0.26.0"}}, r"python is 3\.\d+\.\d+, not 3.1; vllm is missing"),
        ({"plugin": {"package": "nemotron-parse"}}, "the plugin nemotron-parse is missing"),
    ],
)
def test_unsuitable_node_is_rejected_with_cause(launch, overrides, message):
    with pytest.raises(UserError, match=message):
        launch(**overrides)


def test_shared_gpu_is_accepted_with_lower_utilization(launch):
    command, _, _ = launch(
        gpu_probe=build_gpu_probe(BUSY_H100), flags={"gpu-memory-utilization": 0.4}, hopper_flags=None
    )
    assert command[-2:] == ["--gpu-memory-utilization", "0.4"]


@pytest.mark.parametrize("name", ["model.safetensors", "modeling.py"])
def test_modified_model_file_is_rejected(launch, tmp_path, name):
    (tmp_path / "model" / name).write_bytes(b"changed")
    with pytest.raises(UserError, match=f"{name} is missing, or has changed"):
        launch()


def test_inherited_vllm_plugins_variable_is_rejected(launch, monkeypatch):
    monkeypatch.setenv("VLLM_PLUGINS", "other")
    with pytest.raises(UserError, match="VLLM_PLUGINS is set"):
        launch(plugin={"package": "nemotron-parse"})


def test_cpu_build_with_custom_command_needs_no_gpu(launch, tmp_path):
    flags = {"enforce-eager": True, "dtype": None, "trust-remote-code": False, "seed": 0, "lora-modules": ["a", "b"]}
    command, environment, stats = launch(
        gpus=0, gpu_probe=["false"], command=["serve", "--model", "{weights}"], flags=flags, env={"DO_NOT_TRACK": "x"}
    )
    assert command[:3] == ["serve", "--model", str(tmp_path / "model")]
    assert command[9:] == ["--enforce-eager", "--seed", "0", "--lora-modules", "a", "b"]
    assert (environment["DO_NOT_TRACK"], stats["gpus"]) == ("x", [])


def test_long_temporary_directory_is_not_used_for_sockets(launch, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/scratch/" + "j" * 70)
    assert launch()[1]["VLLM_RPC_BASE_PATH"] == "/tmp"


def test_stats_list_inherited_variables_without_values(launch, monkeypatch):
    monkeypatch.setenv("NP_VLLM_MTP", "a-value")
    monkeypatch.setenv("VLLM_API_KEY", "a-value")
    _, _, stats = launch()
    assert "NP_VLLM_MTP" in stats["inherited_variables"]
    assert "a-value" not in str(stats)
