"""The input functions of the Snakemake rules. An empty list means that the rule has no such input.

The wildcard `dataset` is a benchmark's name, with the suffix `-smoke` for a subset of its pages. `mode` names a set of
requests for each page: `single` sends only the whole page, and others add crops of it. A run is one model on one
benchmark. Saved predictions are another tool's output, which the run imports (the backend kind is "predictions").
"""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from types import SimpleNamespace

from parseproof.errors import UserError
from parseproof.formats.run_files import RUN_FILES
from parseproof.planning.plan import Plan
from parseproof.planning.steps import Wildcards
from parseproof.planning.targets import Targets
from parseproof.storage.hashes import hash_value

Paths = str | list[str]


class RuleInputs:
    def __init__(self, plan: Plan, targets: Targets) -> None:
        self.plan, self.targets = plan, targets
        # The output directory of a job that runs inference on all selected benchmarks.
        datasets_digest = hash_value(targets.datasets)[:8]
        self.shared_shard_directory = (
            f"resources/shards/{{model}}/{datasets_digest}/{{modes}}/{{shard_index}}-of-{{shard_count}}"
        )

    def get_source(self, wildcards: Wildcards) -> Paths:
        """Return the JSON file that records the location and the revision of the benchmark's data."""
        return f"resources/sources/{self.plan.get_benchmark_name(wildcards.dataset)}.json"

    def get_scorer_checkout(self, wildcards: Wildcards) -> Paths:
        """Return the JSON file that locates the scorer's git checkout, if the benchmark configures one."""
        has_checkout = self.plan.get_benchmark(wildcards.dataset).get("scorer")
        return f"resources/scorers/{self.plan.get_benchmark_name(wildcards.dataset)}.json" if has_checkout else []

    def get_leaderboard(self, wildcards: Wildcards) -> str:
        return f"resources/leaderboards/{self.plan.get_benchmark_name(wildcards.dataset)}.json"

    def get_published_download(self, wildcards: Wildcards) -> Paths:
        """Return the download record of a leaderboard row's predictions, for a `published:PIPELINE` model."""
        if not self.plan.is_published_download(wildcards.model):
            return []
        return f"resources/published/{self.plan.get_benchmark_name(wildcards.dataset)}/{wildcards.model}.json"

    def get_saved_predictions(self, wildcards: Wildcards) -> str | None:
        """Return the path of the user's saved predictions, or None if they are downloaded."""
        if self.plan.is_published_download(wildcards.model):
            return None
        return self.get_configured_path("models", wildcards.model, "predictions")

    def get_self_test_receipt(self, wildcards: Wildcards) -> Paths:
        """Return the receipt of the scorer's self-test, which must pass before inference starts."""
        return f"resources/checks/{wildcards.dataset}.receipt.json"

    def get_manifest(self, wildcards: Wildcards) -> str:
        """Return the file that lists the run's pages: as rendered images if it needs those, else as source files."""
        kind = "pages" if self.plan.needs_images(wildcards.dataset, wildcards.model) else "files"
        return f"resources/{kind}/{wildcards.dataset}/manifest.jsonl"

    def get_inspections(self, wildcards: Wildcards) -> Paths:
        """Return the file that lists blank and rotated pages, if `repairs.blank` or `repairs.rotation` is set."""
        repairs = self.plan.get_repairs(wildcards.dataset, wildcards.model)
        return (
            f"resources/pages/{wildcards.dataset}/inspections.jsonl" if repairs["blank"] or repairs["rotation"] else []
        )

    def list_shard_results(self, wildcards: Wildcards) -> Paths:
        """Return the response file of each inference job of the run."""
        modes = "+".join(
            self.targets.list_inference_modes(wildcards.dataset, wildcards.model, wildcards.get("mode", "single"))
        )
        shard_count = self.plan.config["shards"] or 1
        path = "results/{dataset}/{model}/shards/{modes}/{shard_index}-of-{shard_count}.jsonl.gz"
        if self.targets.is_inferred_together(wildcards.dataset, wildcards.model):
            path = self.shared_shard_directory + "/{dataset}.jsonl.gz"
        return [
            path.format(
                dataset=wildcards.dataset,
                model=wildcards.model,
                modes=modes,
                shard_index=index,
                shard_count=shard_count,
            )
            for index in range(shard_count)
        ]

    def map_over_datasets(self, get_input: Callable[[Wildcards], Paths]) -> Callable[[Wildcards], list[str]]:
        """Return an input function that applies `get_input` to each selected dataset."""

        def list_inputs(wildcards: Wildcards) -> list[str]:
            paths = (
                get_input(SimpleNamespace(dataset=dataset, model=wildcards.model)) for dataset in self.targets.datasets
            )
            return [path for path in paths if isinstance(path, str)]

        return list_inputs

    def get_crops(self, wildcards: Wildcards) -> Paths:
        """Return the file of the model's responses for crops."""
        return (
            []
            if wildcards.mode == "single"
            else f"results/{wildcards.dataset}/{wildcards.model}/{wildcards.mode}/crop_predictions.jsonl"
        )

    def get_document_manifest(self, wildcards: Wildcards) -> Paths:
        """Return the file that lists the page images, if the benchmark scores whole documents instead of pages."""
        return (
            f"resources/pages/{wildcards.dataset}/manifest.jsonl"
            if self.plan.get_suite(wildcards.dataset).get("whole_documents")
            else []
        )

    def get_duplicate_free_predictions(self, wildcards: Wildcards) -> Paths:
        """Return the predictions with one version of each cropped region, if the main predictions keep two.

        The versions come from the response for the whole page and from the response for the crop.
        """
        has_duplicates = self.plan.keeps_duplicates(wildcards.dataset, wildcards.mode)
        return (
            f"results/{wildcards.dataset}/{wildcards.model}/{wildcards.mode}/guarded_predictions.jsonl.gz"
            if has_duplicates
            else []
        )

    def get_unmatched_names(self, wildcards: Wildcards) -> Paths:
        """Return the file that lists the saved predictions that match no page."""
        is_saved = self.plan.get_backend_kind(wildcards.model) == "predictions"
        return f"results/{wildcards.dataset}/{wildcards.model}/single/unmatched.json" if is_saved else []

    def get_input_page_list(self, wildcards: Wildcards) -> Paths:
        """Return the file with the size and digest of each of the run's page images. Saved predictions have none."""
        return (
            []
            if self.plan.get_backend_kind(wildcards.model) == "predictions"
            else f"results/{wildcards.dataset}/{wildcards.model}/inputs.jsonl"
        )

    def get_report_inputs(self, wildcards: Wildcards) -> dict[str, Paths]:
        """Return the files that a report shows with the scores. `previews` stand in if the run has no page images."""
        run_directory = f"results/{wildcards.dataset}/{wildcards.model}"
        inputs: dict[str, Paths] = {}
        if self.plan.has_leaderboard(wildcards.dataset):
            inputs |= {"leaderboard": self.get_leaderboard(wildcards), "source": self.get_source(wildcards)}
        if self.plan.needs_images(wildcards.dataset, wildcards.model):
            inputs["manifest"] = self.get_manifest(wildcards)
        elif self.plan.config["preview_pages"]:
            inputs["previews"] = f"resources/previews/{wildcards.dataset}/{wildcards.model}/{wildcards.mode}"
        if self.plan.get_backend_kind(wildcards.model) == "predictions":
            return inputs
        return inputs | {
            "contract": f"{run_directory}/contract.json",
            "inputs": self.get_input_page_list(wildcards),
            "cost": f"{run_directory}/{wildcards.mode}/cost.json",
            "crops": self.get_crops(wildcards),
        }

    def list_configured_scores(self, wildcards: Wildcards) -> list[str]:
        """Return the run's score directory for each mode that the config's `modes` selects."""
        return [
            f"results/{wildcards.dataset}/{wildcards.model}/{mode}/score"
            for mode in self.plan.list_configured_modes(wildcards.model)
        ]

    def get_configured_path(self, *keys: str) -> str | None:
        """Return the path at `keys` in the config, or None if it is not set. Raise if it does not exist."""
        path = reduce(lambda entry, key: entry.get(key) or {}, keys, self.plan.config)
        if path and not Path(str(path)).exists():
            base_directory = Path(self.plan.config["paths_from"]).absolute()
            hint = (
                f" A relative path starts from {base_directory}."
                if Path(str(path)).absolute().is_relative_to(base_directory)
                else ""
            )
            raise UserError(f"`{'.'.join(keys)}`: {path} does not exist.{hint} Correct the path.")
        return str(path) if path else None

    def list_result_links(self, mode: str) -> list[str]:
        """Return the symbolic links, such as `results/contract.json`, that accompany `results/<mode>/score`."""
        names = [f"{mode}/predictions.jsonl.gz"]
        if self.plan.get_backend_kind(self.plan.config["model"]) != "predictions":
            self.plan.require_mode(self.plan.config["model"], mode)
            passes = self.plan.list_passes(self.plan.config["model"], mode)
            names += RUN_FILES
            names += [] if mode == "single" else [f"{mode}/crop_predictions.jsonl"]
            names += [f"{mode}/detection_predictions.jsonl.gz"] if "detection" in passes else []
        return [f"results/{name}" for name in names]
