title: A PDF's text layer where that is valid, and OCR for the rest
licence: AGPL-3.0 (PyMuPDF), Apache-2.0 (RapidOCR)
run_for_real: true
program:
  environment: local
  packages: [numpy, onnxruntime, opencv-python-headless, pillow, pyclipper, pymupdf, pymupdf-layout, rapidocr, shapely]
  revision: 3

models:
  pdftext: {}
