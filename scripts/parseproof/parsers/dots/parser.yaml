title: rednote's dots.mocr
licence: MIT, with the further terms of the dots.mocr licence agreement
run_for_real: false
rendering: {dpi: 200, max_side: 4500, oversize_dpi: 72, pictures: drawn, format: png}
passes:
  page:
    image_first: true
    sampling: {temperature: 0.1, top_p: 1.0, max_completion_tokens: 32768}
    # The prompt starts with the image tokens; otherwise vLLM would insert them, followed by a newline.
    prompt: |
      <|img|><|imgpad|><|endofimg|>Please output the layout information from the PDF image, including each layout element's bbox, its category, and the corresponding text content within the bbox.

      1. Bbox format: [x1, y1, x2, y2]

      2. Layout Categories: The possible categories are ['Caption', 'Footnote', 'Formula', 'List-item', 'Page-footer', 'Page-header', 'Picture', 'Section-header', 'Table', 'Text', 'Title'].

      3. Text Extraction & Formatting Rules:
          - Picture: For the 'Picture' category, the text field should be omitted.
          - Formula: Format its text as LaTeX.
          - Table: Format its text as HTML.
          - All Others (Text, Title, etc.): Format their text as Markdown.

      4. Constraints:
          - The output text must be the original text from the image, with no translation.
          - All layout elements must be sorted according to human reading order.

      5. Final Output: The entire output must be a single JSON object.

models:
  dots:
    weights:
      repo: dots-studio/dots.mocr
      revision: e539fbb52280393adc081b289ec597430a0f9031
    server:
      kind: vllm
      gpus: 1
      min_gpu_memory_gib: 15
      environment: vllm-0.17  # the model's own code fails on Transformers 5
      flags:
        trust-remote-code: true
        chat-template-content-format: string
        gpu-memory-utilization: 0.9

published:
  dots:
    olmocr:
      source: the maker's README
      scores: {single: {overall: 83.9}}
