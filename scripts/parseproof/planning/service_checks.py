"""Check access to the Hugging Face Hub, git repositories and model endpoints before a run. No page is sent."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from parseproof.downloads.checkout import require_repository_access
from parseproof.downloads.hub import DownloadSize, inspect_repository
from parseproof.downloads.weights import IGNORED_PATTERNS
from parseproof.errors import UserError
from parseproof.inference.backends.openai import OpenAIBackend
from parseproof.inference.backends.retries import UnavailableError
from parseproof.inference.cache_keys import compute_address_key
from parseproof.inference.requests import ClientConfig, EncodedImage
from parseproof.planning.checks import Check, has_cached_responses, run_check
from parseproof.planning.config import Config
from parseproof.planning.plan import Plan
from parseproof.planning.programs import get_program_checkout
from parseproof.planning.schedule import Schedule
from parseproof.planning.settings import StepSettings
from parseproof.serving.server import Server, read_api_key


@dataclass(frozen=True)
class Download:
    """A repository that a scheduled job will download, with the result of checking access to it."""

    repo: str
    revision: str
    size: DownloadSize | None  # None for a git repository, or if the `access` check did not pass
    access: Check


def inspect_downloads(plan: Plan, schedule: Schedule) -> list[Download]:
    """Return the downloads of the jobs in `schedule`, without downloading any file."""
    downloads = []
    for model in schedule.list_wildcard_values("model", "fetch_weights"):
        weights = plan.models[model].get("weights", {})
        if weights.get("repo") and not weights.get("path"):
            download = _inspect_hub(
                weights, "model", allow_patterns=None, ignore_patterns=[*weights.get("ignore", ()), *IGNORED_PATTERNS]
            )
            downloads.append(replace(download, access=replace(download.access, model=model)))
    for benchmark in schedule.list_wildcard_values("benchmark", "fetch_dataset"):
        download = _inspect_hub(
            plan.benchmarks[benchmark],
            "dataset",
            allow_patterns=plan.get_suite(benchmark)["download"],
            ignore_patterns=None,
        )
        downloads.append(replace(download, access=replace(download.access, benchmark=benchmark)))
    for benchmark in schedule.list_wildcard_values("benchmark", "fetch_checkout"):
        if not (scorer := plan.benchmarks[benchmark]["scorer"]).get("path"):
            download = _inspect_git(scorer["repo"], scorer.get("revision", "HEAD"), config_key="scorer")
            downloads.append(replace(download, access=replace(download.access, benchmark=benchmark)))
    for model in schedule.list_wildcard_values("model", "fetch_checkout"):
        if not (checkout := get_program_checkout(plan.models[model])).get("path"):
            download = _inspect_git(checkout["repo"], checkout["revision"], config_key="checkout")
            downloads.append(replace(download, access=replace(download.access, model=model)))
    for model in schedule.list_wildcard_values("model", "fetch_published_predictions"):
        access = Check(
            "Hub access", "unknown", f"The repository of `{model}` is unknown until the leaderboard is cloned."
        )
        downloads.append(Download(f"the predictions of {model}", "the leaderboard's revision", None, access))
    return downloads


def _inspect_hub(
    entry: Config, repo_type: str, allow_patterns: list[str] | None, ignore_patterns: list[str] | None
) -> Download:
    repo, revision = entry["repo"], entry["revision"]
    try:
        size = inspect_repository(repo, repo_type, revision, allow_patterns, ignore_patterns)
    except UserError as error:
        return Download(repo, revision, None, Check("Hub access", "failed", str(error)))
    return Download(repo, size.commit, size, Check("Hub access", "passed", repo))


def _inspect_git(repo: str, revision: str, config_key: str) -> Download:
    def verify_access() -> str:
        require_repository_access(repo, config_key)
        return repo

    return Download(repo, revision, None, run_check("Git access", verify_access))


def check_servers(plan: Plan, schedule: Schedule) -> Iterator[Check]:
    """Check the API key and the endpoint of each model that has an inference job in `schedule`."""
    for model in schedule.list_inference_models():
        if plan.get_backend_kind(model) in ("endpoint", "command"):  # a server at a URL, or one that a command starts
            # The server is contacted at the first cache miss, so cached responses can be scored again without it.
            # Cache files are matched by the endpoint's hash too, because the model entry may have been renamed.
            address_key = compute_address_key(plan.models[model].get("endpoint") or "")
            cache_files = Path("results").glob(f"journal/*/*@{address_key}@*.jsonl")
            is_required = not (any(cache_files) or has_cached_responses(plan, model, Path("results")))
            for check in _check_server(plan, model, schedule.is_local):
                yield replace(check, model=model, is_fatal=check.is_fatal and is_required)


def _check_server(plan: Plan, model: str, is_local: bool) -> Iterator[Check]:
    """Check the API key and the endpoint of `model`. `is_local` is false if the jobs run on a cluster."""
    entry = plan.models[model]
    config = msgspec.convert(StepSettings(plan).get_client_config(model), ClientConfig)
    try:
        api_key = read_api_key(config.api_key_env)
    except UserError as error:
        api_key = None
        yield Check("API key", "failed", str(error))
    if api_key:
        yield Check("API key", "passed", f"{config.api_key_env} is set")
    if plan.get_backend_kind(model) == "endpoint":
        coroutine = _check_endpoint(Server(entry["endpoint"], api_key), entry["served_name"], config)
        with ThreadPoolExecutor() as executor:  # Snakemake calls this from its own event loop
            checks = executor.submit(asyncio.run, coroutine).result()
        # Compute nodes may reach an endpoint that the login node cannot.
        yield from (replace(check, is_fatal=check.is_fatal and is_local) for check in checks)


async def _check_endpoint(server: Server, served_name: str, config: ClientConfig) -> list[Check]:
    """Check that `server` responds to `/models`, accepts the API key, and lists `served_name`.

    A rejected key or an unlisted name is not fatal, because a run verifies both by sending a probe image.
    """
    backend = OpenAIBackend(
        server, served_name, msgspec.structs.replace(config, startup_seconds=0), probe_image=EncodedImage(b"", "")
    )
    try:
        await backend.wait_until_ready()
    except UserError as error:
        if isinstance(error.__context__, UnavailableError):
            return [Check("Endpoint", "unknown", f"{server.origin} is starting or overloaded: {error.__context__}.")]
        return [Check("Endpoint", "failed", str(error))]
    finally:
        await backend.close()
    if backend.model_list_status == 401:
        advice = f"Check the key in {config.api_key_env}." if config.api_key_env else "Set the model's `api_key_env`."
        return [
            Check("Endpoint", "failed", f"{server.origin} returns HTTP 401 for `/models`. {advice}", is_fatal=False)
        ]
    if not backend.is_model_listed:
        name_check = Check("Model name", "failed", backend.served_name_hint.strip(), is_fatal=False)
    elif backend.listed_model_count:
        name_check = Check("Model name", "passed", served_name)
    else:
        name_check = Check("Model name", "unknown", f"`/models` lists no names (HTTP {backend.model_list_status}).")
    return [Check("Endpoint", "passed", server.origin), name_check]
