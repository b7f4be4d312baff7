"""Write the same sample dataset as the `omnidocbench` suite."""

from parseproof.suites.omnidocbench.sample import write_sample

__all__ = ["write_sample"]
