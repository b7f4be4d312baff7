"""Build predictions from model responses, for benchmarks and for `convert`."""
