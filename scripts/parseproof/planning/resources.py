"""Allocate one machine's cores, GPUs and endpoints to jobs. On a cluster, the scheduler does this instead."""

import os
from collections.abc import Callable, Iterable
from typing import Any

from parseproof.planning.plan import Plan
from parseproof.planning.steps import Wildcards
from parseproof.storage.hashes import hash_value


class LocalResources:
    """Provides the `threads` and `resources` values of the inference and report rules.

    `plan` has the configured models, each an entry under `models` in the config. `workflow` is Snakemake's object.
    """

    def __init__(self, plan: Plan, workflow: Any) -> None:
        self.plan, self._workflow = plan, workflow
        # Resources that one job holds at a time: the machine's GPUs, and each endpoint, to respect its `concurrency`.
        self._models_by_resource = {"local_gpus": [model for model in plan.models if plan.get_gpu_count(model)]}
        self._models_by_resource |= {
            f"endpoint_{index}": models for index, models in enumerate(_group_by_served_model(plan))
        }
        # `report_slots` lets one report job run at a time.
        for name in (*self._models_by_resource, "report_slots"):
            workflow.register_resource(name, 1)
        # The number of cores that a job with `threads: 0` may use.
        os.environ["PARSEPROOF_CORES"] = str(workflow.resource_settings.cores or 0)

    def get_inference_threads(self, max_threads: int) -> Callable[[Wildcards], int]:
        """Return a `threads` function. A job that waits on an endpoint or a GPU reserves no core."""
        return lambda wildcards: 0 if self._is_io_bound(wildcards) else max_threads

    def get_report_threads(self, max_threads: int) -> Callable[[Wildcards], int]:
        """Return a `threads` function. Locally, reports reserve no core, so one can overlap the next scoring job."""
        return lambda _: 0 if self._is_local() else max_threads

    def get_inference_resources(self) -> dict[str, Callable[[Wildcards], int]]:
        """Return the `resources` of an inference rule: for each name, a function that gives the units a job needs."""

        def create_resource_function(name: str) -> Callable[[Wildcards], int]:
            return lambda wildcards: int(self._uses_resource(name, wildcards))

        return {name: create_resource_function(name) for name in self._models_by_resource} | {
            "gpu": lambda wildcards: self.plan.get_gpu_count(wildcards.model),
            # A parser on the local CPU takes the slot, because a concurrent report would distort its measured speed.
            "report_slots": lambda wildcards: int(self._is_local() and not self._is_io_bound(wildcards)),
        }

    def list_exclusive_resources(self, jobs: Iterable[Any]) -> set[str]:
        """Return a lock name for each set of GPUs or served model that `jobs` use, the same in every process."""
        models = {job.wildcards.model for job in jobs for name in self._models_by_resource if job.resources.get(name)}
        return set(map(self._get_global_resource_name, models))

    def _get_global_resource_name(self, model: str) -> str:
        if self.plan.get_gpu_count(model):
            variables = {**os.environ, **self.plan.models[model]["server"].get("env", {})}
            return f"the GPUs ({variables.get('CUDA_VISIBLE_DEVICES', 'all')}) of {os.uname().nodename}"
        url, name = _get_served_model(self.plan.models[model])
        return f"the served model {name} ({hash_value(url)[:8]})"

    def _is_io_bound(self, wildcards: Wildcards) -> bool:
        return any(self._uses_resource(name, wildcards) for name in self._models_by_resource)

    def _uses_resource(self, name: str, wildcards: Wildcards) -> bool:
        return self._is_local() and wildcards.model in self._models_by_resource[name]

    def _is_local(self) -> bool:
        """Return whether this process schedules jobs on this machine: not on a cluster, and not in a dry run."""
        return bool(self._workflow.is_main_process and not self._workflow.non_local_exec_or_dryrun)


def _group_by_served_model(plan: Plan) -> list[list[str]]:
    """Group the names of the model entries that have the same endpoint and `served_name`.

    If such entries ran concurrently, they would compete for the server and pay twice for equal requests.
    """
    groups: dict[tuple[str, str], list[str]] = {}
    for name in plan.list_models_with_backend("endpoint"):
        groups.setdefault(_get_served_model(plan.models[name]), []).append(name)
    return list(groups.values())


def _get_served_model(entry: dict[str, Any]) -> tuple[str, str]:
    """Return the endpoint URL and the served model name of `entry`."""
    return entry["endpoint"].rstrip("/"), entry["served_name"]
