"""The parser for OpenDataLab's MinerU2.5-Pro model."""
