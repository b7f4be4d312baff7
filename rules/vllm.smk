# Writes the runtime.json of a model that vLLM serves: its identity in cache keys, and its launch command.

import os

# A profile cannot see a job's other resources, so profiles/slurm chooses the partition by this list.
os.environ.update(PARSEPROOF_GPU_MODELS=" ".join(filter(plan.get_gpu_count, plan.models)))


rule prepare_vllm:
    """Build vLLM's environment, and record the model's identity and launch command."""
    input:
        weights="resources/models/{model}/weights.json",
    output:
        runtime="resources/models/{model}/runtime.json",
        receipt="resources/models/{model}/runtime.receipt.json",
    log:
        "logs/models/{model}/runtime.log",
    wildcard_constraints:
        model=build_wildcard_constraint(plan.list_models_with_backend("vllm")),
    localrule: True
    conda:
        get_environment_file("download")
    params:
        step=Step(
            "serving.vllm_runtime:prepare_vllm",
            lambda wildcards: settings.get_vllm_settings(wildcards, workflow.deployment_settings.conda_prefix),
        ),
        lock=dependencies.hash_vllm_lock,
        files=serialize_files,
    shell:
        STEP_COMMAND
