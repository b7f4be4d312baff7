"""The conda environment and the dynamically imported modules of each rule, as functions of its wildcards."""

from pathlib import Path

from parseproof.planning.plan import Plan
from parseproof.planning.programs import get_program_environment
from parseproof.planning.steps import Wildcards, get_environment_file
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.storage.hashes import hash_file


class RuleDependencies:
    """Provides the rules' `conda` and `dynamic_modules` values.

    A suite is the plugin that implements a benchmark, and a model's `protocol` names its parser plugin.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def get_pages_environment(self, wildcards: Wildcards) -> str:
        """Return the environment file in which the suite lists and renders its pages."""
        suite = self.plan.get_suite(wildcards.get("dataset") or wildcards.benchmark)
        return get_environment_file(suite["environments"]["pages"])

    def get_scorer_environment(self, wildcards: Wildcards) -> str:
        return get_environment_file(self.plan.get_suite(wildcards.dataset)["environments"]["scorer"])

    def get_parser_environment(self, wildcards: Wildcards) -> str:
        return get_environment_file(self.plan.get_parser(wildcards.model)["environment"])

    def get_program_environment(self, wildcards: Wildcards) -> str:
        """Return the environment file of the library or server that the model's parser calls."""
        return get_environment_file(get_program_environment(self.plan.models[wildcards.model]))

    def get_conversion_environment(self, wildcards: Wildcards) -> str:
        """Return the parser's environment file, with the libraries that `parseproof convert` needs to read documents.

        The `client` environment lacks them, so its superset `documents` is used. Other parser environments have them.
        """
        name = self.plan.get_parser(wildcards.model)["environment"]
        return get_environment_file("documents" if name == "client" else name)

    def hash_vllm_lock(self, wildcards: Wildcards) -> list[str]:
        """Return `[hash]` of the lock file that `server.environment` names, or `[]` if that file does not exist."""
        name = self.plan.models[wildcards.model]["server"].get("environment", "vllm")
        return [hash_file(lock) for lock in WORKFLOW_DIRECTORY.glob(f"envs/{name}.yaml")]

    def list_page_modules(self, wildcards: Wildcards) -> list[str]:
        return self.plan.get_suite_modules(wildcards.dataset, "pages")

    def list_scorer_modules(self, wildcards: Wildcards) -> list[str]:
        return self.plan.get_suite_modules(wildcards.dataset, "scorer")

    def list_prediction_import_modules(self, wildcards: Wildcards) -> list[str]:
        """Return the suite's modules that read predictions (`published`: from a leaderboard) and list pages."""
        module_name = "published" if self.plan.is_published_download(wildcards.model) else "saved"
        return self.plan.get_suite_modules(wildcards.dataset, module_name) + self.list_page_modules(wildcards)

    def list_parser_modules(self, wildcards: Wildcards) -> list[str]:
        return self.plan.get_parser_modules(wildcards.model)

    def list_decoder_modules(self, wildcards: Wildcards) -> list[str]:
        """Return the parser's modules, and the `published` module that reproduces its vendor's Markdown, if any."""
        protocol = Path(self.plan.models[wildcards.model]["protocol"]).name
        return [*self.list_parser_modules(wildcards), f"parsers.{protocol}.published"]
