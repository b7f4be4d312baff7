"""Convert the user's documents to Markdown and JSON files."""
