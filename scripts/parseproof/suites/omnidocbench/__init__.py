"""OmniDocBench: whole pages in English and Chinese, scored by the legacy evaluator that EvalScope ships."""
