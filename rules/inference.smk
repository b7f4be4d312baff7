# Runs a model on the pages. The response cache is not a declared output, so Snakemake does not delete it.

INFERENCE_MODEL_PATTERN = build_wildcard_constraint(plan.list_models_without_backend("predictions", "replies"))


rule write_contract:
    """Record the run's request settings and input pages."""
    input:
        runtime="resources/models/{model}/runtime.json",
        source=inputs.get_source,
        catalog="resources/catalogs/{dataset}.jsonl",
        manifest=inputs.get_manifest,
    output:
        contract=f"{RUN_DIRECTORY}/contract.json",
        inputs=f"{RUN_DIRECTORY}/inputs.jsonl",
        receipt=f"{RUN_DIRECTORY}/receipts/contract.json",
    log:
        "logs/{dataset}/{model}/write_contract.log",
    wildcard_constraints:
        model=INFERENCE_MODEL_PATTERN,
    localrule: True
    conda:
        dependencies.get_parser_environment
    params:
        step=Step("inference.run_files:write_contract", settings.get_contract_settings),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule infer_shard:
    """Run the model on one shard of one benchmark's pages."""
    input:
        contract=f"{RUN_DIRECTORY}/contract.json",
        runtime="resources/models/{model}/runtime.json",
        manifest=inputs.get_manifest,
        inspections=inputs.get_inspections,
        scorer_check=inputs.get_self_test_receipt,
    output:
        replies=f"{RUN_DIRECTORY}/shards/{{modes}}/{{shard_index}}-of-{{shard_count}}.jsonl.gz",
        receipt=f"{RUN_DIRECTORY}/shards/{{modes}}/{{shard_index}}-of-{{shard_count}}.receipt.json",
    log:
        "logs/{dataset}/{model}/infer_shard/{modes}/{shard_index}-of-{shard_count}.log",
    wildcard_constraints:
        model=INFERENCE_MODEL_PATTERN,
        modes=r"[a-z0-9+-]+",
        shard_index=r"\d+",
        shard_count=r"\d+",
    conda:
        dependencies.get_parser_environment
    threads: local_resources.get_inference_threads(ALL_CORES)
    resources:
        **local_resources.get_inference_resources(),
    params:
        step=Step(
            "inference.shard:infer_shard",
            settings.get_shard_settings,
            dynamic_modules=dependencies.list_parser_modules,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule infer_together:
    """Run the model on one shard of all selected benchmarks, so that its server starts only once."""
    input:
        contracts=expand(f"{RUN_DIRECTORY}/contract.json", dataset=targets.datasets, allow_missing=True),
        runtime="resources/models/{model}/runtime.json",
        manifests=inputs.map_over_datasets(inputs.get_manifest),
        inspections=inputs.map_over_datasets(inputs.get_inspections),
        scorer_checks=inputs.map_over_datasets(inputs.get_self_test_receipt),
    output:
        replies=expand(
            f"{inputs.shared_shard_directory}/{{dataset}}.jsonl.gz", dataset=targets.datasets, allow_missing=True
        ),
        receipt=f"{inputs.shared_shard_directory}/receipt.json",
    log:
        "logs/models/{model}/infer_together/{modes}/{shard_index}-of-{shard_count}.log",
    wildcard_constraints:
        modes=r"[a-z0-9+-]+",
        shard_index=r"\d+",
        shard_count=r"\d+",
    conda:
        dependencies.get_parser_environment
    threads: local_resources.get_inference_threads(ALL_CORES)
    resources:
        **local_resources.get_inference_resources(),
    params:
        step=Step(
            "inference.shard:infer_together",
            settings.get_shard_settings,
            dynamic_modules=dependencies.list_parser_modules,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


# The exports are local rules, because only the main process knows the targets, which determine the shards.
# A previous command may have used other shards, so the exports also depend directly on what inference depends on: the
# contract, the inspections and `allow_partial`.
rule export_pages:
    """Merge the shards' whole-page responses."""
    input:
        shard_results=inputs.list_shard_results,
        inspections=inputs.get_inspections,
        contract=f"{RUN_DIRECTORY}/contract.json",
    output:
        direct=f"{RUN_DIRECTORY}/direct.jsonl.gz",
        receipt=f"{RUN_DIRECTORY}/receipts/direct.json",
    log:
        "logs/{dataset}/{model}/export_pages.log",
    wildcard_constraints:
        model=INFERENCE_MODEL_PATTERN,
    localrule: True
    conda:
        get_environment_file("core")
    params:
        step=Step("inference.run_files:export_pages", interchangeable_input="shard_results"),
        allow_partial=plan.config["allow_partial"],
        files=serialize_files,
    shell:
        STEP_COMMAND


rule export_mode:
    """Merge one mode's crop and detection responses, failures and costs."""
    input:
        shard_results=inputs.list_shard_results,
        inspections=inputs.get_inspections,
        contract=f"{RUN_DIRECTORY}/contract.json",
    output:
        **{name: f"{RUN_DIRECTORY}/{{mode}}/{file}" for name, file in MODE_FILES.items()},
        receipt=f"{RUN_DIRECTORY}/{{mode}}/receipts/replies.json",
    log:
        "logs/{dataset}/{model}/{mode}/export_mode.log",
    wildcard_constraints:
        model=INFERENCE_MODEL_PATTERN,
    localrule: True
    conda:
        get_environment_file("core")
    params:
        step=Step(
            "inference.run_files:export_mode", settings.get_export_settings, interchangeable_input="shard_results"
        ),
        allow_partial=plan.config["allow_partial"],
        files=serialize_files,
    shell:
        STEP_COMMAND


rule import_replies:
    """Copy one file of a saved run's responses."""
    input:
        catalog="resources/catalogs/{dataset}.jsonl",
    output:
        imported=f"{RUN_DIRECTORY}/{{name}}",
        receipt=f"{RUN_DIRECTORY}/receipts/imported/{{name}}.receipt.json",
    log:
        "logs/{dataset}/{model}/import_replies/{name}.log",
    wildcard_constraints:
        model=build_wildcard_constraint(plan.list_models_with_backend("replies")),
        name=build_wildcard_constraint(
            [*RUN_FILES, *(f"{mode}/{name}" for mode in plan.mode_names for name in MODE_FILES.values())]
        ),
    localrule: True
    conda:
        get_environment_file("core")
    params:
        step=Step(
            "inference.run_files:import_replies",
            settings.get_response_import_settings,
            watched_path=lambda wildcards: f"{plan.models[wildcards.model]['replies']}/{wildcards.name}",
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND
