title: A pipeline of the parse-bench package, by its name
licence: the service's or the library's
needs: a CPU, and a hosted service's key
run_for_real: true
entry_key:
  name: pipeline
  description: One of the parse-bench package's inference pipelines, such as `llamaparse_agentic` or `markitdown`.
  type: string
entry_defaults:
  concurrency: 8  # each request runs in a separate process
checkout:
  repo: https://github.com/run-llama/ParseBench.git
  revision: 565cf06b5c89250e128308a3c10a682da076f2ae  # v2.4.0
program:
  environment: pipelines
  check: library:check
  # Hosted services' client packages do not affect the output, so their versions are omitted.
  packages: [parse-bench, docling-core, liteparse, markitdown, pdfminer-six, pdfplumber, pymupdf, pypdf, pytesseract]
  revision: 1
