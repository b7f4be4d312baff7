# Runs the heavy steps as Slurm jobs; see docs/slurm.md.
__use_yte__: true

# Your cluster's names. With null, Slurm's default is used.
__variables__:
  account: null
  cpu_partition: null
  gpu_partition: h100

executor: slurm
jobs: 32
local-cores: 4
max-threads: 8
# A job that is cancelled or preempted, or runs out of time or memory, is retried and reuses its cached responses.
retries: 2
latency-wait: 60
# With sacct, the executor hangs on a cancelled job, and on a cluster without accounting.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10

default-resources:
  slurm_account: ?repr(account)
  slurm_partition: ?repr(cpu_partition)
  mem_mb: max(8000, 3000 * threads) * attempt
  runtime: 2h
  nodes: 1 # or Slurm may give a job its GPUs on different nodes

set-resources:
  infer_shard: &inference
    # Only a model whose server has `gpus` goes to the GPU partition.
    slurm_partition: ?f"{gpu_partition!r} if wildcards.model in '$PARSEPROOF_GPU_MODELS'.split() else {cpu_partition!r}"
    mem_mb: 64000
    runtime: 4h
  infer_together: *inference
  convert_shard: *inference
