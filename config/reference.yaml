# NVIDIA's published ParseBench run of Nemotron 3.5 Parse; see docs/reproducing.md.
# The model's pinned versions are in scripts/parseproof/parsers/nemotron/parser.yaml,
# and the dataset's in config/benchmarks.yaml.
model: nemotron
benchmark: parsebench
engine: official  # the unmodified scorer
rescore: true

models:
  nemotron:
    concurrency: 128  # as in the published triple pass

benchmarks:
  parsebench:
    scorer:
      repo: https://github.com/run-llama/ParseBench.git
      revision: 9af4102e26b51f234ab5f037e19fec05c0696ec6
    options:
      checkout_files: 241

# With `reference`, a summary shows the published scores from that parser.yaml, and the settings that differ from these.
reference:
  model: nemotron
  benchmark: parsebench
