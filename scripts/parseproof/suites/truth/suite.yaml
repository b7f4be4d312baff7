title: Your own truth
environments: {pages: documents, scorer: core}
whole_documents: true
options:
  weights:
    description: The weight in `overall` of each category, per document that has it. A category that is not named has 1.
    type: object
    propertyNames: {enum: [text, reading_order, tables, formulas, headings]}
    additionalProperties: {type: number, minimum: 0, maximum: 1000000}
    default: {text: 1, reading_order: 1, tables: 1, formulas: 1, headings: 1}
# The prompt and the conventions are those of `convert`, whose corrected output is the ground truth.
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
