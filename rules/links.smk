# Creates relative symbolic links under results/ into the run of the first selected benchmark and model.


rule link_score:
    """Link results/<mode>/score to the first run's score directory."""
    input:
        f"results/{plan.primary_run}/{{mode}}/score",
        lambda wildcards: inputs.list_result_links(wildcards.mode),
    output:
        directory("results/{mode}/score"),
    log:
        "logs/links/{mode}/score.log",
    localrule: True
    conda:
        get_environment_file("core")
    params:
        run=plan.primary_run,
    shell:
        LINK_COMMAND


rule link_file:
    """Link a file such as results/contract.json to the first run's file of that name."""
    input:
        f"results/{plan.primary_run}/{{name}}",
    output:
        "results/{name}",
    log:
        "logs/links/{name}.log",
    wildcard_constraints:
        # A .json, .jsonl or .jsonl.gz file, optionally in a mode's directory.
        name=rf"(?:(?:{build_wildcard_constraint(plan.mode_names)})/)?\w+\.json(?:l|l\.gz)?",
    localrule: True
    conda:
        get_environment_file("core")
    params:
        run=plan.primary_run,
    shell:
        LINK_COMMAND
