"""Readers of the data that earlier releases stored. Dictionary keys that are hashed here must never be renamed."""
