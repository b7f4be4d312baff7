title: LightOn's LightOnOCR-3
licence: Apache-2.0 for the code and, as reported, for the weights
run_for_real: false
environment: client-poppler
vllm_fields: true
# The rendering and sampling settings match the vendor's published runs.
rendering: {engine: poppler, dpi: 400, max_pixels: 5000000, whole_dpi: true, format: png}
passes:
  page:
    image_first: true
    prompt: grounding
    sampling: {temperature: 0.1, top_p: 1.0, max_tokens: 12288, chat_template_kwargs: {enable_thinking: false}}

models:
  lightonocr:
    weights:
      repo: lightonai/LightOnOCR-3-4B
      revision: b71010f095dc3735de7ee6b9969bff8f8f50b39a
    server: &server
      kind: vllm
      gpus: 1
      min_gpu_memory_gib: 15
      environment: vllm-0.30  # the model loops on vLLM 0.27.1
      flags:
        limit-mm-per-prompt: {image: 1}
        max-model-len: 24576
        gpu-memory-utilization: 0.85
        mm-processor-cache-gb: 0
        no-enable-prefix-caching: true
        gdn-prefill-backend: triton  # the default on Hopper and Blackwell is FlashInfer's kernel, which needs nvcc
  lightonocr-0.8b:
    weights:
      repo: lightonai/LightOnOCR-3-0.8B
      revision: 36d8636925327c671bd8e479c517a004f7566bd9
    server: {<<: *server, min_gpu_memory_gib: 8}

published:
  lightonocr:
    parsebench:
      source: LightOn's benchmark results
      scores:
        single:
          overall: 75.14
          categories: {table: 83.79, chart: 66.14, text_content: 89.85, text_formatting: 67.56, layout: 68.34}
    olmocr:
      source: LightOn's benchmark results, without its rules for this benchmark (86.1 with them)
      scores: {single: {overall: 85.4}}
  lightonocr-0.8b:
    parsebench:
      source: LightOn's benchmark results
      scores:
        single:
          overall: 74.61
          categories: {table: 84.51, chart: 64.67, text_content: 88.91, text_formatting: 66.72, layout: 68.23}
    olmocr:
      source: LightOn's benchmark results, without its rules for this benchmark (85.4 with them)
      scores: {single: {overall: 84.7}}
