# Writes the score directory, the overview, and the record that a run is complete.


rule preview_pages:
    """Render the lowest-scoring pages for the report."""
    input:
        source=inputs.get_source,
        catalog="resources/catalogs/{dataset}.jsonl",
        page_scores=f"{RUN_DIRECTORY}/{{mode}}/page_scores.jsonl",
    output:
        previews=directory("resources/previews/{dataset}/{model}/{mode}"),
    log:
        "logs/{dataset}/{model}/{mode}/preview_pages.log",
    localrule: True
    conda:
        dependencies.get_pages_environment
    threads: local_resources.get_report_threads(ALL_CORES)
    resources:
        report_slots=1,
    params:
        step=Step(
            "datasets.previews:preview_pages",
            settings.get_preview_settings,
            dynamic_modules=dependencies.list_page_modules,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule write_score:
    """Write the score directory: the summary, the page scores and the report."""
    input:
        unpack(inputs.get_report_inputs),
        page_scores=f"{RUN_DIRECTORY}/{{mode}}/page_scores.jsonl",
        scoring=f"{RUN_DIRECTORY}/{{mode}}/scoring.json",
        predictions=f"{RUN_DIRECTORY}/{{mode}}/predictions.jsonl.gz",
    output:
        score=report(
            directory(f"{RUN_DIRECTORY}/{{mode}}/score"),
            patterns=["summary.{extension}", "pages.{extension}"],
            category="{model} on {dataset}",
            subcategory="{mode}",
        ),
    log:
        "logs/{dataset}/{model}/{mode}/write_score.log",
    localrule: True
    conda:
        get_environment_file("core")
    threads: local_resources.get_report_threads(ALL_CORES)
    resources:
        report_slots=1,
    params:
        step=Step(
            "analysis.summary:write_score", settings.get_summary_settings, recorded_config=settings.get_run_config
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule write_overview:
    """Rank all current scores, after the requested ones are built."""
    input:
        scores=lambda wildcards: list(map(str, targets.list_requested_scores())),
    output:
        overview=directory("results/overview"),
    log:
        "logs/write_overview.log",
    localrule: True
    conda:
        get_environment_file("core")
    params:
        step=Step(
            "runs.overview:write_overview",
            settings.get_overview_settings,
            interchangeable_input="scores",
            fingerprint=settings.compute_overview_fingerprint,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule write_completion:
    """Record the output hashes of a run whose configured modes are all scored."""
    input:
        scores=inputs.list_configured_scores,
    output:
        complete=f"{RUN_DIRECTORY}/complete.json",
        receipt=f"{RUN_DIRECTORY}/receipts/complete.json",
    log:
        "logs/{dataset}/{model}/write_completion.log",
    localrule: True
    conda:
        get_environment_file("core")
    params:
        step=Step("runs.complete:write_completion"),
        files=serialize_files,
    shell:
        STEP_COMMAND
