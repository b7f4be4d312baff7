title: ParseBench
licence: Apache-2.0
environments: {pages: pages, scorer: parsebench}
download: ["*.jsonl", "docs/**"]
leaderboard:
  scores: leaderboard.csv
  results: leaderboard/results.yaml
  columns:
    Tables: table
    Charts: chart
    Content_Faithfulness: text_content
    Semantic_Formatting: text_formatting
    Visual_Grounding: layout
  pipelines:
    chandra: {single: chandra2_vllm}
    deepseek: {single: deepseekocr2_vllm}
    dots: {single: dots_ocr_1_5_parse}
    infinity: {double: infinity_parser2_pro}
    infinity-flash: {double: infinity_parser2_flash}
    lightonocr: {single: lightonocr3_4b_vllm}
    lightonocr-0.8b: {single: lightonocr3_0_8b_vllm}
    mineru: {single: mineru2605pro_vllm}
# ParseBench prescribes no prompt. This one is parseproof's.
prompt: >-
  Transcribe this page as Markdown. Include all of its text, page headers and footers too, in reading order, and add
  nothing. Keep headings, lists, bold, italics, strikethrough, superscripts and subscripts as they are printed. Write
  each table as an HTML table, with <th> for header cells and rowspan and colspan for merged cells. Give the data of
  each chart as an HTML table. Write formulas in LaTeX, between $ or $$ signs. Reply with the Markdown only.
image_first: false
allow_absent: false
fast_engine: true
options:
  checkout_files:
    description: The number of Python files that a checkout of the scorer must have under `src`; null skips the count.
    type: [integer, "null"]
    minimum: 1
    default: null
conventions:
  merge: alternatives
  page_furniture: true
  maths: verbatim
  charts: verbatim
  picture_text: true
  tables_only: false
  html_tables: false
  null_is_empty: false
  escape_html: false
