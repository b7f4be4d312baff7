# The prompt and Markdown conventions of `parseproof convert`. A benchmark declares the same keys in its suite.yaml.
prompt: >-
  Transcribe this page as Markdown, in reading order. Write tables as HTML and mathematics as LaTeX between dollar
  signs. Copy the text exactly, and add no comment or description of your own.
image_first: true
conventions:
  merge: guarded
  maths: dollars
  charts: tables
  unit_spans: false
  escape_html: true
# The default for `--model`.
model: pdftext
# The default of releases 0.1 and 0.2. It stays the default for an output directory that they converted with it.
legacy_model: local
