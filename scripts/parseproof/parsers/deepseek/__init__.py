"""The parser for the DeepSeek-OCR-2 model."""
