title: INF's Infinity-Parser2
licence: Apache-2.0 for the code and, as reported, for Flash's weights; not confirmed for Pro's
run_for_real: false
modes:
  single: [page]
  double: [page, crop]
vllm_fields: true
rendering: {dpi: 300, min_pixels: 2048, max_pixels: 16777216, multiple: 32, resampling: bicubic, format: png}
passes:
  page:
    image_first: true
    sampling: &sampling
      temperature: 0.0
      top_p: 1.0
      max_tokens: 32768
      chat_template_kwargs: {enable_thinking: false}  # with thinking enabled, Pro returns no content
    prompt: |2

      - Extract layout information from the provided PDF image.
      - For each layout element, output its bbox, category, and the text content within the bbox.
      - Bbox format: [x1, y1, x2, y2].
      - Allowed layout categories: ['header', 'title', 'text', 'figure', 'table', 'formula', 'figure_caption', 'table_caption', 'formula_caption', 'figure_footnote', 'table_footnote', 'page_footnote', 'footer'].
      - Text extraction and formatting:
        1) For 'figure', the text field must be an empty string.
        2) For 'formula', format text as LaTeX.
        3) For 'table', format text as HTML.
        4) For all other categories (e.g., text, title), format text as Markdown.
      - The output text must be exactly the original text from the image, with no translation or rewriting.
      - Sort all layout elements in human reading order.
      - Final output must be a single JSON object.
  crop:
    image_first: true
    sampling: {<<: *sampling, max_tokens: 2048}
    prompt: please convert the image to a markdown table

models:
  infinity:
    weights:
      repo: infly/Infinity-Parser2-Pro
      revision: b27d470100514329fc6439aada8f16ccea5f9e2a
    server: &server
      kind: vllm
      gpus: 2
      min_gpu_memory_gib: 75
      environment: vllm-0.30
      env: {VLLM_ALLREDUCE_USE_FLASHINFER: "0"}  # FlashInfer's all-reduce needs nvcc
      flags:
        <<: &flags
          trust-remote-code: true
          reasoning-parser: qwen3
          max-model-len: 65536
          gpu-memory-utilization: 0.85
          mm-processor-cache-gb: 0  # the vendor's `shm` cache overflows a container's 64 MB /dev/shm
          gdn-prefill-backend: triton  # the default on Hopper and Blackwell is FlashInfer's kernel, which needs nvcc
          enable-prefix-caching: true
        tensor-parallel-size: 2
        mm-encoder-tp-mode: data
        moe-backend: triton  # as on Hopper; the default on Blackwell is FlashInfer
  infinity-flash:
    weights:
      repo: infly/Infinity-Parser2-Flash
      revision: cfddc4106b0abc4706f05575a164f7dd35d09c46
    server: {<<: *server, gpus: 1, min_gpu_memory_gib: 15, env: {}, flags: *flags}

published:
  infinity:
    olmocr:
      source: LightOn's run of the maker's script, without its rules that read a test's category (the maker reports 87.6)
      scores: {single: {overall: 85.9}}
  infinity-flash:
    olmocr:
      source: the maker's README, with rules that read a test's category, which parseproof does not
      scores: {single: {overall: 86.0}}
