"""The `local` parser: OCR and a layout model on the CPU, behind an OpenAI-compatible server."""
