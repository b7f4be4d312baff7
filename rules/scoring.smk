# Scores predictions. The score cache is not a declared output, so Snakemake does not delete it when a job fails.


# An edit to the scorer does not rerun this rule, since each scoring job repeats the check. (`ancient` would not do:
# Snakemake would then ignore changes to everything downstream.)
rule check_scorer:
    """Check that the scorer works, before any GPU time is spent on inference."""
    input:
        source=inputs.get_source,
        catalog="resources/catalogs/{dataset}.jsonl",
        checkout=inputs.get_scorer_checkout,
    output:
        receipt="resources/checks/{dataset}.receipt.json",
    log:
        "logs/{dataset}/check_scorer.log",
    conda:
        dependencies.get_scorer_environment
    params:
        step=Step(
            "scoring.job:check_scorer",
            settings.get_scorer_settings,
            dynamic_modules=dependencies.list_scorer_modules,
            run_once=True,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule score_pages:
    """Score each page's prediction."""
    input:
        source=inputs.get_source,
        catalog="resources/catalogs/{dataset}.jsonl",
        checkout=inputs.get_scorer_checkout,
        predictions=f"{RUN_DIRECTORY}/{{mode}}/predictions.jsonl.gz",
        duplicate_free=inputs.get_duplicate_free_predictions,
        unmatched=inputs.get_unmatched_names,
        inputs=inputs.get_input_page_list,
    output:
        page_scores=f"{RUN_DIRECTORY}/{{mode}}/page_scores.jsonl",
        scoring=f"{RUN_DIRECTORY}/{{mode}}/scoring.json",
        receipt=f"{RUN_DIRECTORY}/{{mode}}/receipts/scoring.json",
    log:
        "logs/{dataset}/{model}/{mode}/score_pages.log",
    conda:
        dependencies.get_scorer_environment
    threads: ALL_CORES
    params:
        step=Step(
            "scoring.job:score_pages",
            settings.get_score_pages_settings,
            dynamic_modules=dependencies.list_scorer_modules,
        ),
        checkout=lambda wildcards: str(plan.get_benchmark(wildcards.dataset).get("scorer")),
        files=serialize_files,
    shell:
        STEP_COMMAND
