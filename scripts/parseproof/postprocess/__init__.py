"""Merge a page's decoded responses, and write pages and documents as Markdown."""
