"""Tests against `nvidia-smi` output and CUDA device counts recorded on an H100 with driver 580.178.04."""

import pytest

from parseproof.serving.gpu import check_gpus
from tests.vllm.fakes import build_gpu_probe

UUID = "GPU-0123abcd-355a-76f0-8001-57ba8a0b7ef0"  # made up
GPU_PROBE_COMMAND = build_gpu_probe(f"0, {UUID}, NVIDIA H100 80GB HBM3, 9.0, 81559, 81079, 580.178.04")
ONE_GPU_VISIBLE = [
    "0",
    "0,1",
    " 0",
    "0 ",
    "00",
    "0,",
    "0,-1",
    UUID,
    UUID[:12],
    UUID.upper(),
    f"MIG-{UUID[4:]}",
    f"0,{UUID}",
]
NO_GPU_VISIBLE = ["", "1", "-1", "1,0", "0,0", "GPU-", "GPU-zzzz", "NoDevFiles"]


def test_nvidia_smi_output_is_parsed():
    (gpu,) = check_gpus(1, 0, GPU_PROBE_COMMAND, None).gpus
    assert (gpu.is_hopper, gpu.total_mib, gpu.free_mib, gpu.driver) == (True, 81559, 81079, "580.178.04")


@pytest.mark.parametrize("visible_devices", ONE_GPU_VISIBLE + NO_GPU_VISIBLE)
def test_visible_gpu_count_matches_cuda(visible_devices):
    assert (
        f"finds {int(visible_devices in ONE_GPU_VISIBLE)} "
        in check_gpus(2, 0, GPU_PROBE_COMMAND, visible_devices).error
    )
