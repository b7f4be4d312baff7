# parseproof: run a document parser over pages, score it, and record what was run.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/downloads.smk"
include: "rules/datasets.smk"
include: "rules/documents.smk"
include: "rules/models.smk"
include: "rules/vllm.smk"
include: "rules/inference.smk"
include: "rules/predictions.smk"
include: "rules/scoring.smk"
include: "rules/reports.smk"
include: "rules/links.smk"


for suite_rule_file in SUITE_RULE_FILES:

    include: suite_rule_file


rule all:
    """Score every selected model on every selected benchmark."""
    default_target: True
    input:
        expand("results/{mode}/score", mode=plan.list_configured_modes(plan.config["model"])),
        expand("results/{run}/complete.json", run=targets.selected_runs),
        "results/overview",
        "results/complete.json",


install_receipt_checks(workflow, logger.info)
install_preflight(plan, workflow)
