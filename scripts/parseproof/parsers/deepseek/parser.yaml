title: DeepSeek-OCR-2
licence: Apache-2.0 for the code and, as reported, for the weights
run_for_real: false
vllm_fields: true
rendering: {dpi: 144, format: png}
passes:
  page:
    image_first: true
    prompt: <|grounding|>Convert the document to markdown.
    # The vendor's `max_tokens` equals the context length, which vLLM rejects. Unset, a response may fill the context.
    sampling:
      temperature: 0.0
      skip_special_tokens: false
      vllm_xargs: {ngram_size: 40, window_size: 90, whitelist_token_ids: [128821, 128822]}  # <td> and </td>

models:
  deepseek:
    weights:
      repo: deepseek-ai/DeepSeek-OCR-2
      revision: aaa02f3811945a91062062994c5c4a3f4c0af2b0
    server:
      kind: vllm
      gpus: 1
      min_gpu_memory_gib: 11
      environment: vllm-0.17
      flags:
        trust-remote-code: true
        logits-processors: vllm.model_executor.models.deepseek_ocr:NGramPerReqLogitsProcessor
        max-model-len: 8192
        no-enable-prefix-caching: true
        mm-processor-cache-gb: 0

published:
  deepseek:
    olmocr:
      source: Infinity-Parser2's README
      scores: {single: {overall: 76.3}}
