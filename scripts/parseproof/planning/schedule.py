"""The jobs that Snakemake has decided to run, as plain data for the pre-run checks, `parseproof plan` and `prepare`."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from parseproof.planning.steps import Step

# If this environment variable is set, a dry run writes its schedule to the file that it names.
SCHEDULE_FILE_VARIABLE = "PARSEPROOF_SCHEDULE_FILE"
# The requested executor's name. cli/launcher.py sets it, because Snakemake replaces the executor in a dry run.
_EXECUTOR_VARIABLE = "PARSEPROOF_EXECUTOR"
_INFERENCE_STEPS = ("infer_shard", "infer_together", "convert_shard")  # the steps that send requests to a model
_SLURM_RESOURCES = ("slurm_partition", "slurm_account", "slurm_cluster", "cluster", "clusters", "gpu")


@dataclass(frozen=True, kw_only=True)
class ScheduledJob:
    step_name: str  # the function that the job calls; empty for a rule that calls none
    wildcards: dict[str, str]
    outputs: list[str]
    environment: str | None  # NAME of its conda environment file, envs/NAME.yaml
    slurm_resources: dict[str, str] | None  # None unless it is submitted to Slurm


@dataclass(frozen=True, kw_only=True)
class Schedule:
    jobs: list[ScheduledJob]
    is_local: bool = True  # False if an executor runs jobs on other machines
    environments_directory: str | None = None  # None if Snakemake deploys no environments
    environments: list[str]  # conda environment names, also of up-to-date jobs, since Snakemake builds those too

    @classmethod
    def from_workflow(cls, workflow: Any) -> Self:
        executor = os.environ.get(_EXECUTOR_VARIABLE) if workflow.dryrun else workflow.executor_plugin.name
        deployment = workflow.deployment_settings
        uses_conda = any(method.name == "CONDA" for method in deployment.deployment_method)
        jobs = [
            ScheduledJob(
                step_name=_get_step_name(job.rule),
                wildcards=dict(job.wildcards_dict),
                outputs=list(map(str, job.output)),
                environment=_get_environment_name(job),
                slurm_resources=_get_slurm_resources(job, workflow) if executor == "slurm" else None,
            )
            for job in workflow.dag.needrun_jobs()
        ]
        return cls(
            jobs=jobs,
            is_local=executor in (None, "", "local"),
            environments_directory=str(deployment.conda_prefix or ".snakemake/conda") if uses_conda else None,
            environments=sorted(set(filter(None, map(_get_environment_name, workflow.dag.jobs)))),
        )

    @classmethod
    def from_file(cls, path: Path) -> Self:
        fields = json.loads(path.read_text())
        return cls(**fields | {"jobs": [ScheduledJob(**job) for job in fields["jobs"]]})

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)))

    def list_wildcard_values(self, wildcard: str, *step_names: str) -> list[str]:
        """Return the distinct values of `wildcard` in the jobs of `step_names` that have this wildcard."""
        return sorted(
            {job.wildcards[wildcard] for job in self.jobs if job.step_name in step_names and wildcard in job.wildcards}
        )

    def list_inference_models(self) -> list[str]:
        return self.list_wildcard_values("model", *_INFERENCE_STEPS)

    def is_current(self, path: str) -> bool:
        """Return whether the output file `path` exists, and no job will replace it."""
        return Path(path).exists() and not any(path in job.outputs for job in self.jobs)


def _get_step_name(rule: Any) -> str:
    """Return the name of the function that `rule` calls. Unlike `rule.name`, an importing workflow cannot change it."""
    step = rule.params.get("step")
    return step.function.partition(":")[2] if isinstance(step, Step) else ""


def _get_environment_name(job: Any) -> str | None:
    spec = job.conda_env_spec
    return Path(spec.file.get_path_or_uri(secret_free=True)).stem if spec and spec.is_file else None


def _get_slurm_resources(job: Any, workflow: Any) -> dict[str, str] | None:
    if job.rule.norun or job.rule.name in workflow._localrules:  # `norun`: a target rule, which has no command
        return None
    # Not `job.resources`, which would cache the values before the job's inputs exist.
    resources = job.rule.expand_resources(job.wildcards_dict, job.input, job.attempt)
    return {name: str(value) for name in _SLURM_RESOURCES if (value := resources.get(name))}
