"""Decoding helpers for models that output labelled boxes. Not a parser. They never raise, and run in linear time."""
