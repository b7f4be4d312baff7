# Builds predictions from a model's responses, or imports saved predictions.


rule build_predictions:
    """Decode the responses to Markdown and blocks."""
    input:
        direct=f"{RUN_DIRECTORY}/direct.jsonl.gz",
        crops=inputs.get_crops,
        failures=f"{RUN_DIRECTORY}/{{mode}}/failures.jsonl",
        manifest=inputs.get_document_manifest,
    output:
        predictions=f"{RUN_DIRECTORY}/{{mode}}/predictions.jsonl.gz",
        receipt=f"{RUN_DIRECTORY}/{{mode}}/receipts/predictions.json",
    log:
        "logs/{dataset}/{model}/{mode}/build_predictions.log",
    wildcard_constraints:
        model=build_wildcard_constraint(plan.list_models_without_backend("predictions")),
    localrule: True
    conda:
        get_environment_file("core")
    params:
        step=Step(
            "predictions.build:build_predictions",
            settings.get_prediction_settings,
            dynamic_modules=dependencies.list_decoder_modules,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule build_guarded_predictions:
    """Build predictions that keep one version of each cropped region, for the duplicate-free score."""
    input:
        direct=f"{RUN_DIRECTORY}/direct.jsonl.gz",
        crops=inputs.get_crops,
        failures=f"{RUN_DIRECTORY}/{{mode}}/failures.jsonl",
    output:
        predictions=f"{RUN_DIRECTORY}/{{mode}}/guarded_predictions.jsonl.gz",
        receipt=f"{RUN_DIRECTORY}/{{mode}}/receipts/guarded_predictions.json",
    log:
        "logs/{dataset}/{model}/{mode}/build_guarded_predictions.log",
    localrule: True
    conda:
        get_environment_file("core")
    params:
        step=Step(
            "predictions.build:build_predictions",
            settings.get_guarded_prediction_settings,
            dynamic_modules=dependencies.list_decoder_modules,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule import_predictions:
    """Convert saved predictions to parseproof's format."""
    input:
        source=inputs.get_source,
        catalog="resources/catalogs/{dataset}.jsonl",
        published=inputs.get_published_download,
    output:
        predictions=f"{RUN_DIRECTORY}/single/predictions.jsonl.gz",
        unmatched=f"{RUN_DIRECTORY}/single/unmatched.json",
        receipt=f"{RUN_DIRECTORY}/single/receipts/predictions.json",
    log:
        "logs/{dataset}/{model}/single/import_predictions.log",
    wildcard_constraints:
        model=build_wildcard_constraint(plan.list_models_with_backend("predictions")),
    localrule: True
    conda:
        dependencies.get_pages_environment
    params:
        step=Step(
            "scoring.saved:import_predictions",
            settings.get_prediction_import_settings,
            dynamic_modules=dependencies.list_prediction_import_modules,
            watched_path=inputs.get_saved_predictions,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND
