title: IBM's granite-docling
licence: Apache-2.0
run_for_real: true
modes:
  single: [page]
  double: [page, crop]
vllm_fields: true
passes:
  page:
    prompt: Convert this page to docling.
    image_first: true
    # An image and its prompt take about 1,150 of the context's 8,192 tokens.
    sampling: &sampling {temperature: 0, max_tokens: 7000, skip_special_tokens: false}
  crop:
    prompt: {Table: Convert table to OTSL., Chart: Convert chart to table.}
    image_first: true
    sampling: *sampling

models:
  granite-docling:
    served_name: granite-docling
    weights: &weights
      repo: ibm-granite/granite-docling-258M
      revision: cfc93c2fafd4b19bc7ea2f4206d4579d0ab9de6a
      sha256:
        model.safetensors: 1cdad234deb1cde18ee6a586f849057f19851daf1fedce2e40aff791dbe46f61
    server:
      kind: vllm
      gpus: 1
      flags:
        limit-mm-per-prompt: {image: 1}
  granite-docling-cpu:
    served_name: granite-docling
    weights: *weights
    server:
      kind: transformers
    check_page: false  # the weights and the server are pinned, and that page would take a minute of every command
    concurrency: 1  # one request uses all the cores, and a queued request would only consume its timeout
    timeout_seconds: 7200  # 7,000 tokens at one token per second
    attempts: 2
