"""The built-in sample set: synthetic pages and their ground truth, generated from the TOML files in `assets`."""
