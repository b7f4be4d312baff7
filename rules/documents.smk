# Converts the files that `parseproof convert` has listed. The converted files are not declared outputs, because
# Snakemake would delete them before each run, even if the user edited them. Their fingerprint triggers reruns instead.

from parseproof.convert.paths import CONVERSION, RESULTS, compute_output_fingerprint
from parseproof.planning.conversion_settings import SHARD_PATH_STEM, ConversionSettings

conversion_settings = ConversionSettings(plan)


rule convert_shard:
    """Parse one shard of the user's documents, and write their Markdown and JSON."""
    input:
        runtime="resources/models/{model}/runtime.json",
    output:
        document_results=f"{SHARD_PATH_STEM}.jsonl.gz",
        index=f"{SHARD_PATH_STEM}.files.json",
        receipt=f"{SHARD_PATH_STEM}.receipt.json",
    log:
        "logs/documents/{model}/convert_shard/{shard_index}-of-{shard_count}.log",
    wildcard_constraints:
        shard_index=r"\d+",
        shard_count=r"\d+",
    conda:
        dependencies.get_conversion_environment
    threads: ALL_CORES
    resources:
        gpu=lambda wildcards: plan.get_gpu_count(wildcards.model),
    params:
        step=Step(
            "convert.job:convert_shard",
            conversion_settings.get_shard_settings,
            dynamic_modules=dependencies.list_parser_modules,
            fingerprint=lambda wildcards, _: compute_output_fingerprint(
                f"{SHARD_PATH_STEM}.files.json".format(**wildcards)
            ),
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND


rule finalize_conversion:
    """Merge the shard results, and write the report and `conversion.json`."""
    input:
        shard_results=conversion_settings.list_shard_results,
    output:
        conversion=CONVERSION,
        index=f"{RESULTS}/files.json",
        receipt=f"{RESULTS}/receipt.json",
    log:
        "logs/documents/finalize_conversion.log",
    localrule: True
    conda:
        get_environment_file("documents")
    threads: 4
    params:
        step=Step(
            "convert.finalize:finalize_conversion",
            conversion_settings.get_finalize_settings,
            dynamic_modules=lambda wildcards: plan.get_parser_modules(plan.config["model"]),
            fingerprint=lambda wildcards, _: compute_output_fingerprint(f"{RESULTS}/files.json"),
        ),
        files=serialize_files,
    shell:
        STEP_COMMAND
