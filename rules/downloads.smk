# Downloads. These are local rules, so compute nodes need no network.
# The downloaded files are next to the JSON file that describes them. They are not declared outputs, so that a run can
# be moved and verified without them.


rule fetch_dataset:
    """Download a benchmark's dataset from the Hugging Face Hub."""
    output:
        source="resources/sources/{benchmark}.json",
        receipt="resources/sources/{benchmark}.receipt.json",
    log:
        "logs/{benchmark}/fetch_dataset.log",
    wildcard_constraints:
        benchmark=build_wildcard_constraint(
            name for name, entry in plan.benchmarks.items() if not (entry.get("path") or entry.get("sample"))
        ),
    localrule: True
    conda:
        get_environment_file("download")
    params:
        step=Step(
            "downloads.hub:fetch_dataset",
            settings.get_download_settings,
            undeclared_output=lambda wildcards: f"resources/sources/{wildcards.benchmark}",
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule fetch_checkout:
    """Clone the official scorer, or validate a local checkout of it."""
    output:
        source="resources/scorers/{benchmark}.json",
        receipt="resources/scorers/{benchmark}.receipt.json",
    log:
        "logs/{benchmark}/fetch_checkout.log",
    wildcard_constraints:
        benchmark=build_wildcard_constraint(name for name, entry in plan.benchmarks.items() if entry.get("scorer")),
    localrule: True
    conda:
        get_environment_file("download")
    params:
        step=Step(
            "downloads.checkout:fetch_checkout",
            lambda wildcards: plan.get_benchmark(wildcards.benchmark)["scorer"],
            watched_path=lambda wildcards: inputs.get_configured_path(
                "benchmarks", wildcards.benchmark, "scorer", "path"
            ),
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule read_leaderboard:
    """Read the benchmark's public leaderboard from the scorer's checkout."""
    input:
        checkout="resources/scorers/{benchmark}.json",
    output:
        leaderboard="resources/leaderboards/{benchmark}.json",
        receipt="resources/leaderboards/{benchmark}.receipt.json",
    log:
        "logs/{benchmark}/read_leaderboard.log",
    wildcard_constraints:
        benchmark=build_wildcard_constraint(filter(plan.has_leaderboard, plan.benchmarks)),
    localrule: True
    conda:
        get_environment_file("download")
    params:
        step=Step("downloads.leaderboard:read_leaderboard", settings.get_leaderboard_settings),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule fetch_published_predictions:
    """Download the predictions of a leaderboard's row from the Hugging Face Hub."""
    input:
        leaderboard="resources/leaderboards/{benchmark}.json",
    output:
        source="resources/published/{benchmark}/{model}.json",
        receipt="resources/published/{benchmark}/{model}.receipt.json",
    log:
        "logs/{benchmark}/{model}/fetch_published_predictions.log",
    localrule: True
    conda:
        get_environment_file("download")
    params:
        step=Step(
            "downloads.leaderboard:fetch_published_predictions",
            settings.get_published_download_settings,
            undeclared_output=lambda wildcards: f"resources/published/{wildcards.benchmark}/{wildcards.model}",
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule fetch_weights:
    """Download and hash a model's weights, or hash a local copy."""
    output:
        source="resources/models/{model}/weights.json",
        receipt="resources/models/{model}/weights.receipt.json",
    log:
        "logs/models/{model}/fetch_weights.log",
    localrule: True
    conda:
        get_environment_file("download")
    params:
        step=Step(
            "downloads.weights:fetch_weights",
            lambda wildcards: plan.models[wildcards.model].get("weights", {}),
            watched_path=lambda wildcards: inputs.get_configured_path("models", wildcards.model, "weights", "path"),
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND
