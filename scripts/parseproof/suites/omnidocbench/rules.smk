# Exports a run's predictions, for this suite or v1.6, in the layout of OmniDocBench's upstream evaluator.

OMNIDOCBENCH_SUITES = ("omnidocbench", "omnidocbench_v16")


rule export_omnidocbench:
    input:
        predictions=f"{RUN_DIRECTORY}/{{mode}}/predictions.jsonl.gz",
    output:
        output_directory=directory(f"{RUN_DIRECTORY}/{{mode}}/upstream"),
        receipt=f"{RUN_DIRECTORY}/{{mode}}/receipts/upstream.json",
    log:
        "logs/{dataset}/{model}/{mode}/export_omnidocbench.log",
    wildcard_constraints:
        dataset=build_wildcard_constraint(
            name for name in plan.datasets if plan.get_benchmark(name)["suite"] in OMNIDOCBENCH_SUITES
        ),
    localrule: True
    conda:
        get_environment_file("core")
    params:
        step=Step("suites.omnidocbench.saved:export_omnidocbench"),
        files=serialize_files,
    shell:
        STEP_COMMAND
