title: The library pymupdf4llm, on a one-page PDF or image file
licence: AGPL-3.0 or commercial
run_for_real: true
options:
  ocr: true  # with RapidOCR, where the library finds that a page needs it
  hidden_text: false  # true gives the library the page unchanged, with text that is covered or invisible
program:
  environment: local  # contains PyMuPDF 2.2, which includes the library
  packages:
    [numpy, onnxruntime, opencv-python-headless, pyclipper, pymupdf, pymupdf-layout, pymupdf4llm, rapidocr, shapely]
  revision: 2

models:
  pymupdf4llm: {}
