title: PulseBench-Tab
licence: CC BY-NC-ND 4.0
environments: {pages: pulsebench, scorer: pulsebench}
download: ["data/train-*.parquet", "results/train-*.parquet"]
prompt: |-
  Convert this table image into an HTML table.
  - Use <table>, <thead>, <tbody>, <tr>, <th>, <td>.
  - Use rowspan and colspan where cells span multiple rows or columns.
  - Preserve every row, column, header, and value exactly as shown. Do not omit, reorder, or summarize.
  - Do not add commentary and do not wrap the output in code fences. Output only the HTML table.
image_first: true
allow_absent: true
fast_engine: false
options: {}
conventions:
  merge: guarded
  tables_only: true
