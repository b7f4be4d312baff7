"""Inference: send page images to a model or a program, and cache the responses."""
