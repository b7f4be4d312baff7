"""Estimate a run's pages, requests, cost and time for `parseproof plan`. An unknown value is None, never zero.

A run is one model on one dataset. A "pass" is one kind of request, such as `page` or `crop`, and a "mode" is a named
set of passes. A smoke run covers a subset of the pages. An "entry" is a model's section of the config, and a
"journal" is a file of the response cache.
"""

from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import msgspec
from msgspec import Struct

from parseproof.analysis.cost import compute_cost_summary
from parseproof.errors import UserError
from parseproof.execution.workers import Interpreter, ResourceLimits, TaskFailure, WorkerPool
from parseproof.formats.price import Price
from parseproof.formats.replies import Contract, Cost, Runtime
from parseproof.inference.cache_keys import compute_model_key
from parseproof.migrations.runs import has_legacy_journal
from parseproof.planning.checks import has_cached_responses
from parseproof.planning.config import SMOKE_SUFFIX
from parseproof.planning.inputs import RuleInputs
from parseproof.planning.installation import find_environment_python
from parseproof.planning.plan import Plan
from parseproof.planning.schedule import Schedule
from parseproof.planning.settings import StepSettings
from parseproof.planning.targets import Targets
from parseproof.serving.endpoint_urls import export_endpoint_urls
from parseproof.storage import read_json

_RESULTS_DIRECTORY = Path("results")
_WHOLE_PAGE_PASSES = {"page", "detection"}  # one request per page; other passes depend on the responses


class RunEstimate(Struct, kw_only=True):
    model: str
    benchmark: str
    modes: list[str]
    pages: int | None
    cached_responses: int | None = None
    max_cached_responses: int | None = None  # an upper bound, if `cached_responses` is unknown
    requests_to_send: int | None = None
    is_request_count_minimum: bool = False  # True if `requests_to_send` is only a lower bound
    estimated_pages: int | None = None  # the pages that may need a request, which `dollars` and `seconds` cover
    dollars: float | None = None
    cost_basis: str = ""  # what `dollars` is estimated from, or why it is unknown
    seconds: float | None = None
    time_basis: str = ""  # what `seconds` is estimated from, or why it is unknown


class _UsageSample(NamedTuple):
    """The usage of `page_count` pages, to extrapolate from."""

    basis: str  # the source of these numbers, as `parseproof plan` prints it
    cost: Cost | None
    page_count: int


def count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)


class Estimator:
    def __init__(self, plan: Plan, targets: Targets, schedule: Schedule) -> None:
        self._plan, self._targets, self._schedule = plan, targets, schedule

    def list_runs(self) -> dict[tuple[str, str], list[str]]:
        """Return the modes of each (dataset, model) that the targets request."""
        runs: dict[tuple[str, str], list[str]] = {}
        for score in self._targets.list_requested_scores():
            _, dataset, model, mode, _ = score.parts  # results/<dataset>/<model>/<mode>/score
            runs.setdefault((dataset, model), []).append(mode)
        for job in self._schedule.jobs:
            if job.step_name == "infer_shard":  # for a target that is not a score
                runs.setdefault((job.wildcards["dataset"], job.wildcards["model"]), job.wildcards["modes"].split("+"))
        return runs

    def get_page_count(self, dataset: str) -> int | None:
        """Return the page count from the catalog (the list of pages) or the config, if either has it."""
        if self._schedule.is_current(catalog := f"resources/catalogs/{dataset}.jsonl"):
            return count_lines(Path(catalog))
        benchmark, selection = self._plan.get_benchmark(dataset), self._plan.get_selection(dataset)
        if selection:  # a smoke run, whose page count is known only if it selects by `keys` alone
            return len(set(selection["keys"])) if selection.keys() == {"keys"} else None
        return None if benchmark.get("path") else benchmark.get("expected_pages")

    def estimate_run(self, dataset: str, model: str, modes: list[str], page_count: int | None) -> RunEstimate:
        estimate = RunEstimate(model=model, benchmark=dataset, modes=modes, pages=page_count)
        if self._plan.get_backend_kind(model) not in ("predictions", "replies"):  # these import saved output
            self._count_requests(estimate)
        if not self._has_inference_job(dataset, model):
            estimate.requests_to_send, estimate.is_request_count_minimum = 0, False
        if estimate.requests_to_send == 0 and not estimate.is_request_count_minimum:
            estimate.estimated_pages, estimate.dollars, estimate.seconds = 0, 0.0, 0.0
            estimate.cost_basis = estimate.time_basis = "no request is needed"
        elif estimate.estimated_pages is None:
            estimate.cost_basis = estimate.time_basis = "the page count is unknown"
        else:
            self._extrapolate(estimate, estimate.estimated_pages)
        return estimate

    def _has_inference_job(self, dataset: str, model: str) -> bool:
        return any(
            job.wildcards["model"] == model and job.wildcards.get("dataset", dataset) == dataset
            for job in self._schedule.jobs
            if job.step_name in ("infer_shard", "infer_together")
        )

    def _count_requests(self, estimate: RunEstimate) -> None:
        """Set the response and request counts of `estimate`, and `estimated_pages`."""
        dataset, model = estimate.benchmark, estimate.model
        passes = {name for mode in estimate.modes for name in self._plan.list_passes(model, mode)}
        runtime = self._find_runtime(model)
        max_cached_count = self._count_journal_rows(model, runtime)
        if runtime and max_cached_count != 0 and (counts := self._query_cache(dataset, model, estimate.modes, runtime)):
            estimate.cached_responses, estimate.requests_to_send, estimate.estimated_pages = counts
            estimate.is_request_count_minimum = bool(estimate.requests_to_send and passes - _WHOLE_PAGE_PASSES)
            return
        estimate.estimated_pages = estimate.pages
        if max_cached_count == 0:
            estimate.cached_responses = 0
        else:
            estimate.max_cached_responses = max_cached_count
        if estimate.pages is not None and max_cached_count is not None:
            whole_page_count = estimate.pages * max(1, len(passes & _WHOLE_PAGE_PASSES))
            estimate.requests_to_send = max(0, whole_page_count - max_cached_count)
            estimate.is_request_count_minimum = bool(max_cached_count or passes - _WHOLE_PAGE_PASSES)

    def _find_runtime(self, model: str) -> Runtime | None:
        """Return the record that identifies `model` in cache keys, or None if a job must create it first."""
        if self._schedule.is_current(path := f"resources/models/{model}/runtime.json"):
            return read_json(Path(path), Runtime)
        if self._plan.get_backend_kind(model) == "endpoint":  # an endpoint's identity comes from the config alone
            settings = StepSettings(self._plan).get_external_server_settings(SimpleNamespace(model=model))
            return Runtime(identity=settings["identity"], entry=model)
        return None

    def _count_journal_rows(self, model: str, runtime: Runtime | None) -> int | None:
        """Return an upper bound of the cached responses of `model`, over all benchmarks, or None if unknown."""
        if runtime is None or has_legacy_journal(_RESULTS_DIRECTORY, model):
            return None if has_cached_responses(self._plan, model, _RESULTS_DIRECTORY) else 0
        keys = {compute_model_key(identity) for identity in (runtime.identity, runtime.legacy_identity) if identity}
        return sum(count_lines(path) for key in keys for path in _RESULTS_DIRECTORY.glob(f"journal/{key}/*.jsonl"))

    def _query_cache(self, dataset: str, model: str, modes: list[str], runtime: Runtime) -> tuple[int, int, int] | None:
        """Return the counts of cached responses, of missing responses, and of pages with a missing response.

        Return None if the page images or the parser's environment do not exist yet.
        """
        plan, wildcards = self._plan, SimpleNamespace(dataset=dataset, model=model)
        inputs = RuleInputs(plan, self._targets)
        # The list of page images, and that of blank and rotated pages if the model needs it.
        files = [inputs.get_manifest(wildcards), inputs.get_inspections(wildcards) or None]
        python = find_environment_python(plan.get_parser(model)["environment"], self._schedule)
        if not (python and all(self._schedule.is_current(str(path)) for path in files if path)):
            return None
        export_endpoint_urls(plan.models)
        settings = (plan.get_request_settings(dataset, model), StepSettings(plan).get_client_config(model))
        arguments = (model, msgspec.to_builtins(runtime), *settings, modes, *files)
        with WorkerPool(1, ResourceLimits(timeout_seconds=float("inf"), memory_mb=0), Interpreter(python)) as pool:
            result = pool.submit("parseproof.inference.shard:count_cached_responses", *arguments).result()
        if isinstance(result, TaskFailure):
            raise UserError(f"Could not read the response cache of `{model}`: {result.cause}")
        cached_count, missing_count, incomplete_page_count = result
        return cached_count, missing_count, incomplete_page_count

    def _extrapolate(self, estimate: RunEstimate, page_count: int) -> None:
        """Set the cost and the time of `page_count` pages, each from the first usage sample that determines it."""
        price = msgspec.convert(self._plan.models[estimate.model].get("price"), Price | None)
        estimate.cost_basis = (
            "run a smoke run first, with --limit" if price else "the entry has no `price`, and no service reported one"
        )
        estimate.time_basis = "no published rate, and no timed smoke run (--limit, with one --mode)"
        for sample in self._list_usage_samples(estimate.benchmark, estimate.model, estimate.modes):
            summary = compute_cost_summary(
                sample.cost, price, sample.page_count, self._plan.get_gpu_count(estimate.model)
            )
            if estimate.dollars is None and summary.dollars_per_1000_pages is not None:
                estimate.dollars = round(summary.dollars_per_1000_pages * page_count / 1000, 9)
                estimate.cost_basis = sample.basis
            if estimate.seconds is None and summary.pages_per_second:
                estimate.seconds, estimate.time_basis = round(page_count / summary.pages_per_second, 3), sample.basis

    def _list_usage_samples(self, dataset: str, model: str, modes: list[str]) -> Iterator[_UsageSample]:
        """Yield the entry's price per page, then the vendor's published throughput, then a smoke run's usage."""
        plan, benchmark = self._plan, self._plan.get_benchmark_name(dataset)
        yield _UsageSample("the entry's page price", cost=None, page_count=1)

        # The modes share their whole-page requests, so the one with the most passes accounts for most of the usage.
        mode = max(reversed(modes), key=lambda name: len(plan.list_passes(model, name)))
        mode_note = f", for {mode} alone" if len(modes) > 1 else ""
        rates = plan.get_parser(model)["published"].get(model, {}).get(benchmark, {}).get("throughput")
        if rates and plan.get_backend_kind(model) == "vllm" and (rate := rates["pages_per_second"].get(mode)):
            basis = f"the vendor's {rate:g} pages/s on {rates['hardware']}{mode_note}"
            yield _UsageSample(basis, Cost(passes={}, seconds=1 / rate), page_count=1)

        smoke_run = _RESULTS_DIRECTORY / f"{benchmark}{SMOKE_SUFFIX}" / model
        paths = [
            smoke_run / name
            for name in ("contract.json", "inputs.jsonl", f"{mode}/cost.json", f"{mode}/failures.jsonl")
        ]
        if all(map(Path.exists, paths)):
            contract, inputs, cost, failures = paths  # `contract` has the run's settings, and `inputs` a row per page
            if read_json(contract, Contract).settings == plan.get_request_settings(dataset, model):
                page_count = count_lines(inputs) - count_lines(failures)
                yield _UsageSample(f"a smoke run of {page_count} pages{mode_note}", read_json(cost, Cost), page_count)
