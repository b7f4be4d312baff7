title: ParseBench 2
licence: see the dataset's card
environments: {pages: pages, scorer: parsebench}
download:
  - text/**
  - headings/**
  - strikeout/**
  - underline/**
  - tables/**
  - complex_table_headers/**
  - financial_tables/**
  - insurance_filing_tables/**
  - dense_tables/**
  - charts/**
  - layout/**
  - forms/**
  - fillable_forms/**
leaderboard:
  scores: leaderboard-v2.csv
  results: leaderboard/results-v2.yaml
  columns: {Text: text, Formatting: formatting, Tables: tables, Charts: charts, Visual_Grounding: layout, Forms: forms}
  pipelines:
    chandra: {single: chandra2_vllm}
    dots: {single: dots_ocr_1_5_parse}
    infinity: {double: infinity_parser2_pro_deep}
    infinity-flash: {double: infinity_parser2_flash_deep}
    lightonocr: {single: lightonocr3_4b_vllm}
    lightonocr-0.8b: {single: lightonocr3_0_8b_vllm}
    mineru: {single: mineru2605pro_vllm}
# ParseBench 2 prescribes no prompt. This one is parseproof's.
prompt: >-
  Transcribe this page as Markdown. Include all of its text, page headers and footers too, in reading order, and add
  nothing. Keep headings, lists, bold, italics, strikethrough, underline (<u>), superscripts and subscripts as they are
  printed. Write each table as an HTML table, with <th> for header cells and rowspan and colspan for merged cells. Give
  the data of each chart as an HTML table. Write each form field as `Label: value`, and each checkbox as [x] or [ ]
  beside its label. Write formulas in LaTeX, between $ or $$ signs. Reply with the Markdown only.
image_first: false
allow_absent: true
fast_engine: true
conventions:
  merge: guarded
  page_furniture: true
  maths: verbatim
  charts: tables
  picture_text: true
  tables_only: false
  html_tables: false
  null_is_empty: false
  escape_html: false
