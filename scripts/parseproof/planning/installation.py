"""Find the conda environments that scheduled jobs lack, estimate disk usage, and check the programs that jobs call."""

import asyncio
import shutil
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import msgspec
from msgspec import Struct

from parseproof.environments.build import get_shared_prefix, is_built, read_packaged_pins
from parseproof.errors import UserError
from parseproof.execution.plugins import is_custom_plugin
from parseproof.formats.pages import Source
from parseproof.formats.replies import Program
from parseproof.inference.backends.program import ProgramBackend
from parseproof.inference.requests import ClientConfig
from parseproof.planning.checks import Check, run_check
from parseproof.planning.plan import Plan
from parseproof.planning.programs import get_program_environment, get_program_settings
from parseproof.planning.schedule import Schedule
from parseproof.planning.settings import StepSettings
from parseproof.serving.vllm_runtime import get_environment_prefix
from parseproof.serving.vllm_settings import VllmServer
from parseproof.storage import read_json

# Disk usage by environment name, from `du` and rounded up; vLLM's is an estimate. Environments share files through
# hard links, so a sum of these is an upper bound.
_ENVIRONMENT_SIZES_GB = {
    "client": 0.6,
    "core": 0.6,
    "documents": 0.9,
    "download": 0.4,
    "inspect": 0.5,
    "local": 0.9,
    "olmocr": 1.1,
    "pages": 0.6,
    "parsebench": 0.7,
    "pipelines": 1.8,
    "pulsebench": 0.9,
    "transformers-cpu": 1.8,
    "vllm": 10.0,
}


class MissingEnvironment(Struct):
    name: str
    bytes: int | None  # its estimated disk usage, if known


class DiskUsage(Struct):
    """The space on one file system. Page images and results are not included."""

    contents: list[str]  # descriptions of what is stored there, such as "environments"
    needed_bytes: int = 0
    free_bytes: int = 0
    has_unknown_sizes: bool = False  # if True, `needed_bytes` omits some of the contents


def find_environment_python(name: str, schedule: Schedule) -> Path | None:
    """Return the interpreter of the environment `envs/<name>.yaml`, or None if that environment is not built."""
    if schedule.environments_directory is None:  # Snakemake runs without conda
        return Path(sys.executable)
    prefix = get_shared_prefix(read_packaged_pins(name), Path(schedule.environments_directory))
    return prefix / "bin" / "python" if is_built(prefix) else None


def list_missing_environments(plan: Plan, schedule: Schedule) -> list[MissingEnvironment]:
    names = [name for name in schedule.environments if not find_environment_python(name, schedule)]
    for model in schedule.list_wildcard_values("model", "prepare_vllm"):
        server = msgspec.convert(plan.models[model]["server"], VllmServer)
        # With `server.python`, the user supplies an interpreter that has vLLM.
        if not (server.python or _is_vllm_built(plan, schedule, model, server)):
            names.append(server.environment)
    sizes = {name: _ENVIRONMENT_SIZES_GB.get("vllm" if name.startswith("vllm") else name) for name in names}
    return [MissingEnvironment(name, None if size is None else round(size * 1e9)) for name, size in sizes.items()]


def _is_vllm_built(plan: Plan, schedule: Schedule, model: str, server: VllmServer) -> bool:
    """Return whether the vLLM environment of `model` exists.

    If the weights contain a vLLM plugin, the environment's path depends on their digests, so it counts as missing until
    they are downloaded.
    """
    weights_path = f"resources/models/{model}/weights.json"
    if server.plugin and not schedule.is_current(weights_path):
        return False
    # Without a plugin, `get_environment_prefix` ignores `weights`.
    weights = read_json(Path(weights_path), Source) if server.plugin else Source(root="", origin="")
    base_directory = plan.config["paths_from"]  # of the config's relative paths
    requirements = Path(base_directory, Path(server.requirements).expanduser()) if server.requirements else None
    environments_directory = Path(schedule.environments_directory or ".snakemake/conda")
    try:
        return is_built(get_environment_prefix(server, weights, requirements, environments_directory))
    except UserError:  # the file of pinned requirements does not exist, which `checks.py` reports
        return False


def compute_disk_usage(items: Iterable[tuple[str, Path, int | None]]) -> list[DiskUsage]:
    """Sum `items`, each a description, a directory and a size in bytes or None, by file system."""
    usage_by_device: dict[int, DiskUsage] = {}
    for description, directory, size in items:
        existing_directory = find_existing_directory(directory)
        free_bytes = shutil.disk_usage(existing_directory).free
        usage = usage_by_device.setdefault(existing_directory.stat().st_dev, DiskUsage([], free_bytes=free_bytes))
        usage.contents = list(dict.fromkeys([*usage.contents, description]))
        usage.needed_bytes += size or 0
        usage.has_unknown_sizes |= size is None
    return list(usage_by_device.values())


def find_existing_directory(directory: Path) -> Path:
    """Return `directory` or its nearest ancestor that exists."""
    directory = directory.expanduser().absolute()
    return next(filter(Path.exists, [directory, *directory.parents]))


def check_scorer_programs(plan: Plan, schedule: Schedule) -> Iterator[Check]:
    """Look for the system program, such as TeX, that a benchmark's scorer needs according to its `requirements.py`.

    A run tests the program fully in the rule `check_scorer`, before inference, if the selected pages need it.
    """
    for dataset in schedule.list_wildcard_values("dataset", "check_scorer", "score_pages"):
        entry = plan.get_benchmark(dataset)
        module_name = f"parseproof.suites.{entry['suite']}.requirements"
        if is_custom_plugin(entry["suite"]) or not find_spec(module_name):
            continue
        requirements = import_module(module_name)
        check = run_check(requirements.NAME, partial(requirements.find_program, entry["options"]), is_fatal=False)
        if check.status == "failed" and not schedule.is_local:
            check = Check(
                check.name,
                "unknown",
                "The program is not on this node. The compute nodes that run scoring jobs must have it.",
            )
        yield check


def check_parser_programs(plan: Plan, schedule: Schedule) -> Iterator[Check]:
    """Call the `program.check` function of each model's parser plugin, which validates options and API keys.

    A run calls it too, before its first page.
    """
    for model in schedule.list_inference_models():
        if plan.get_backend_kind(model) != "program":  # a program is a library or a command that the parser calls
            continue
        entry, directory = plan.models[model], plan.config["paths_from"]
        settings = get_program_settings(entry, directory)
        if not (check_function := settings["program"].get("check")):
            continue
        python = settings["program"].get("python") or find_environment_python(get_program_environment(entry), schedule)
        if python:
            program = Program(plugin=settings["plugin"], python=str(python), check=check_function, directory=directory)
            yield _check_program(plan, model, program)
        else:
            yield Check(
                "Program",
                "unknown",
                f"The API keys and options of `{model}` can be checked after `parseproof prepare`.",
            )


def _check_program(plan: Plan, model: str, program: Program) -> Check:
    def verify_program() -> str:
        config = msgspec.convert(StepSettings(plan).get_client_config(model), ClientConfig)
        backend = ProgramBackend(program, plan.models[model].get("options") or {}, config, core_count=1)
        try:
            asyncio.run(backend.start_workers())
        finally:
            backend.close()
        return f"`{model}` is set up"

    return run_check("Program", verify_program)
