"""OCR, layout analysis and orientation detection, for the `local` and `pdftext` parsers and for inspection."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before any module of this package imports ONNX Runtime
