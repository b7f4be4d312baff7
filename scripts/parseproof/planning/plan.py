"""Derive the settings of a dataset, a model and a mode from the config.

A dataset is a benchmark, a subset of its pages (`<benchmark>-smoke`), or the user's documents. A pass is one kind of
request, such as `page` or `crop`, and a mode is a named set of passes. A suite is a benchmark's plugin, and a model's
`protocol` is its parser plugin. A model's entry is its section of the config.
"""

from pathlib import Path
from typing import Any

from parseproof.errors import UserError
from parseproof.execution.plugins import is_custom_plugin
from parseproof.planning.config import (
    DOCUMENTS_DATASET,
    SERVER_KINDS,
    SMOKE_SUFFIX,
    Config,
    get_backend_kind,
    is_published_download,
    list_mode_names,
    read_suite,
    require_choice,
)
from parseproof.planning.config_files import read_packaged_yaml
from parseproof.planning.parsers import read_parser
from parseproof.provenance.code import PACKAGE_DIRECTORY

# The keys of a model entry's `repairs`: corrections for blank or rotated pages, and looping or truncated responses.
REPAIR_NAMES = ("blank", "rotation", "loops", "truncation")


class Plan:
    """Provides lookups in a config that `load_config` has returned."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.models: dict[str, Config] = config["models"]
        self.benchmarks: dict[str, Config] = config["benchmarks"]
        self._page_selection = {key: config[key] for key in ("keys", "subsets", "limit") if config[key]}
        self.datasets = [self.get_dataset_name(name) for name in self.benchmarks]
        self.mode_names = list_mode_names(self.models)
        # `<dataset>/<model>` of the first selected run. Symbolic links such as results/single/score point into it.
        self.primary_run = f"{self.get_dataset_name(config['benchmark'])}/{config['model']}"

    def get_dataset_name(self, benchmark: str) -> str:
        """Return `benchmark`, with the suffix `-smoke` if the config selects a subset of the pages."""
        return benchmark + SMOKE_SUFFIX if self._page_selection else benchmark

    def get_benchmark_name(self, dataset: str) -> str:
        return dataset.removesuffix(SMOKE_SUFFIX)

    def get_benchmark(self, dataset: str) -> Config:
        return self.benchmarks[self.get_benchmark_name(dataset)]

    def get_suite(self, dataset: str) -> Config:
        """Return the suite's `suite.yaml`, or `convert/conventions.yaml` for the user's documents."""
        if dataset == DOCUMENTS_DATASET:
            return read_packaged_yaml(PACKAGE_DIRECTORY / "convert" / "conventions.yaml")
        return read_suite(self.get_benchmark(dataset)["suite"])

    def get_suite_modules(self, dataset: str, module_name: str) -> list[str]:
        """Return the suite's module `module_name`, or its directory if it is a custom plugin."""
        suite = self.get_benchmark(dataset)["suite"]
        return [suite if is_custom_plugin(suite) else f"suites.{suite}.{module_name}"]

    def has_leaderboard(self, dataset: str) -> bool:
        """Return whether the benchmark has a git checkout of its scorer, from which a leaderboard can be read."""
        return bool(self.get_benchmark(dataset).get("scorer") and self.get_suite(dataset).get("leaderboard"))

    def is_published_download(self, model: str) -> bool:
        """Return whether the predictions of `model` are downloaded from a public leaderboard's repository."""
        return is_published_download(model, self.models[model])

    def get_parser(self, model: str) -> Config:
        """Return the `parser.yaml` of the model's parser."""
        return read_parser(self.models[model]["protocol"])

    def get_parser_modules(self, model: str) -> list[str]:
        """Return the module of the model's parser, or its directory if it is a custom plugin."""
        protocol = self.models[model]["protocol"]
        return [protocol if is_custom_plugin(protocol) else f"parsers.{protocol}.parser"]

    def get_selection(self, dataset: str) -> Config:
        """Return the config's `keys`, `subsets` and `limit` that apply to `dataset`, or `{}` for all pages."""
        return self._page_selection if dataset.endswith(SMOKE_SUFFIX) else {}

    def get_backend_kind(self, model: str) -> str:
        """Return the kind of backend that produces the output of `model`, such as "endpoint" or "vllm".

        The kinds "predictions" and "replies" import saved predictions and saved responses, and run no model.
        """
        return get_backend_kind(self.models[model])

    def list_models_with_backend(self, *backend_kinds: str) -> list[str]:
        return [name for name in self.models if self.get_backend_kind(name) in backend_kinds]

    def list_models_without_backend(self, *backend_kinds: str) -> list[str]:
        return [name for name in self.models if self.get_backend_kind(name) not in backend_kinds]

    def get_gpu_count(self, model: str) -> int:
        is_launched = self.get_backend_kind(model) in SERVER_KINDS
        return int(self.models[model]["server"].get("gpus", 0)) if is_launched else 0

    def list_modes(self, model: str) -> list[str]:
        """Return the modes that `model` supports."""
        if self.get_backend_kind(model) == "predictions":
            return ["single"]
        return list(self.get_parser(model)["modes"])

    def get_default_mode(self, model: str) -> str:
        return (
            "single" if self.get_backend_kind(model) == "predictions" else str(self.get_parser(model)["default_mode"])
        )

    def list_passes(self, model: str, mode: str) -> list[str]:
        return [] if self.get_backend_kind(model) == "predictions" else list(self.get_parser(model)["modes"][mode])

    def list_configured_modes(self, model: str) -> list[str]:
        """Return the modes of `model` that the config's `modes` selects (null selects all), or else `single`."""
        if self.config["modes"] == "default":
            return [self.get_default_mode(model)]
        return [mode for mode in self.list_modes(model) if mode in (self.config["modes"] or [mode])] or ["single"]

    def require_mode(self, model: str, mode: str) -> None:
        """Raise a `UserError` unless `model` can run in `mode`."""
        require_choice(mode, self.mode_names, "The mode")
        saved_run = self.models[model].get("replies")  # the directory of a run whose responses are imported
        if saved_run and not Path(saved_run, "contract.json").exists():
            raise UserError(f"{saved_run} contains no run. Finish that run first, or correct `models.{model}.replies`.")
        if mode in (supported_modes := self.list_modes(model)):
            return
        if self.get_backend_kind(model) == "predictions":
            reason = "it imports saved predictions"
        else:
            required_passes = next(
                modes[mode] for other in self.models if mode in (modes := self.get_parser(other)["modes"])
            )
            missing_pass = next((name for name in required_passes if name not in self.models[model]["passes"]), None)
            reason = f"the {self.models[model]['protocol']} protocol has no {missing_pass or 'such'} pass"
        raise UserError(f"Model `{model}` has no mode `{mode}`: {reason}. Use {' or '.join(supported_modes)}.")

    def get_repairs(self, dataset: str, model: str) -> dict[str, bool]:
        """Return whether each repair is enabled. By default they are on for the user's documents only."""
        return dict.fromkeys(REPAIR_NAMES, dataset == DOCUMENTS_DATASET) | dict(self.models[model].get("repairs", {}))

    def needs_images(self, dataset: str, model: str) -> bool:
        """Return whether this run needs the benchmark's page images, for the model or for the repairs."""
        entry, repairs = self.models[model], self.get_repairs(dataset, model)
        if self.get_backend_kind(model) == "predictions":
            return False
        # A parser with a `program` and no server is a library, which reads the page's source file. A suite whose
        # rendering is slow sets `slow_images`, to render nothing for a model that renders its own images.
        renders_own_images = entry.get("rendering") or ("program" in self.get_parser(model) and not entry.get("server"))
        return (
            not (renders_own_images and self.get_suite(dataset).get("slow_images"))
            or repairs["blank"]
            or repairs["rotation"]
        )

    def get_request_settings(self, dataset: str, model: str) -> Config:
        """Return every setting that can change a response."""
        entry, suite = self.models[model], self.get_suite(dataset)
        passes: dict[str, Any] = {}
        for name, request in entry["passes"].items():
            passes[name] = {"prompt": suite["prompt"], "image_first": suite.get("image_first", False)} | request
            sampling = {"seed": entry["seed"]} | request.get("sampling", {})
            if sampling.get("max_completion_tokens"):  # APIs reject a request that has both
                sampling.pop("max_tokens", None)
            passes[name]["sampling"] = {field: value for field, value in sampling.items() if value is not None}
        return {
            "protocol": entry["protocol"],
            "served_name": entry["served_name"],
            "passes": passes,
            "repairs": self.get_repairs(dataset, model),
            # Whether requests may use vLLM's extra fields, which hosted APIs reject.
            "vllm_fields": self.get_backend_kind(model) == "vllm" or self.get_parser(model)["vllm_fields"],
            **{key: entry[key] for key in ("rendering", "options") if entry.get(key)},
        }

    def get_conventions(self, dataset: str) -> Config:
        """Return the Markdown output options that the benchmark's scorer expects."""
        return self.get_suite(dataset).get("conventions") or {}

    def keeps_duplicates(self, dataset: str, mode: str) -> bool:
        """Return whether predictions keep both versions of a region parsed from the page and from a crop."""
        return mode != "single" and self.get_conventions(dataset).get("merge", "alternatives") == "alternatives"
