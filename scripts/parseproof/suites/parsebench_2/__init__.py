"""ParseBench 2, scored by a checkout of run-llama/ParseBench."""
