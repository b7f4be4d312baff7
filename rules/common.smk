# Validates the config and the targets before any job runs, and defines the helpers that the other rule files use.
#
# Most rules call one Python function, their `Step`, whose keyword arguments are the rule's named inputs, named outputs
# and settings. Each job also writes a receipt: a JSON record of their hashes, which decides whether it must rerun.
#
# The wildcard `dataset` is a benchmark's name, with the suffix `-smoke` for a subset of its pages. `mode` names a set of
# requests for each page: `single` sends only the whole page, and others add crops of it.

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(str(workflow.current_basedir)).parent / "scripts"))

from parseproof.formats.run_files import MODE_FILES, RUN_FILES
from parseproof.planning.file_locks import lock_files
from parseproof.planning.config import load_config
from parseproof.planning.command_wrappers import install_command_wrappers
from parseproof.planning.dependencies import RuleDependencies
from parseproof.planning.inputs import RuleInputs
from parseproof.planning.plan import Plan
from parseproof.planning.preflight import install_preflight
from parseproof.planning.reruns import install_receipt_checks, list_lock_names
from parseproof.planning.settings import StepSettings
from parseproof.planning.resources import LocalResources
from parseproof.planning.steps import (
    LINK_COMMAND,
    STEP_COMMAND,
    get_environment_file,
    serialize_files,
    build_wildcard_constraint,
    Step,
)
from parseproof.planning.targets import Targets
from parseproof.planning.terminal import (
    LAUNCHED_BY_CLI_VARIABLE,
    exit_on_user_error,
    print_errors_at_exit,
    print_scores_at_exit,
)
from parseproof.provenance.code import PACKAGE_DIRECTORY, WORKFLOW_DIRECTORY
from parseproof.runs.links import remove_dangling_links
from parseproof.serving.endpoint_urls import export_endpoint_urls, read_endpoint_overrides

# CPU-bound rules reserve every core, so that they run one at a time. Snakemake limits this to the available cores.
ALL_CORES = 1024
RUN_DIRECTORY = "results/{dataset}/{model}"
# True if another workflow includes this one as a Snakemake module.
IS_IMPORTED = Path(str(workflow.basedir)).resolve() != WORKFLOW_DIRECTORY.resolve()
SUITE_RULE_FILES = sorted(map(str, PACKAGE_DIRECTORY.glob("suites/*/rules.smk")))

with exit_on_user_error():
    plan = Plan(load_config(config, read_endpoint_overrides()))
    targets = Targets(plan, lambda: workflow.dag_settings.targets or ["all"], is_imported=IS_IMPORTED)
    targets.validate_targets(sys.argv)
inputs = RuleInputs(plan, targets)
settings = StepSettings(plan)
dependencies = RuleDependencies(plan)
local_resources = LocalResources(plan, workflow)
if workflow.is_main_process:
    remove_dangling_links(Path("results"))
export_endpoint_urls(plan.models)
install_command_wrappers(is_imported=IS_IMPORTED)


wildcard_constraints:
    benchmark=build_wildcard_constraint(plan.benchmarks),
    dataset=build_wildcard_constraint(plan.datasets),
    model=build_wildcard_constraint(plan.models),
    mode=build_wildcard_constraint(plan.mode_names),


onstart:
    lock_files(*list_lock_names(workflow, local_resources.list_exclusive_resources), logger.info)


onsuccess:
    if LAUNCHED_BY_CLI_VARIABLE not in os.environ:
        print_scores_at_exit(targets.list_requested_scores())


onerror:
    if LAUNCHED_BY_CLI_VARIABLE not in os.environ:
        print_errors_at_exit()
