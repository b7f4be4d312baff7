title: NVIDIA's Nemotron 3.5 Parse
licence: OpenMDW-1.1
modes:
  single: [page]
  double: [page, crop]
  triple: [page, detection, crop]
  triple-union: [page, detection, crop]
default_mode: triple
seed: 20261012
vllm_fields: true
passes:
  page:
    prompt: &parse </s><s><predict_bbox><predict_classes><output_markdown><predict_text_in_pic>
    image_first: false
    sampling: &sampling
      temperature: 0.2
      repetition_penalty: 1.05
      max_tokens: 8744
      top_k: 50
      top_p: 1.0
      skip_special_tokens: false
  detection:
    prompt: </s><s><predict_bbox><predict_classes><output_no_text><predict_no_text_in_pic>
    image_first: false
    sampling: {<<: *sampling, max_tokens: 4096}
  crop:
    prompt: *parse
    image_first: false
    sampling: {<<: *sampling, temperature: 0.1, repetition_penalty: 1.0}

models:
  # The published set-up. config/reference.yaml selects this entry.
  nemotron:
    served_name: nemotron-parse
    concurrency: 192  # one request for each of the server's slots
    weights:
      repo: nvidia/Nemotron-3.5-Parse
      revision: e5e0406c85ec241b164907bf41ebd648a54e4ea2
      ignore: ["reference/**", "*.whl"]
      sha256:
        model.safetensors: 81dd7609c589f3694ce75520c25af5010953231358de6aec4d03e8c6aac787e9
    server:
      kind: vllm
      gpus: 1
      min_gpu_memory_gib: 8  # an estimate for 2.4 GiB of weights; no GPU this small has been tested
      plugin:
        package: nemotron-parse
        extras: [vllm, client]
      versions:
        python: "3.12"
        vllm: 0.26.0
        torch: 2.11.0
        torchvision: 0.26.0
        transformers: 5.14.1
        timm: 1.0.22
        huggingface-hub: 1.24.0
      flags:
        trust-remote-code: true
        dtype: bfloat16
        distributed-executor-backend: uni
        tensor-parallel-size: 1
        max-model-len: 16384
        max-num-seqs: 192
        max-num-batched-tokens: 16384
        no-enable-prefix-caching: true
        limit-mm-per-prompt: {image: 1}
        chat-template: "{weights}/chat_template.jinja"
      hopper_flags:
        attention-config: {flash_attn_version: 3}

# Category scores are known for one mode only.
published:
  nemotron:
    parsebench:
      source: NVIDIA's run, with the scorer that config/reference.yaml pins
      throughput:  # without page rendering and start-up
        hardware: one H100
        pages_per_second: {single: 15.42, double: 11.65, triple: 10.90, triple-union: 10.62}
      scores:
        single:
          overall: 72.72
        double:
          overall: 74.88
        triple:
          overall: 75.14
        triple-union:
          overall: 75.20
          categories:
            table: 84.67
            chart: 64.40
            text_content: 87.96
            text_formatting: 68.28
            layout: 70.67
