"""The parser for LightOn's LightOnOCR-3 model."""
