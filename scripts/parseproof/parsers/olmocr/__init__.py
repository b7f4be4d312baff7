"""The parser for Ai2's olmOCR 2 model."""
