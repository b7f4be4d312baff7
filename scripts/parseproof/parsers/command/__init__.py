"""The parser for any program that takes a page file and prints Markdown."""
