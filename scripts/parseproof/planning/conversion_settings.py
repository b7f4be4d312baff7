"""Build the settings of the two steps of `parseproof convert`, from the config's `documents` section."""

from parseproof.convert.paths import LISTING_PATH_TEMPLATE, OUTPUT_MANIFEST, RECORDS_DIRECTORY, RESULTS
from parseproof.planning.config import DOCUMENTS_DATASET, Config
from parseproof.planning.config_files import get_defaults, load_schema
from parseproof.planning.plan import Plan
from parseproof.planning.settings import StepSettings
from parseproof.planning.steps import Wildcards, qualify_modules
from parseproof.provenance.code import compute_code_digest

# The path of a `convert_shard` job's outputs, without their suffixes.
SHARD_PATH_STEM = f"{RESULTS}/shards/{{model}}/{{shard_index}}-of-{{shard_count}}"


class ConversionSettings:
    """Provides the inputs and keyword arguments of `convert_shard` and `finalize_conversion`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        default_limits = get_defaults(load_schema()["properties"][DOCUMENTS_DATASET]["properties"])
        # The command sets these: `listings` has the digest of each shard's list of input files, `pages` the `--pages`
        # selection, and `folder` the output directory.
        self._settings: Config = {"listings": [], "pages": [], "folder": "..", "mode": "single"}
        self._settings |= default_limits | plan.config.get(DOCUMENTS_DATASET, {})
        self._render_limits = {name: self._settings[name] for name in default_limits}
        self._paths = {
            "output_directory": self._settings["folder"],
            "output_manifest": OUTPUT_MANIFEST,
            "records_directory": RECORDS_DIRECTORY,
        }

    def list_shard_wildcards(self) -> list[Config]:
        """Return the wildcards of each `convert_shard` job."""
        shard_count = len(self._settings["listings"])
        return [
            {"model": self.plan.config["model"], "shard_index": index, "shard_count": shard_count}
            for index in range(shard_count)
        ]

    def list_shard_results(self, wildcards: Wildcards) -> list[str]:
        return [f"{SHARD_PATH_STEM}.jsonl.gz".format(**shard) for shard in self.list_shard_wildcards()]

    def get_shard_settings(self, wildcards: Wildcards) -> Config:
        return self._paths | {
            "listing": LISTING_PATH_TEMPLATE.format(digest=self._settings["listings"][int(wildcards.shard_index)]),
            "results_directory": "results",
            "client_config": StepSettings(self.plan).get_client_config(wildcards.model),
            "config": {  # a `ConversionConfig`
                "requests": self.plan.get_request_settings(DOCUMENTS_DATASET, wildcards.model),
                "output": self._get_output_options(wildcards.model),
                "limits": self._render_limits,
                "pages": self._settings["pages"],
                "code": compute_code_digest(
                    *qualify_modules("convert.job", *self.plan.get_parser_modules(wildcards.model))
                ),
            },
        }

    def get_finalize_settings(self, wildcards: Wildcards) -> Config:
        return self._paths | {
            "options": self._get_output_options(self.plan.config["model"]),
            "limits": self._render_limits,
        }

    def _get_output_options(self, model: str) -> Config:
        entry = self.plan.models[model]
        return {
            "model": model,
            "mode": self._settings["mode"],
            "protocol": entry["protocol"],
            "conventions": self.plan.get_conventions(DOCUMENTS_DATASET),
            "plain_text": entry["plain_text"],
            # In order: write `<!-- page 3 -->` comments, keep page headers and footers, and write pipe tables.
            **{flag: self._settings.get(flag, False) for flag in ("page_marks", "keep_furniture", "pipe_tables")},
        }
