title: Omni Parse Bench
licence: by each page's source
environments: {pages: omni_parse_bench, scorer: omni_parse_bench, export: omni_parse_bench}
download: ["manifest.parquet", "gold/**", "pages/**"]
# The benchmark prescribes no prompt. This one requests in Markdown what the official adapter requests in HTML.
prompt: >-
  Transcribe this page as Markdown. Include all of its text, page headers, footers and numbers too, in reading order,
  and add nothing. Keep headings, lists, bold and italics as they are printed. Write each table as an HTML table, with
  rowspan and colspan for merged cells. Write formulas in LaTeX, between $ or $$ signs, and checkboxes as ☐ or ☑. Leave
  out pictures and charts. Reply with the Markdown only.
image_first: true
allow_absent: false
fast_engine: true
# The official adapters write picture text and chart data as alt text, which does not affect the overall score.
conventions:
  merge: guarded
  maths: dollars
  charts: omit
  picture_text: false
