"""Validate the machine and the packages that vLLM will run on, and build its command line and environment."""

import json
import logging
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from inspect import getsource
from pathlib import Path
from typing import Any

import msgspec

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.provenance import packages
from parseproof.serving.gpu import Gpu, check_driver, check_free_memory, check_gpus, get_memory_utilization
from parseproof.serving.vllm_settings import VllmLaunch, VllmServer
from parseproof.storage.hashes import hash_file

logger = logging.getLogger(__name__)

VLLM_SERVE_COMMAND = ["{python}", "-m", "vllm.entrypoints.cli.main", "serve", "{weights}"]
MAX_SOCKET_DIRECTORY_BYTES = 70  # a Unix socket path is limited to 107 bytes, and vLLM's file name uses 37

# vLLM's environment variables, unless the model's `server.env` overrides them.
DEFAULT_VARIABLES = {
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "NCCL_SOCKET_IFNAME": "lo",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "VLLM_HTTP_TIMEOUT_KEEP_ALIVE": "600",  # seconds; must exceed the client's, or it may reuse a closed connection
    "VLLM_USE_FLASHINFER_SAMPLER": "0",  # that sampler needs a CUDA toolkit, and is unused for seeded requests
    "CUDA_DEVICE_ORDER": "PCI_BUS_ID",  # number the GPUs as nvidia-smi does
}
# Compiled kernels take gigabytes and default to the home directory, which has a small quota on clusters.
# Each of these environment variables, unless it is set, is pointed at this subdirectory of `KERNEL_CACHE_ROOT`.
KERNEL_CACHES = {
    "VLLM_CACHE_ROOT": "vllm",
    "TRITON_CACHE_DIR": "triton",
    "FLASHINFER_WORKSPACE_BASE": "flashinfer",
    "CUDA_CACHE_PATH": "cuda",
}
KERNEL_CACHE_ROOT = Path(".snakemake/parseproof/kernels")
# On data center Blackwell GPUs (compute capability 10.x), these replace vLLM's default attention backends: FlashInfer
# needs nvcc to compile its kernels, and FlashAttention 4, for the vision encoder, is reported to fail at startup.
BLACKWELL_FLAGS = {"attention-backend": "TRITON_ATTN", "mm-encoder-attn-backend": "TORCH_SDPA"}
CONDA_COMPILER_NAME = "x86_64-conda-linux-gnu-gcc"  # the C compiler in vLLM's conda environment


def prepare_launch(launch: dict[str, Any], port: int) -> tuple[list[str], dict[str, str], dict[str, Any]]:
    """Validate this machine for `launch`, a `VllmLaunch` as a dict.

    Return the command, the extra environment variables, and the details to record in the job's receipt.
    """
    config = msgspec.convert(launch, VllmLaunch)
    server, environment = config.server, _build_environment_variables(config)
    inherited_variables = {name: value for name, value in os.environ.items() if name not in environment}
    if server.plugin and "VLLM_PLUGINS" in inherited_variables:
        raise UserError(f"VLLM_PLUGINS is set, which can keep vLLM from loading {server.plugin.package}. Unset it.")

    visible_devices = (inherited_variables | environment).get("CUDA_VISIBLE_DEVICES")
    gpus, error = check_gpus(server.gpus, server.min_gpu_memory_gib, server.gpu_probe, visible_devices)
    if error:
        raise UserError(error)
    flags = {"host": "127.0.0.1", "port": port, "served-model-name": config.served_name, **_select_flags(server, gpus)}
    package_versions = check_environment(config.python, server)
    for gpu in gpus:
        check_free_memory(gpu, get_memory_utilization(flags, package_versions))
    check_weights(config.weights)
    if gpus:
        _warn_about_node(gpus[0], package_versions, inherited_variables | environment)

    weights_directory = str(Path(config.weights.root).resolve())
    arguments = [*(server.command or VLLM_SERVE_COMMAND), *_format_flags(flags)]
    command = [
        argument.replace("{python}", config.python).replace("{weights}", weights_directory) for argument in arguments
    ]
    stats = {
        "command": command,
        "gpus": msgspec.to_builtins(gpus),
        "software": package_versions,
        "inherited_variables": sorted(
            name for name in inherited_variables if "VLLM_" in name and name != "VLLM_API_KEY"
        ),
    }
    return command, environment, stats


def check_weights(weights: Source) -> None:
    """Raise `UserError` if a file of `weights` is missing or differs from its recorded SHA-256."""
    for name, digest in weights.sha256.items():
        path = Path(weights.root, name)
        if not path.is_file() or hash_file(path) != digest:
            raise UserError(
                f"{path} is missing, or has changed since its SHA-256 was checked. "
                "Keep the weights on a file system that all nodes share, and rerun with `--forcerun fetch_weights`."
            )


def _select_flags(server: VllmServer, gpus: list[Gpu]) -> dict[str, Any]:
    """Return `server.flags`, with the additions for the architecture of `gpus`."""
    flags = server.flags or {}
    if gpus and all(gpu.is_hopper for gpu in gpus):
        return flags | (server.hopper_flags or {})
    # `BLACKWELL_FLAGS` may be unknown to a custom vLLM, or conflict with a plugin's backend or `attention-config`.
    is_customized = server.python or server.requirements or server.plugin or flags.get("attention-config")
    if any(gpu.is_datacenter_blackwell for gpu in gpus) and not is_customized:
        return BLACKWELL_FLAGS | flags
    return flags


def _build_environment_variables(config: VllmLaunch) -> dict[str, str]:
    temp_directory = tempfile.gettempdir()
    caches = {name: str(KERNEL_CACHE_ROOT.absolute() / directory) for name, directory in KERNEL_CACHES.items()}
    # Prefer the node's compiler: FlashInfer passes CC to nvcc, which accepts only supported versions.
    compiler = Path(config.python).with_name(CONDA_COMPILER_NAME)
    compiler_variables = {"CC": str(compiler)} if compiler.exists() and not _has_compiler(os.environ) else {}
    return {
        **DEFAULT_VARIABLES,
        **{name: os.environ.get(name) or directory for name, directory in caches.items()},
        **compiler_variables,
        "VLLM_RPC_BASE_PATH": temp_directory
        if len(os.fsencode(temp_directory)) <= MAX_SOCKET_DIRECTORY_BYTES
        else "/tmp",
        "PATH": os.pathsep.join([str(Path(config.python).parent), *os.get_exec_path()]),  # kernel builds call ninja
        **config.server.env,
    }


def _has_compiler(variables: Mapping[str, str]) -> bool:
    """Return whether Triton would find a C compiler, given these environment `variables`."""
    return "CC" in variables or any(shutil.which(name, path=variables.get("PATH")) for name in ("gcc", "clang"))


def _format_flags(flags: dict[str, Any]) -> list[str]:
    arguments = []
    for name, value in flags.items():
        if value is True:
            arguments.append(f"--{name}")
        elif value is not None and value is not False:
            values = value if isinstance(value, list) else [value]
            arguments += [f"--{name}", *(item if isinstance(item, str) else json.dumps(item) for item in values)]
    return arguments


def _warn_about_node(gpu: Gpu, package_versions: dict[str, str], variables: Mapping[str, str]) -> None:
    """Warn about an old driver or a missing compiler. Neither is certain to fail, so vLLM is still launched."""
    try:
        check_driver(gpu, package_versions)
    except UserError as error:
        logger.warning("%s", error)
    if "triton" in package_versions and not _has_compiler(variables):
        logger.warning("vLLM builds its kernels with a C compiler, and this node has none. Install gcc, or set CC.")


def check_environment(python: str, server: VllmServer) -> dict[str, str]:
    """Return the versions of `python` and its packages. Raise `UserError` if they do not match `server`."""
    installed: dict[str, str] = json.loads(_list_packages(python).splitlines()[-1])
    # A pinned version also accepts further components and a local suffix: "2.9" accepts "2.9.1+cu130".
    mismatches = [
        f"{name} is {installed.get(packages.normalize_package_name(name), 'missing')}, not {expected}"
        for name, expected in server.pinned_versions.items()
        if not re.fullmatch(
            rf"{re.escape(expected)}(\.\d+)*(\+.+)?", installed.get(packages.normalize_package_name(name), "")
        )
    ]
    if server.plugin and packages.normalize_package_name(server.plugin.package) not in installed:
        mismatches.append(f"the plugin {server.plugin.package} is missing")
    if mismatches:
        raise UserError(
            f"In the environment of {python}, {'; '.join(mismatches)}. Install the required packages, "
            "or change the model's `server.versions` and `server.plugin`."
        )
    return dict(sorted(installed.items()))


def _list_packages(python: str) -> str:
    """Return output whose last line is the JSON of `python`'s packages, found with the `sys.path` that vLLM gets."""
    try:
        return subprocess.run([python, "-c", getsource(packages)], capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise UserError(
            f"Could not list the packages of vLLM's environment: {getattr(error, 'stderr', error)}. "
            "Check `server.python`; or, if the environment was deleted, add `--forcerun prepare_vllm`."
        ) from error
