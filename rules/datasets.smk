# Builds a benchmark's page catalog and page images.


rule write_sample:
    """Generate the sample dataset in the suite's layout."""
    output:
        root=directory("resources/samples/{benchmark}"),
        source="resources/sources/{benchmark}.json",
        receipt="resources/sources/{benchmark}.receipt.json",
    log:
        "logs/{benchmark}/write_sample.log",
    wildcard_constraints:
        benchmark=build_wildcard_constraint(
            name for name, entry in plan.benchmarks.items() if entry.get("sample") and not entry.get("path")
        ),
    localrule: True
    conda:
        dependencies.get_pages_environment
    params:
        step=Step(
            "datasets.catalog:write_sample",
            lambda wildcards: {"suite": plan.get_benchmark(wildcards.benchmark)["suite"]},
            dynamic_modules=lambda wildcards: plan.get_suite_modules(wildcards.benchmark, "sample"),
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule locate_dataset:
    """Record the path and the fingerprint of a local dataset."""
    output:
        source="resources/sources/{benchmark}.json",
        receipt="resources/sources/{benchmark}.receipt.json",
    log:
        "logs/{benchmark}/locate_dataset.log",
    wildcard_constraints:
        benchmark=build_wildcard_constraint(name for name, entry in plan.benchmarks.items() if entry.get("path")),
    localrule: True
    conda:
        get_environment_file("core")
    params:
        step=Step(
            "datasets.catalog:locate_dataset",
            lambda wildcards: {"root": plan.get_benchmark(wildcards.benchmark)["path"]},
            watched_path=lambda wildcards: inputs.get_configured_path("benchmarks", wildcards.benchmark, "path"),
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule write_catalog:
    """List the dataset's selected pages."""
    input:
        source=inputs.get_source,
    output:
        catalog="resources/catalogs/{dataset}.jsonl",
        receipt="resources/catalogs/{dataset}.receipt.json",
    log:
        "logs/{dataset}/write_catalog.log",
    wildcard_constraints:
        dataset=build_wildcard_constraint(plan.datasets),
    localrule: True
    conda:
        dependencies.get_pages_environment
    params:
        step=Step(
            "datasets.catalog:write_catalog",
            settings.get_catalog_settings,
            dynamic_modules=dependencies.list_page_modules,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule prepare_pages:
    """Render the benchmark's page images into tar archives."""
    input:
        source=inputs.get_source,
        catalog="resources/catalogs/{dataset}.jsonl",
    output:
        manifest="resources/pages/{dataset}/manifest.jsonl",
        archives=directory("resources/pages/{dataset}/train"),
        preparation="resources/pages/{dataset}/preparation.json",
        receipt="resources/pages/{dataset}/receipt.json",
    log:
        "logs/{dataset}/prepare_pages.log",
    wildcard_constraints:
        dataset=build_wildcard_constraint(plan.datasets),
    conda:
        dependencies.get_pages_environment
    threads: ALL_CORES
    params:
        step=Step(
            "datasets.prepare:prepare_pages",
            settings.get_suite_settings,
            dynamic_modules=dependencies.list_page_modules,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule list_files:
    """List the pages' source files, for parsers that do not use the benchmark's images."""
    input:
        source=inputs.get_source,
        catalog="resources/catalogs/{dataset}.jsonl",
    output:
        manifest="resources/files/{dataset}/manifest.jsonl",
        archive="resources/files/{dataset}/pages.tar",
        receipt="resources/files/{dataset}/receipt.json",
    log:
        "logs/{dataset}/list_files.log",
    localrule: True
    conda:
        dependencies.get_pages_environment
    params:
        step=Step(
            "datasets.files:list_files",
            settings.get_suite_settings,
            dynamic_modules=dependencies.list_page_modules,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule inspect_pages:
    """Detect blank and rotated pages, so that inference can skip or rotate them."""
    input:
        manifest="resources/pages/{dataset}/manifest.jsonl",
    output:
        inspections="resources/pages/{dataset}/inspections.jsonl",
        receipt="resources/pages/{dataset}/inspections.receipt.json",
    log:
        "logs/{dataset}/inspect_pages.log",
    wildcard_constraints:
        dataset=build_wildcard_constraint(plan.datasets),
    conda:
        get_environment_file("inspect")
    threads: ALL_CORES
    params:
        step=Step("inspection.job:inspect_pages", lambda wildcards: {"detect_blank": True, "detect_rotation": True}),
        files=serialize_files,
    shell:
        STEP_COMMAND
