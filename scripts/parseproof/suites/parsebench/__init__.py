"""ParseBench, scored by its own `parse-bench` package."""
