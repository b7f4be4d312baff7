software-deployment-method: [conda]
# One set of environments per user, whatever the working directory.
conda-prefix: ~/.cache/parseproof/envs
# A failed shard or mode does not stop other jobs, and an interrupted job resumes from its journal.
keep-going: true
rerun-incomplete: true
# The default scheduler runs an ILP solver before every job, which these jobs do not benefit from.
scheduler: greedy
# Receipts decide what is out of date. The mtime trigger cannot be disabled, but it ignores files with equal checksums.
rerun-triggers: [mtime]
max-checksum-file-size: 100MB
