title: OpenDataLab's MinerU2.5-Pro
licence: Apache-2.0 for the client and, as reported, for the weights
run_for_real: false
environment: client-mineru
modes:
  single: [layout, text, table, formula, figure]
vllm_fields: true
rendering: {engine: pdfium, dpi: 200, max_side: 3500, format: raw}
options:
  image_analysis: true  # read charts and describe pictures, as for the published ParseBench score
passes:
  layout: &request
    system: You are a helpful assistant.
    image_first: true
    prompt: "\nLayout Detection:"
    sampling: &sampling
      temperature: 0.0
      top_p: 0.01
      top_k: 1
      presence_penalty: 0.0
      frequency_penalty: 0.0
      repetition_penalty: 1.0
      skip_special_tokens: false
      vllm_xargs: {no_repeat_ngram_size: 100, debug: false}
  text: &block
    <<: *request
    prompt: "\nText Recognition:"
    sampling: {<<: *sampling, presence_penalty: 1.0, frequency_penalty: 0.05}
  table:
    <<: *request
    prompt: "\nTable Recognition:"
    sampling:
      <<: *sampling
      presence_penalty: 1.0
      frequency_penalty: 0.005
      vllm_xargs: {no_repeat_ngram_size: 400, debug: false}  # 100 corrupts tables with equal rows
  formula: {<<: *block, prompt: "\nFormula Recognition:"}
  figure: {<<: *block, prompt: "\nImage Analysis:"}

models:
  mineru:
    weights:
      repo: opendatalab/MinerU2.5-Pro-2605-1.2B
      revision: 08aaea840498d49ce16247b6263196cf02814885
    server:
      kind: vllm
      gpus: 1
      min_gpu_memory_gib: 8
      environment: vllm-0.30
      flags:
        logits-processors: mineru_vl_utils:MinerULogitsProcessor
        gpu-memory-utilization: 0.85
