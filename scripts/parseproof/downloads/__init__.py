"""Datasets and weights from the Hugging Face Hub, and scorers from git, each checked before use."""
