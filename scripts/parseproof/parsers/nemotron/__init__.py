"""The parser for NVIDIA's Nemotron 3.5 Parse model."""
