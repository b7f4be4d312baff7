$schema: https://json-schema.org/draft/2020-12/schema
description: A model's weights, and the server that the workflow launches for it.
$defs:
  weights:
    description: Where the model's files come from. A `path` replaces the download.
    type: object
    additionalProperties: false
    anyOf:
      - required: [path]
      - required: [repo, revision]
    properties:
      repo:
        description: A model repository on the Hugging Face Hub, as `owner/name`.
        type: string
      revision:
        description: The full commit hash. A branch or a tag can move, so neither is accepted.
        type: string
        pattern: ^[0-9a-f]{40}$
      ignore:
        description: Patterns of files that are neither downloaded nor hashed. `*` also matches `/`.
        type: array
        items: {type: string}
      sha256:
        description: The digests that files must have, by relative path. The other files' digests are only recorded.
        type: [object, "null"]
        additionalProperties: {type: string, pattern: "^[0-9a-f]{64}$"}
      path:
        description: A directory that already contains the model.
        type: string

  server:
    description: The server that each inference job starts and stops.
    type: object
    additionalProperties: false
    required: [kind]
    properties:
      kind:
        description: >-
          `vllm` serves the entry's `weights` on a GPU, and `transformers` on the CPU (Idefics3 models only, such as
          granite-docling). `command` runs your own server, and `local` is the built-in CPU parser.
        type: string
      gpus:
        description: The GPUs that an inference job requests. By default, none.
        type: integer
        minimum: 0
      command:
        description: >-
          For `command`, the whole command line, with `{port}` where the port goes. For `vllm`, the replacement for
          `vllm serve {weights}`; the flags follow it, and `{python}` is the environment's interpreter.
        type: array
        minItems: 1
        items: {type: string}
      env:
        description: Environment variables for the server. They are recorded, so keep secrets out.
        type: object
        additionalProperties: {type: string}
      flags:
        description: >-
          vLLM's flags, without the leading dashes. `true` gives a bare flag, `false` or `null` leaves it out, a mapping
          is passed as JSON, and `{weights}` is the model's directory.
        $ref: "#/$defs/flags"
      hopper_flags:
        description: Flags that are added only on Hopper GPUs (H100, H200).
        $ref: "#/$defs/flags"
      plugin:
        description: A vLLM plugin whose source is in the model's directory, and is installed from there.
        type: [object, "null"]
        additionalProperties: false
        required: [package]
        properties:
          package:
            description: The name of its Python package.
            type: string
          extras:
            description: The extras to install.
            type: array
            items: {type: string}
      versions:
        description: >-
          The versions that the server's environment must have, by package name or `python`. "3.12" accepts 3.12.x.
          `null` accepts any, for one package or for all.
        type: [object, "null"]
        additionalProperties: {type: [string, "null"]}
      environment:
        description: The environment lock file in envs/ to install. The default is `vllm`, which is envs/vllm.yaml.
        type: string
        pattern: ^[\w.-]+$
      requirements:
        description: A pip requirements file to install instead of the lock file's PyPI packages, such as another vLLM release.
        type: string
      python:
        description: The interpreter of an environment that already has vLLM and the plugin. Nothing is then installed.
        type: string
      gpu_probe:
        description: >-
          The command to run instead of `nvidia-smi`. It prints a line for each GPU, of the form
          `index, UUID, name, compute capability, total MiB, free MiB, driver version`.
        type: array
        minItems: 1
        items: {type: string}
      min_gpu_memory_gib:
        description: A GPU with less total memory than this is rejected.
        type: number
        minimum: 0
    allOf:
      - if: {properties: {kind: {const: command}}}
        then: {required: [command]}

  flags:
    type: [object, "null"]
    propertyNames:
      pattern: ^[a-z][a-z0-9-]*$
      not: {enum: [host, port, served-model-name, api-key]}
