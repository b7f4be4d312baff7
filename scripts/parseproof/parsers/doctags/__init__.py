"""The parser for IBM's granite-docling, and for other models that write DocTags."""
