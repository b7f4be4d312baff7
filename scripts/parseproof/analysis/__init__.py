"""Summaries, comparisons, rankings and reports computed from page scores."""
