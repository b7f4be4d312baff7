# Your settings. Every key is described in docs/configuration.md; `parseproof list` shows the built-in entries.
# A file given with --configfile overrides this one.

# Either may be a list; the target `all` runs every model on every benchmark.
# Targets such as results/triple/score refer to the first model and the first benchmark.
model: local
benchmark: sample

# The modes that `all` builds, such as [single, double]. With null, every mode that the model supports.
modes: null

# Run a subset (a smoke run): only these page keys, only these categories, or the first `limit` pages of each category.
keys: []
subsets: []
limit: null

# Continue if pages fail. The score is then marked partial.
allow_partial: false

# Inference jobs per run. Each starts its own server. With null, one; on a cluster, `convert` chooses the number.
shards: null

# Your own entries. For example:
#
# models:
#   mine:
#     protocol: markdown
#     endpoint: http://127.0.0.1:8000/v1
#     served_name: my-model
#     revision: first-checkpoint
#
# benchmarks:
#   parsebench:
#     path: datasets/ParseBench
