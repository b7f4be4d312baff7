"""OmniDocBench v1.6: the dataset layouts of the `omnidocbench` suite, scored by a checkout of its evaluator."""
