"""The parser for INF's Infinity-Parser2 model."""
