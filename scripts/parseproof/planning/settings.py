"""The keyword arguments that each rule passes to its step function, as functions of the rule's wildcards.

The wildcard `dataset` is a benchmark's name, with the suffix `-smoke` for a subset of its pages. A suite is the plugin
that reads and scores a benchmark. An entry is a value of the config's `models`, and its `protocol` names its parser
plugin. A mode is a parser strategy: `single` sends only the whole page, and others add crops of it.
"""

from pathlib import Path

from parseproof.planning.command_files import find_command_files
from parseproof.planning.config import Config, get_published_pipeline
from parseproof.planning.plan import Plan
from parseproof.planning.reference import get_published_scores
from parseproof.planning.steps import Wildcards, qualify_modules
from parseproof.provenance.code import compute_code_digest
from parseproof.provenance.validation import ReceiptValidator
from parseproof.runs.score_status import compute_entry_digests, compute_scores_fingerprint

_DEFAULT_WORKER_MEMORY_MB = 8192


class StepSettings:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def get_suite_settings(self, wildcards: Wildcards) -> Config:
        return {"suite": self.plan.get_benchmark(wildcards.dataset)["suite"]}

    def get_download_settings(self, wildcards: Wildcards) -> Config:
        benchmark = self.plan.get_benchmark(wildcards.benchmark)
        patterns = self.plan.get_suite(wildcards.benchmark)["download"]
        return {"repo": benchmark["repo"], "revision": benchmark["revision"], "allow_patterns": patterns}

    def get_leaderboard_settings(self, wildcards: Wildcards) -> Config:
        return {
            "files": self.plan.get_suite(wildcards.benchmark)["leaderboard"],
            "revision": self.plan.get_benchmark(wildcards.benchmark).get("leaderboard_revision"),
        }

    def get_published_download_settings(self, wildcards: Wildcards) -> Config:
        """Return the name of the leaderboard row whose predictions the model `published:PIPELINE` imports."""
        return {"pipeline": get_published_pipeline(wildcards.model)}

    def get_transformers_settings(self, wildcards: Wildcards) -> Config:
        entry = self.plan.models[wildcards.model]
        return {"served_name": entry["served_name"], "variables": entry["server"].get("env", {})}

    def get_vllm_settings(self, wildcards: Wildcards, conda_prefix: Path | None) -> Config:
        """Return the settings of `prepare_vllm`. `conda_prefix` is Snakemake's directory of conda environments."""
        entry = self.plan.models[wildcards.model]
        return {
            "served_name": entry["served_name"],
            "server": entry["server"],
            "paths_from": self.plan.config["paths_from"],  # the base directory of the config's relative paths
            "environments_directory": str(conda_prefix or ".snakemake/conda"),
        }

    def get_catalog_settings(self, wildcards: Wildcards) -> Config:
        """Return the settings of the step that lists a benchmark's pages. `selection` restricts them to a subset."""
        benchmark = self.plan.get_benchmark(wildcards.dataset)
        # A local copy can be an intentional subset, so its page count is not enforced here.
        expected_page_count = None if benchmark.get("path") else benchmark.get("expected_pages")
        return self.get_suite_settings(wildcards) | {
            "selection": self.plan.get_selection(wildcards.dataset),
            "expected_pages": expected_page_count,
        }

    def get_external_server_settings(self, wildcards: Wildcards) -> Config:
        """Describe an `endpoint` or a `server.command`. `identity` has the settings that key the response cache."""
        entry = self.plan.models[wildcards.model]
        identity = {"served_name": entry["served_name"], "revision": str(entry["revision"])}
        if self.plan.get_backend_kind(wildcards.model) == "endpoint":
            return {"identity": identity, "entry": wildcards.model}
        launch = {"command": entry["server"]["command"], "env": entry["server"].get("env", {})}
        command_files = find_command_files(launch["command"], directory=".")
        return {"identity": identity | {"command": launch["command"]}, "launch": launch, "command_files": command_files}

    def get_contract_settings(self, wildcards: Wildcards) -> Config:
        """Return the content of `contract.json`, which records everything that can change a run's responses."""
        return {
            "benchmark": self.plan.get_benchmark_name(wildcards.dataset),
            "model": wildcards.model,
            "settings": self.plan.get_request_settings(wildcards.dataset, wildcards.model),
            "inference_code": compute_code_digest(
                *qualify_modules(
                    "inference.page_requests", "inference.page_loader", *self.plan.get_parser_modules(wildcards.model)
                )
            ),
        }

    def get_client_config(self, model: str) -> Config:
        entry = self.plan.models[model]
        client_keys = ("concurrency", "timeout_seconds", "attempts", "startup_seconds", "check_page", "api_key_env")
        return {name: entry.get(name) for name in client_keys} | {
            "memory_mb": entry.get("memory_mb", _DEFAULT_WORKER_MEMORY_MB)
        }

    def get_shard_settings(self, wildcards: Wildcards) -> Config:
        """Return the settings of an inference job, which processes one shard of the pages in all of `modes`."""
        return {
            "results_directory": "results",
            "modes": wildcards.modes.split("+"),
            "shard_index": int(wildcards.shard_index),
            "shard_count": int(wildcards.shard_count),
            "client_config": self.get_client_config(wildcards.model),
            "allow_partial": self.plan.config["allow_partial"],
        }

    def get_export_settings(self, wildcards: Wildcards) -> Config:
        """Return the settings of `export_mode`. A detection pass is a request for boxes without text."""
        return {
            "mode": wildcards.mode,
            "has_detection_pass": "detection" in self.plan.list_passes(wildcards.model, wildcards.mode),
        }

    def get_response_import_settings(self, wildcards: Wildcards) -> Config:
        """Return the paths of a previous run's response file and page list, in the entry's `replies` directory.

        They are not rule inputs, because Snakemake would parse any braces in them as wildcards.
        """
        run_directory = self.plan.models[wildcards.model]["replies"]
        return {"saved": f"{run_directory}/{wildcards.name}", "saved_inputs": f"{run_directory}/inputs.jsonl"}

    def get_overview_settings(self, wildcards: Wildcards) -> Config:
        """Return the settings of the overview of all scores in `results`: a digest of each model's current entry."""
        return {"entry_digests": compute_entry_digests(self.plan.models)}

    def compute_overview_fingerprint(self, wildcards: Wildcards, validator: ReceiptValidator) -> str:
        return compute_scores_fingerprint(Path("results"), compute_entry_digests(self.plan.models), validator)

    def get_prediction_settings(self, wildcards: Wildcards) -> Config:
        entry = self.plan.models[wildcards.model]
        document_settings = (
            {"plain_text": entry["plain_text"]} if self.plan.get_suite(wildcards.dataset).get("whole_documents") else {}
        )
        return {
            "protocol": entry["protocol"],
            "conventions": self.plan.get_conventions(wildcards.dataset),
            **document_settings,
        }

    def get_guarded_prediction_settings(self, wildcards: Wildcards) -> Config:
        """Return the prediction settings with `merge: guarded`.

        If a region was parsed both in the whole page and in a crop, that merge keeps only one version.
        """
        settings = self.get_prediction_settings(wildcards)
        return settings | {"conventions": settings["conventions"] | {"merge": "guarded"}}

    def get_prediction_import_settings(self, wildcards: Wildcards) -> Config:
        is_smoke_run = bool(self.plan.get_selection(wildcards.dataset))
        return self.get_suite_settings(wildcards) | {
            "saved": self.plan.models[wildcards.model]["predictions"],
            "is_smoke_run": is_smoke_run,
        }

    def get_scorer_settings(self, wildcards: Wildcards) -> Config:
        """Return the scorer's config. `engine` selects the official code or its accelerated equivalent."""
        engine = self.plan.config["engine"] if self.plan.get_suite(wildcards.dataset).get("fast_engine") else "official"
        return {
            "scorer": self.get_suite_settings(wildcards)
            | {"options": self.plan.get_benchmark(wildcards.dataset)["options"], "engine": engine}
        }

    def get_score_pages_settings(self, wildcards: Wildcards) -> Config:
        """Return the settings of `score_pages`: the scorer, its limits, and which pages must have a score."""
        config, benchmark = self.plan.config, self.plan.get_benchmark(wildcards.dataset)
        return self.get_scorer_settings(wildcards) | {
            "limits": {"timeout_seconds": config["score_timeout_seconds"], "memory_mb": config["score_memory_mb"]},
            "rescore": config["rescore"],  # ignore the score cache
            "requirements": {
                "allow_partial": config["allow_partial"],
                "allow_absent": self._allows_absent_predictions(wildcards),
                "full_set_pages": None
                if self.plan.get_selection(wildcards.dataset)
                else benchmark.get("expected_pages"),
                "full_set_counts": benchmark.get("expected_counts"),
            },
        }

    def get_run_config(self, wildcards: Wildcards) -> Config:
        """Return the part of the config that reproduces this run, without `endpoint`, which can contain an API key."""
        config, benchmark = self.plan.config, self.plan.get_benchmark_name(wildcards.dataset)
        entry = {key: value for key, value in self.plan.models[wildcards.model].items() if key != "endpoint"}
        general_settings = {key: config[key] for key in ("allow_partial", "engine", "reference") if key in config}
        return (
            general_settings
            | self.plan.get_selection(wildcards.dataset)
            | {
                "model": wildcards.model,
                "benchmark": benchmark,
                "models": {wildcards.model: entry},
                "benchmarks": {benchmark: self.plan.benchmarks[benchmark]},
            }
        )

    def get_preview_settings(self, wildcards: Wildcards) -> Config:
        return self.get_suite_settings(wildcards) | {"max_count": self.plan.config["preview_pages"]}

    def get_summary_settings(self, wildcards: Wildcards) -> Config:
        suite, notes = self.plan.get_suite(wildcards.dataset), []
        if self.plan.get_benchmark(wildcards.dataset).get("sample"):
            notes.append("These are generated sample pages, so the score is not a benchmark result.")
        return {
            "benchmark": self.plan.get_benchmark_name(wildcards.dataset),
            "title": suite["title"],
            "model": wildcards.model,
            "mode": wildcards.mode,
            "selection": self.plan.get_selection(wildcards.dataset),
            "allow_absent": self._allows_absent_predictions(wildcards),
            "notes": notes,
            "price": self.plan.models[wildcards.model].get("price"),
            "gpu_count": self.plan.get_gpu_count(wildcards.model),
            "conventions": None
            if self.plan.get_backend_kind(wildcards.model) == "predictions"
            else self.plan.get_conventions(wildcards.dataset),
            **get_published_scores(self.plan, wildcards.dataset, wildcards.model, wildcards.mode),
            **self._get_leaderboard_position_settings(wildcards),
        }

    def _get_leaderboard_position_settings(self, wildcards: Wildcards) -> Config:
        """Return the settings that rank a run on the public leaderboard, where a pipeline is the name of a row.

        `published_pipeline` is the row whose predictions the run imports, and `model_pipeline` the model's own row.
        """
        if not self.plan.has_leaderboard(wildcards.dataset):
            return {}
        pipelines = self.plan.get_suite(wildcards.dataset)["leaderboard"].get("pipelines", {})
        return {
            "leaderboard_options": {
                "full_page_count": self.plan.get_benchmark(wildcards.dataset).get("expected_pages"),
                "published_pipeline": get_published_pipeline(wildcards.model),
                "model_pipeline": pipelines.get(wildcards.model, {}).get(wildcards.mode),
            }
        }

    def _allows_absent_predictions(self, wildcards: Wildcards) -> bool:
        """Return whether a page may lack a prediction. Published predictions omit failed pages, which score zero."""
        suite = self.plan.get_suite(wildcards.dataset)
        return bool(suite.get("allow_absent") or get_published_pipeline(wildcards.model))
