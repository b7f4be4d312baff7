"""A simulated GPU server. No model runs: its responses are filler, and its timings come from a fitted formula."""
