"""Writes the HTML reports, and the CSV and Markdown tables that accompany them."""
