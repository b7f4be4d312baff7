# Checks the built-in T-LAG against the per-sample scores that PulseBench-Tab publishes.


rule check_published_tlag:
    input:
        source="resources/sources/{benchmark}.json",
    output:
        receipt="resources/checks/{benchmark}/published.json",
    log:
        "logs/{benchmark}/check_published_tlag.log",
    wildcard_constraints:
        benchmark=build_wildcard_constraint(
            name for name, entry in plan.benchmarks.items() if entry["suite"] == "pulsebench"
        ),
    conda:
        get_environment_file("pulsebench")
    threads: ALL_CORES
    params:
        step=Step("suites.pulsebench.published:check_published_tlag"),
        files=serialize_files,
    shell:
        STEP_COMMAND
