title: Ai2's olmOCR 2
licence: Apache-2.0 for the code and, as reported, for the BF16 weights; not confirmed for the FP8 ones
run_for_real: false
environment: client-poppler
rendering: {engine: poppler, longest_side: 1288, pictures: enlarged, format: png}
passes:
  page:
    image_first: false
    sampling: {temperature: 0.1, max_tokens: 8000}
    prompt: |-
      Attached is one page of a document that you must process. Just return the plain text representation of this document as if you were reading it naturally. Convert equations to LateX and tables to HTML.
      If there are any figures or charts, label them with the following markdown syntax ![Alt text describing the contents of the figure](page_startx_starty_width_height.png)
      Return your output as markdown, with a front matter section on top specifying values for the primary_language, is_rotation_valid, rotation_correction, is_table, and is_diagram parameters.

models:
  olmocr:
    weights:
      repo: allenai/olmOCR-2-7B-1025-FP8
      revision: 40bd7202494b8264ee17ada08b401b5aab7a9ce1
    server:
      kind: vllm
      gpus: 1
      min_gpu_memory_gib: 15
      environment: vllm-0.17
      flags:
        max-model-len: 16384
        limit-mm-per-prompt: {video: 0}

published:
  olmocr:
    olmocr:
      source: olmOCR-Bench's README
      scores: {single: {overall: 82.4}}
