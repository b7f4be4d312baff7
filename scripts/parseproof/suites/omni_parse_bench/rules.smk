# Exports a run's predictions in the layout that `opb grade` reads.


rule export_omni_parse_bench:
    input:
        predictions=f"{RUN_DIRECTORY}/{{mode}}/predictions.jsonl.gz",
    output:
        output_directory=directory(f"{RUN_DIRECTORY}/{{mode}}/upstream"),
        receipt=f"{RUN_DIRECTORY}/{{mode}}/receipts/upstream.json",
    log:
        "logs/{dataset}/{model}/{mode}/export_omni_parse_bench.log",
    wildcard_constraints:
        dataset=build_wildcard_constraint(
            name for name in plan.datasets if plan.get_benchmark(name)["suite"] == "omni_parse_bench"
        ),
    localrule: True
    conda:
        get_environment_file("omni_parse_bench")
    params:
        step=Step("suites.omni_parse_bench.saved:export_omni_parse_bench"),
        files=serialize_files,
    shell:
        STEP_COMMAND
