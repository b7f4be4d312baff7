"""Typed records for every stored file format."""
