"""Inspect page images: detect blank pages, rotated pages and regions of text."""
