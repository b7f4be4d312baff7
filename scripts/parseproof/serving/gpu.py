"""The GPUs available to a server, as `nvidia-smi` reports them. Standard library only: Snakemake imports it."""

import os
import re
import subprocess
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

from parseproof.errors import UserError

NVIDIA_SMI_COMMAND = [
    "nvidia-smi",
    "--query-gpu=index,uuid,name,compute_cap,memory.total,memory.free,driver_version",
    "--format=csv,noheader,nounits",
]
MIN_CUDA_13_DRIVER = 580  # the oldest major version of NVIDIA's driver that supports CUDA 13
_NO_GPU_ADVICE = "Run on a machine with an NVIDIA GPU, or on a cluster with the Slurm profile."


@dataclass(frozen=True, kw_only=True)
class Gpu:
    index: str
    uuid: str
    name: str
    capability: str  # the CUDA compute capability, such as "9.0"
    total_mib: int | None  # unknown on a GPU that is split into MIG (Multi-Instance GPU) slices
    free_mib: int | None
    driver: str  # its version

    @property
    def is_hopper(self) -> bool:
        return self.capability.startswith("9.")

    @property
    def is_datacenter_blackwell(self) -> bool:
        return self.capability.startswith("10.")


class GpuCheck(NamedTuple):
    gpus: list[Gpu]  # the GPUs that the server would use
    error: str | None = None  # why this machine does not meet the requirements, and the fix


def check_gpus(
    gpu_count: int, min_memory_gib: float, probe_command: list[str] | None, visible_devices: str | None
) -> GpuCheck:
    """Check that CUDA would find `gpu_count` GPUs, each with at least `min_memory_gib` of total memory.

    `probe_command` replaces `nvidia-smi`, and `visible_devices` is the value of CUDA_VISIBLE_DEVICES.
    """
    if not gpu_count:
        return GpuCheck([])
    probe_command = probe_command or NVIDIA_SMI_COMMAND
    try:
        gpus = _select_visible_gpus(_list_gpus(probe_command), visible_devices)[:gpu_count]
    except UserError as error:
        return GpuCheck([], str(error))
    if len(gpus) < gpu_count:
        restriction = "" if visible_devices is None else f" with CUDA_VISIBLE_DEVICES={visible_devices!r}"
        return GpuCheck(
            gpus,
            f"The model needs {gpu_count} GPU(s), and {probe_command[0]} finds {len(gpus)} on {os.uname().nodename}"
            f"{restriction}. {_NO_GPU_ADVICE}",
        )
    for gpu in gpus:
        if gpu.total_mib is not None and gpu.total_mib < min_memory_gib * 1024:
            return GpuCheck(
                gpus,
                f"{gpu.name} has {gpu.total_mib / 1024:.1f} GiB of memory, and `server.min_gpu_memory_gib` is "
                f"{min_memory_gib:g}. Use a larger GPU, or lower that setting to try this GPU.",
            )
    return GpuCheck(gpus)


def check_driver(gpu: Gpu, software: dict[str, str]) -> None:
    """Raise `UserError` if the driver is too old for the CUDA release among the package versions `software`."""
    major = gpu.driver.partition(".")[0]
    if software.get("cuda-toolkit", "").startswith("13.") and major.isdecimal() and int(major) < MIN_CUDA_13_DRIVER:
        raise UserError(
            f"This vLLM is built for CUDA 13, which needs NVIDIA driver {MIN_CUDA_13_DRIVER} or later; this node has "
            f"{gpu.driver}. If vLLM does not start, update the driver, or add NVIDIA's cuda-compat libraries to "
            "LD_LIBRARY_PATH in `server.env`."
        )


def get_memory_utilization(flags: dict[str, Any], software: dict[str, str]) -> float:
    """Return `--gpu-memory-utilization` in vLLM's `flags`, or its default, which is 0.9 before vLLM 0.20."""
    default = 0.9 if re.match(r"0\.1?\d\.", software.get("vllm", "")) else 0.92
    return float(flags.get("gpu-memory-utilization") or default)


def check_free_memory(gpu: Gpu, utilization: float) -> None:
    """Raise `UserError` if less than the fraction `utilization` of the memory is free, since vLLM would exit."""
    if gpu.total_mib is not None and gpu.free_mib is not None and gpu.free_mib < utilization * gpu.total_mib:
        raise UserError(
            f"GPU {gpu.index} ({gpu.name}) has {gpu.free_mib} of {gpu.total_mib} MiB of memory free, and vLLM needs "
            f"{utilization:.0%}. Stop its other processes, select another GPU with CUDA_VISIBLE_DEVICES, "
            "or lower `gpu-memory-utilization` in `server.flags`."
        )


def _list_gpus(probe_command: list[str]) -> list[Gpu]:
    no_gpu_error = f"No GPU was found on {os.uname().nodename}"
    try:
        result = subprocess.run(probe_command, capture_output=True, text=True, timeout=120)
    except FileNotFoundError as error:
        raise UserError(f"{no_gpu_error}: {probe_command[0]} is not installed. {_NO_GPU_ADVICE}") from error
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UserError(f"{no_gpu_error}: {error}. {_NO_GPU_ADVICE}") from error
    if result.returncode:
        raise UserError(
            f"{no_gpu_error}. {probe_command[0]} printed:\n{(result.stdout + result.stderr).strip()}\n{_NO_GPU_ADVICE}"
        )
    return [_parse_gpu(line, probe_command[0]) for line in result.stdout.strip().splitlines()]


def _parse_gpu(line: str, program: str) -> Gpu:
    try:
        index, uuid, name, capability, total, free, driver = (field.strip() for field in line.split(","))
    except ValueError as error:
        raise UserError(
            f"{program} printed {line!r}, which does not describe a GPU. Correct `server.gpu_probe`."
        ) from error
    total_mib, free_mib = (int(size) if size.isdecimal() else None for size in (total, free))
    return Gpu(
        index=index, uuid=uuid, name=name, capability=capability, total_mib=total_mib, free_mib=free_mib, driver=driver
    )


def _select_visible_gpus(gpus: list[Gpu], visible: str | None) -> list[Gpu]:
    """Return the `gpus` that CUDA uses if CUDA_VISIBLE_DEVICES is `visible`. `nvidia-smi` ignores that variable.

    CUDA stops at the first entry that matches no GPU, or that mixes indices with UUIDs. If a GPU is listed twice, CUDA
    uses none.
    """
    if visible is None:
        return gpus
    entries = [entry.strip() for entry in visible.split(",")]
    same_kind_entries = takewhile(lambda entry: entry.isdecimal() == entries[0].isdecimal(), entries)
    selected = list(takewhile(bool, (_find_gpu(gpus, entry) for entry in same_kind_entries)))
    # Different MIG slices can resolve to the same GPU, so they do not count as a repetition.
    is_repeated = len(set(selected)) < len(selected) and not entries[0].startswith("MIG-")
    return [] if is_repeated else list(filter(None, selected))


def _find_gpu(gpus: list[Gpu], entry: str) -> Gpu | None:
    """Return the GPU that `entry` of CUDA_VISIBLE_DEVICES selects: a MIG slice, an index or a UUID prefix."""
    if entry.startswith("MIG-"):  # its parent GPU is unknown, but a GPU with slices reports no memory
        matches = [gpu for gpu in gpus if gpu.free_mib is None] or gpus
    elif entry.isdecimal():
        matches = [gpu for gpu in gpus if gpu.index == str(int(entry))]
    else:
        matches = [gpu for gpu in gpus if re.match("GPU-.", entry) and gpu.uuid.lower().startswith(entry.lower())]
    return next(iter(matches), None)
