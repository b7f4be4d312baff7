title: Datalab's Chandra 2
licence: modified OpenRAIL-M, with limits on commercial use
run_for_real: false
rendering:
  engine: pdfium
  dpi: 192
  least_short_side: 1024
  least_picture_side: 1536
  min_pixels: 50176
  max_pixels: 6291456
  multiple: 28
  rounding: nearest
  format: png
passes:
  page:
    image_first: true
    sampling: {temperature: 0.0, top_p: 0.1, max_tokens: 12384}
    prompt: |-
      OCR this image to HTML, arranged as layout blocks.  Each layout block should be a div with the data-bbox attribute representing the bounding box of the block in x0 y0 x1 y1 format.  Bboxes are normalized 0-1000. The data-label attribute is the label for the block.

      Use the following labels:
      - Caption
      - Footnote
      - Equation-Block
      - List-Group
      - Page-Header
      - Page-Footer
      - Image
      - Section-Header
      - Table
      - Text
      - Complex-Block
      - Code-Block
      - Form
      - Table-Of-Contents
      - Figure
      - Chemical-Block
      - Diagram
      - Bibliography
      - Blank-Page

      Only use these tags ['math', 'br', 'i', 'b', 'u', 'del', 'sup', 'sub', 'table', 'tr', 'td', 'p', 'th', 'div', 'pre', 'h1', 'h2', 'h3', 'h4', 'h5', 'ul', 'ol', 'li', 'input', 'a', 'span', 'img', 'hr', 'tbody', 'small', 'caption', 'strong', 'thead', 'big', 'code', 'chem'], and these attributes ['class', 'colspan', 'rowspan', 'display', 'checked', 'type', 'border', 'value', 'style', 'href', 'alt', 'align', 'data-bbox', 'data-label'].

      Guidelines:
      * Inline math: Surround math with <math>...</math> tags. Math expressions should be rendered in KaTeX-compatible LaTeX. Use display for block math.
      * Tables: Use colspan and rowspan attributes to match table structure.
      * Formatting: Maintain consistent formatting with the image, including spacing, indentation, subscripts/superscripts, and special characters.
      * Images: Include a description of any images in the alt attribute of an <img> tag. Do not fill out the src property. Describe in detail inside the div tag. Also convert charts to high fidelity data, and convert diagrams to mermaid.
      * Forms: Mark checkboxes and radio buttons properly.
      * Text: join lines together properly into paragraphs using <p>...</p> tags.  Use <br> tags for line breaks within paragraphs, but only when absolutely necessary to maintain meaning.
      * Chemistry: Use <chem>...</chem> tags for chemical formulas with reactive SMILES.
      * Lists: Preserve indents and proper list markers.
      * Use the simplest possible HTML structure that accurately represents the content of the block.
      * Make sure the text is accurate and easy for a human to read and interpret.  Reading order should be correct and natural.

models:
  chandra:
    weights:
      repo: datalab-to/chandra-ocr-2
      revision: af93b47dba1b47b6640c86ccf487ed2260ab9a09
    server:
      kind: vllm
      gpus: 1
      min_gpu_memory_gib: 20
      environment: vllm-0.30
      flags:
        dtype: bfloat16
        max-model-len: 20480  # the vendor's 18,000 cannot fit the largest image, the prompt and `max_tokens`
        max-num-seqs: 64
        max-num-batched-tokens: 8192
        gpu-memory-utilization: 0.85
        enable-prefix-caching: true
        gdn-prefill-backend: triton  # the default on Hopper and Blackwell is FlashInfer's kernel, which needs nvcc
        mm-processor-kwargs: {min_pixels: 3136, max_pixels: 6291456}

published:
  chandra:
    olmocr:
      source: LightOn's run of the maker's script, at 300 DPI and without its rules for this benchmark (85.8 with them)
      scores: {single: {overall: 85.1}}
