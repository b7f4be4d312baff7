"""The parser for any vision model that returns a page of Markdown."""
