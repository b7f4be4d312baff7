"""Omni Parse Bench: pass/fail tests of a page's text, tables and layout, graded by the official package."""
