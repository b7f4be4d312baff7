"""Provide a benchmark's dataset, scorer checkout and page catalog by calling step functions, without Snakemake.

`entry` is the benchmark's section of the config, and `suite` is the `suite.yaml` of the plugin that implements it.
"""

import os
import subprocess
from pathlib import Path
from typing import Any

from parseproof.environments.build import DEFAULT_ENVIRONMENTS_DIRECTORY, ensure_environment_python
from parseproof.errors import UserError
from parseproof.execution.step_environment import STEP_VARIABLES
from parseproof.execution.workers import Interpreter, ResourceLimits, TaskFailure, WorkerPool
from parseproof.formats.pages import CatalogPage, Source
from parseproof.planning.config import Config
from parseproof.provenance.code import PACKAGE_DIRECTORY
from parseproof.storage import read_json, read_rows, write_json
from parseproof.storage.fingerprint import require_path
from parseproof.storage.hashes import hash_value
from parseproof.storage.locks import acquire_lock

DOWNLOAD_DIRECTORY = DEFAULT_ENVIRONMENTS_DIRECTORY.with_name("benchmarks")  # shared by all working directories
_ACTIVATE_SCRIPT = PACKAGE_DIRECTORY / "environments/bin/activate"


def build_interpreter(environment: str) -> Interpreter:
    """Return the interpreter of the conda `environment`, built if necessary, with a Snakemake job's variables."""
    python = ensure_environment_python(environment)
    script = ["bash", "-c", '. "$0" >&2; env -0', str(_ACTIVATE_SCRIPT), str(python.parents[1])]
    activated_environment = os.fsdecode(subprocess.run(script, capture_output=True, check=True).stdout)
    variables = dict(pair.split("=", 1) for pair in activated_environment.split("\0")[:-1])
    return Interpreter(python, variables=dict(variables.items() - os.environ.items()) | STEP_VARIABLES)


def resolve_dataset(name: str, entry: Config, suite: Config, scratch_directory: Path) -> Source:
    """Locate the dataset of the benchmark `name`.

    It is the first of: the entry's `path`, the synthetic pages that `sample` requests, a download by an earlier
    workflow run in the current directory, or a download into the shared cache.
    """
    if entry.get("path"):
        require_path(Path(entry["path"]))
        return Source(root=str(Path(entry["path"]).absolute()), origin="local path")
    if entry.get("sample"):
        source = scratch_directory / "sample.json"
        settings = {"suite": entry["suite"], "root": str(scratch_directory / "sample"), "source": str(source)}
        run_step_in_environment(suite["environments"]["pages"], "datasets.catalog:write_sample", settings)
        return read_json(source, Source)
    requested_source = {"repo": entry["repo"], "revision": entry["revision"]}
    if (source := Path("resources/sources", f"{name}.json")).is_file():
        downloaded_source = read_json(source, Source)
        if {
            "repo": downloaded_source.origin,
            "revision": downloaded_source.revision,
        } == requested_source and _has_all_files(downloaded_source):
            return Source(
                root=str(Path(downloaded_source.root).absolute()),
                origin=downloaded_source.origin,
                revision=downloaded_source.revision,
            )
    return _download("downloads.hub:fetch_dataset", requested_source | {"allow_patterns": suite["download"]})


def resolve_scorer_checkout(entry: Config, scratch_directory: Path) -> Source | None:
    """Clone or validate the official scorer's repository. Return None if the benchmark needs none."""
    if not (requested_source := entry.get("scorer")):
        return None
    if not requested_source.get("path"):
        return _download("downloads.checkout:fetch_checkout", requested_source)
    run_step_in_environment(
        "download",
        "downloads.checkout:fetch_checkout",
        requested_source | {"source": str(scratch_directory / "checkout.json")},
    )
    return read_json(scratch_directory / "checkout.json", Source)


def list_pages(entry: Config, suite: Config, dataset: Source, scratch_directory: Path) -> list[CatalogPage]:
    """Return the benchmark's pages, except those that are scored with another page, which `part_of` names."""
    write_json(source := scratch_directory / "source.json", dataset)
    settings = {"source": str(source), "catalog": str(scratch_directory / "catalog.jsonl"), "suite": entry["suite"]}
    expected_page_count = None if entry.get("path") else entry.get("expected_pages")
    step_function = "datasets.catalog:write_catalog"
    run_step_in_environment(
        suite["environments"]["pages"],
        step_function,
        settings | {"selection": {}, "expected_pages": expected_page_count},
    )
    return [page for page in read_rows(scratch_directory / "catalog.jsonl", CatalogPage) if not page.part_of]


def _download(step_function: str, settings: dict[str, Any]) -> Source:
    """Run the download `step_function`, which writes its record to `source`. A lock prevents duplicate downloads."""
    source = DOWNLOAD_DIRECTORY / f"{hash_value([step_function, settings])[:16]}.json"
    with acquire_lock(source.with_suffix(".lock")):
        if not (source.is_file() and _has_all_files(read_json(source, Source))):
            run_step_in_environment("download", step_function, settings | {"source": str(source)})
    return read_json(source, Source)


def _has_all_files(source: Source) -> bool:
    """Return whether the root of `source` exists, and each file that it has a digest for."""
    return all(Path(source.root, name).exists() for name in [".", *source.sha256])


def run_step_in_environment(environment: str, step_function: str, settings: dict[str, Any]) -> None:
    """Call `step_function`, a "module:function" under `parseproof`, with `settings`, in the conda `environment`."""
    no_limits = ResourceLimits(timeout_seconds=float("inf"), memory_mb=0)
    with WorkerPool(worker_count=1, limits=no_limits, interpreter=build_interpreter(environment)) as pool:
        result = pool.submit("parseproof.execution.step:call_step", f"parseproof.{step_function}", settings).result()
    if isinstance(result, TaskFailure):
        raise UserError(result.cause)
