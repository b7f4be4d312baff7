title: olmOCR-Bench
licence: ODC-BY-1.0
needs: Chromium
environments: {pages: olmocr, scorer: olmocr}
slow_images: true
download: ["bench_data/*.jsonl", "bench_data/pdfs/**"]
prompt: |-
  Below is the image of one page of a PDF document. Just return the plain text representation of this document as if you were reading it naturally.
  Turn equations into a LaTeX representation, and tables into markdown format. Remove the headers and footers, but keep references and footnotes.
  Read any natural handwriting.
  This is likely one page out of several in the document, so be sure to preserve any sentences that come from the previous page, or continue onto the next page, exactly as they are.
  If there is no text at all that you think you should read, you can output null.
  Do not hallucinate.
image_first: false
allow_absent: false
fast_engine: false
options:
  browser:
    description: >-
      The Chromium or Chrome that typesets the maths tests, as a command or an absolute path. By default it is the one
      on PATH, or else the one that Playwright installed.
    type: [string, "null"]
    default: null
conventions:
  merge: guarded
  page_furniture: false
  charts: tables
  null_is_empty: true
