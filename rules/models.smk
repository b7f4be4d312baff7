# Writes a model's runtime.json: its identity (the part of cache keys that names the model), and how to connect to it or
# launch it. See vllm.smk for vLLM. A "program" is a library or server that a parser runs in a separate environment.

from parseproof.planning.programs import get_program_checkout, get_program_settings, hash_installed_packages


rule fetch_program_checkout:
    """Clone the source that a parser's program imports, or validate a local checkout of it."""
    output:
        source="resources/models/{model}/checkout.json",
        receipt="resources/models/{model}/checkout.receipt.json",
    log:
        "logs/models/{model}/fetch_checkout.log",
    wildcard_constraints:
        model=build_wildcard_constraint(name for name, entry in plan.models.items() if entry.get("checkout")),
    localrule: True
    conda:
        get_environment_file("download")
    params:
        step=Step(
            "downloads.checkout:fetch_checkout",
            lambda wildcards: get_program_checkout(plan.models[wildcards.model]),
            watched_path=lambda wildcards: get_program_checkout(plan.models[wildcards.model]).get("path"),
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule describe_program:
    """Record the identity and the interpreter of a parser's program."""
    input:
        checkout=lambda wildcards: (
            f"resources/models/{wildcards.model}/checkout.json" if plan.models[wildcards.model].get("checkout") else []
        ),
    output:
        runtime="resources/models/{model}/runtime.json",
        receipt="resources/models/{model}/runtime.receipt.json",
    log:
        "logs/models/{model}/runtime.log",
    wildcard_constraints:
        model=build_wildcard_constraint(plan.list_models_with_backend("program")),
    localrule: True
    conda:
        dependencies.get_program_environment
    params:
        step=Step(
            "serving.program:describe_program",
            lambda wildcards: get_program_settings(plan.models[wildcards.model], plan.config["paths_from"]),
        ),
        installed=lambda wildcards: hash_installed_packages(plan.models[wildcards.model]),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule prepare_transformers:
    """Record the identity and the launch command of a model that Transformers runs on the CPU."""
    input:
        weights="resources/models/{model}/weights.json",
    output:
        runtime="resources/models/{model}/runtime.json",
        receipt="resources/models/{model}/runtime.receipt.json",
    log:
        "logs/models/{model}/runtime.log",
    wildcard_constraints:
        model=build_wildcard_constraint(plan.list_models_with_backend("transformers")),
    localrule: True
    conda:
        get_environment_file("transformers-cpu")
    params:
        step=Step(
            "serving.cpu.runtime:prepare_transformers",
            settings.get_transformers_settings,
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule describe_external_server:
    """Record the identity of an `endpoint` or a `command` server."""
    output:
        runtime="resources/models/{model}/runtime.json",
        receipt="resources/models/{model}/runtime.receipt.json",
    log:
        "logs/models/{model}/runtime.log",
    wildcard_constraints:
        model=build_wildcard_constraint(plan.list_models_with_backend("endpoint", "command")),
    localrule: True
    conda:
        get_environment_file("client")
    params:
        step=Step("serving.external:describe_external_server", settings.get_external_server_settings),
        files=serialize_files,
    shell:
        STEP_COMMAND
