title: PyMuPDF's layout model with RapidOCR
licence: AGPL-3.0 (PyMuPDF), Apache-2.0 (RapidOCR)
run_for_real: true
modes: {}  # it uses Nemotron's protocol
program:
  environment: local
  server: parseproof.parsers.local
  # The weights are inside the packages of PyMuPDF and RapidOCR.
  packages: [numpy, onnxruntime, opencv-python-headless, pillow, pyclipper, pymupdf, pymupdf-layout, rapidocr, shapely]
  revision: 1
  earlier_code: e729401d9969491d0907ea30ca34bfba1ade61297c78ce5b96e86ca117f44866  # remove it with revision 2

models:
  local:
    protocol: nemotron
    served_name: local
    server:
      kind: local
    check_page: false
    plain_text: true
    concurrency: 16  # it parses one page per core, so a longer queue would only cause timeouts
