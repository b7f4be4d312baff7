"""The parser for Datalab's Chandra model."""
