"""The `pdftext` parser: a PDF's text layer where that is valid, and OCR for the text that it lacks."""
