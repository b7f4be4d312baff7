"""A suite for the user's documents, each with a ground truth Markdown file beside it."""
