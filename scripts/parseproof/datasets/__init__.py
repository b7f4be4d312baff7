"""Build a benchmark's catalog and page images from its dataset."""
