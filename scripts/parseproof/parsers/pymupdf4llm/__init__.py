"""The parser that runs the pymupdf4llm library on a one-page PDF or image file."""
