"""Speed benchmarks: `make bench`."""
