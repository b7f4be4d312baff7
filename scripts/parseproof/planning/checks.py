"""Check that this machine or Slurm cluster can run the scheduled jobs, without any download. Standard library only."""

import logging
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from parseproof.environments.pins import parse_pins
from parseproof.errors import UserError
from parseproof.migrations.runs import has_legacy_journal
from parseproof.planning.plan import Plan
from parseproof.planning.schedule import Schedule
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.serving.gpu import GpuCheck, check_driver, check_free_memory, check_gpus, get_memory_utilization

_SLURM_COMMANDS = ("sbatch", "srun", "squeue", "scancel", "sinfo")
# Prints each partition's name, with `*` if it is the default, and its generic resources (GRES), such as "gpu:h100:8".
_SINFO_COMMAND = ["sinfo", "--all", "--noheader", "-o", "%P %G"]
_SINFO_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Check:
    """The result of one check that precedes a run."""

    name: str
    status: Literal["passed", "failed", "unknown"]
    message: str
    # False if the run can succeed despite this failure, so that only `parseproof plan` reports it.
    is_fatal: bool = True
    # The model or benchmark that a failure is limited to. With neither, it affects the whole command.
    model: str | None = None
    benchmark: str | None = None


def run_check(name: str, verify: Callable[[], str], is_fatal: bool = True) -> Check:
    """Call `verify`, which returns the message of a passed check or raises `UserError`."""
    try:
        return Check(name, "passed", verify())
    except UserError as error:
        return Check(name, "failed", str(error), is_fatal)


def run_machine_checks(plan: Plan, schedule: Schedule) -> Iterator[Check]:
    """Check the requirements of the jobs in `schedule`."""
    yield from _check_slurm([job.slurm_resources for job in schedule.jobs if job.slurm_resources is not None])
    for model in schedule.list_wildcard_values("model", "prepare_vllm"):  # the models that this step prepares
        yield from _check_vllm_lock_file(plan, model)
    for model in filter(plan.get_gpu_count, schedule.list_inference_models()):
        if schedule.is_local and plan.get_backend_kind(model) == "vllm":
            yield from _check_local_gpus(plan, model)
        else:
            location = (
                "on the compute node, when the job starts"
                if plan.get_backend_kind(model) == "vllm"
                else "by its server"
            )
            yield Check("GPU", "unknown", f"The GPU, driver and memory for `{model}` are checked {location}.")


def check_model_gpus(plan: Plan, model: str) -> GpuCheck:
    """Check this machine's GPUs against the vLLM server of `model`. The error suggests `MODEL-cpu`, if defined.

    A model that vLLM does not serve always passes: a `server.command` may use GPUs that `nvidia-smi` does not list.
    """
    if plan.get_backend_kind(model) != "vllm":
        return GpuCheck([])
    server = plan.models[model]["server"]
    visible_devices = {**os.environ, **server.get("env", {})}.get("CUDA_VISIBLE_DEVICES")
    result = check_gpus(
        plan.get_gpu_count(model), server.get("min_gpu_memory_gib", 0), server.get("gpu_probe"), visible_devices
    )
    if not result.error:
        return result
    if (alternative := f"{model}-cpu") in plan.models:
        advice = f"To run it on the CPU, use `--model {alternative}`."
    else:
        advice = "`parseproof list` shows the models that need no GPU."
    return GpuCheck(result.gpus, f"Model `{model}` cannot run on this machine. {result.error} {advice}")


def has_cached_responses(plan: Plan, model: str, results_directory: Path) -> bool:
    """Return whether `model`, or a model with the same weights or endpoint, has a response cache file (a journal).

    The cache key is unknown until the weights are downloaded, so the cached responses may not be reusable.
    """
    config_key = "endpoint" if plan.get_backend_kind(model) == "endpoint" else "weights"
    value = plan.models[model].get(config_key)
    model_names = [
        name for name, entry in plan.models.items() if name == model or (value and entry.get(config_key) == value)
    ]
    return any(
        any(results_directory.glob(f"journal/*/{name}@*.jsonl")) or has_legacy_journal(results_directory, name)
        for name in model_names
    )


def _check_local_gpus(plan: Plan, model: str) -> Iterator[Check]:
    gpus, error = check_model_gpus(plan, model)
    if error:
        # A server starts at the first cache miss, so cached responses can be scored again without a GPU.
        yield Check("GPU", "failed", error, is_fatal=not has_cached_responses(plan, model, Path("results")))
        return
    yield Check("GPU", "passed", ", ".join(gpu.name for gpu in gpus))
    server, lock_file = plan.models[model]["server"], _get_vllm_lock_file(plan, model)
    uses_lock_file = lock_file.is_file() and not (server.get("python") or server.get("requirements"))
    package_versions = parse_pins(lock_file.read_text()).pypi_versions if uses_lock_file else {}

    def verify_driver() -> str:
        check_driver(gpus[0], package_versions)
        return gpus[0].driver

    def verify_memory() -> str:
        for gpu in gpus:
            check_free_memory(gpu, get_memory_utilization(server.get("flags") or {}, package_versions))
        return ", ".join(f"{gpu.free_mib} of {gpu.total_mib} MiB free" for gpu in gpus)

    # Not fatal: CUDA compatibility libraries can make up for an old driver, and memory may be freed before the launch.
    if uses_lock_file and "LD_LIBRARY_PATH" not in server.get("env", {}):
        yield run_check("GPU driver", verify_driver, is_fatal=False)
    else:
        yield Check("GPU driver", "unknown", f"{gpus[0].driver}, with a custom vLLM or LD_LIBRARY_PATH")
    if all(gpu.free_mib is not None for gpu in gpus):
        yield run_check("GPU memory", verify_memory, is_fatal=False)
    else:
        yield Check("GPU memory", "unknown", "The GPU does not report its memory.")


def _get_vllm_lock_file(plan: Plan, model: str) -> Path:
    """Return the file that pins the packages of the model's vLLM environment."""
    return WORKFLOW_DIRECTORY / "envs" / f"{plan.models[model]['server'].get('environment', 'vllm')}.yaml"


def _check_vllm_lock_file(plan: Plan, model: str) -> Iterator[Check]:
    lock_file = _get_vllm_lock_file(plan, model)
    if not (plan.models[model]["server"].get("python") or lock_file.is_file()):
        lock_names = ", ".join(sorted(path.stem for path in WORKFLOW_DIRECTORY.glob("envs/vllm*.yaml")))
        yield Check(
            "vLLM lock",
            "failed",
            f"`models.{model}.server.environment` is `{lock_file.stem}`, and envs/ has no such lock file. "
            f"Set it to one of: {lock_names}. "
            "For another vLLM release, replace `server.environment` with `server.requirements` or `server.python`.",
        )


def _check_slurm(job_resources: list[dict[str, str]]) -> Iterator[Check]:
    """Check Slurm's commands, partitions and accounts. `job_resources` has the resources of each job to submit."""
    if not job_resources:
        return
    if missing_commands := [name for name in _SLURM_COMMANDS if not shutil.which(name)]:
        yield Check(
            "Slurm commands",
            "failed",
            f"{', '.join(missing_commands)} not found on PATH. Use a login node, or remove `--profile`.",
        )
        return
    yield Check("Slurm commands", "passed", ", ".join(_SLURM_COMMANDS))
    if any(resources.keys() & {"slurm_cluster", "cluster", "clusters"} for resources in job_resources):
        yield Check("Slurm partitions", "unknown", "The jobs name a cluster, whose partitions are not checked.")
    else:
        yield run_check("Slurm partitions", lambda: _verify_partitions(job_resources))
    accounts = {
        name for resources in job_resources for name in re.findall(r"[^,\s]+", resources.get("slurm_account", ""))
    }
    yield from map(_check_account, sorted(accounts))
    if not accounts:
        yield Check("Slurm account", "unknown", "The profile sets no `account`, so Slurm uses your default, if any.")


def _verify_partitions(job_resources: list[dict[str, str]]) -> str:
    """Return the partitions that the jobs request. Raise if one does not exist, or lacks the GPUs that a job needs."""
    gres_by_partition, default_partition = _list_partitions()
    used_partitions = set()
    for resources in job_resources:
        advice_prefix = f"Set `{'gpu' if 'gpu' in resources else 'cpu'}_partition` in the profile to one of"
        # An empty GRES column means that it is unknown; nodes without GRES print "(null)".
        candidates = [
            name for name, gres in gres_by_partition.items() if "gpu" not in resources or "gpu" in gres or not gres
        ]
        advice = f"{advice_prefix}: {', '.join(candidates) or '(none has GPUs)'}."
        if not (partition_list := resources.get("slurm_partition", default_partition)):
            raise UserError(f"Slurm has no default partition. {advice}")
        if unknown_names := [name for name in partition_list.split(",") if name not in gres_by_partition]:
            raise UserError(f"Slurm has no partition `{unknown_names[0]}`. {advice}")
        if set(candidates).isdisjoint(partition_list.split(",")):
            raise UserError(f"The Slurm partition `{partition_list}` has no GPUs. {advice}")
        used_partitions.add(partition_list)
    return ", ".join(sorted(used_partitions))


def _list_partitions() -> tuple[dict[str, str], str]:
    """Return the generic resources of each partition's nodes, and the default partition's name or ""."""
    try:
        result = subprocess.run(_SINFO_COMMAND, capture_output=True, text=True, timeout=_SINFO_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise UserError(f"sinfo did not respond in {_SINFO_TIMEOUT_SECONDS} s. Check the Slurm controller.") from None
    if result.returncode:
        raise UserError(f"sinfo failed: {result.stderr.strip()}. Check the Slurm controller.")
    gres_by_partition: dict[str, str] = {}
    default_partition = ""
    for name, *gres in map(str.split, result.stdout.strip().splitlines()):  # a line for each kind of node
        if name.endswith("*"):
            default_partition = name = name.removesuffix("*")
        gres_by_partition[name] = gres_by_partition.get(name, "") + "".join(gres)
    return gres_by_partition, default_partition


def _check_account(account: str) -> Check:
    """Validate `account` with the function that Snakemake's Slurm plugin calls before it submits a job."""
    from snakemake_executor_plugin_slurm.accounts import validate_account  # the plugin may not be installed
    from snakemake_interface_common.exceptions import WorkflowError

    try:
        if validate_account(account, logging.getLogger(__name__)):
            return Check("Slurm account", "passed", account)
    except (WorkflowError, OSError) as error:
        return Check("Slurm account", "failed", f"{error}. Correct `account` in the profile.")
    return Check("Slurm account", "unknown", f"Slurm lists no accounts, so `{account}` is not checked.")
