$schema: https://json-schema.org/draft/2020-12/schema
description: The `parser.yaml` of a parser's directory.
type: object
additionalProperties: false
properties:
  title:
    description: What the parser is, in a line.
    type: string
  licence:
    description: The licence of its weights or its library.
    type: string
    default: not stated
  needs:
    description: Its requirements other than GPUs and an API key, for `parseproof list`.
    type: string
  run_for_real:
    description: Whether parseproof's authors have run it with its real weights or library.
    type: boolean
    default: false
  modes:
    description: The passes (kinds of request, such as `page` or `crop`) of each mode. `single` comes first, and all modes share its whole-page response.
    type: object
    propertyNames: {pattern: "^[a-z][a-z0-9-]*$"}
    additionalProperties: {type: array, items: {type: string}}
    anyOf: [{required: [single]}, {maxProperties: 0}]
    default: {single: [page]}
  default_mode:
    description: The mode that `run --model` uses if `--mode` is not set.
    type: string
    default: single
  passes:
    $ref: "config.yaml#/$defs/model/properties/passes"
    default: {page: {}}
  seed:
    description: The sampling seed. With null, none is sent.
    type: [integer, "null"]
    default: null
  vllm_fields:
    description: Its requests contain vLLM-specific fields, so the repairs may add more of them.
    type: boolean
    default: false
  rendering:
    $ref: "config.yaml#/$defs/model/properties/rendering"
  options:
    description: The settings that `ask.options` gives the parser, with their defaults. An entry's `options` changes them.
    type: object
    default: {}
  environment:
    description: The environment lock file under envs/ that `read` runs in. Base its requirements on those of client-poppler.in.
    type: string
    default: client
  entry_key:
    description: The `name` and the JSON Schema of a model entry key that selects this parser. Its value becomes an option.
    type: object
    required: [name]
  entry_defaults:
    description: Defaults for this parser's model entries, which override the general defaults.
    $ref: "config.yaml#/$defs/model"
    default: {}
  needs_revision:
    description: Its entries must set `revision`, because parseproof cannot hash what they run.
    type: boolean
    default: false
  checkout:
    description: >-
      The git `repo` and `revision` for entries that set `checkout`. Its `src` directory precedes the installed packages
      on the program's import path.
    type: object
    additionalProperties: false
    required: [repo, revision]
    properties:
      repo: {type: string}
      revision: {type: string}
  program:
    description: Code that runs in a separate environment, through `ask.run` or as a server.
    type: object
    additionalProperties: false
    properties:
      environment:
        description: The environment lock file under envs/ that it runs in. By default, `client`.
        type: string
      python:
        description: An existing interpreter to use in place of `environment`. A relative path starts from the parser's directory.
        type: string
      packages:
        description: The packages whose versions can change a response. With `python`, all of them by default.
        type: array
        items: {type: string}
      revision:
        description: Increment it when an edit can change a response. Without it, any edit to the directory's code invalidates cached responses.
        type: integer
      check:
        description: >-
          A "module:function" that gets the entry's options before the first page, and raises if they cannot work. If it
          returns `{hosted: true}`, the worker count is the entry's `concurrency`, and otherwise the core count.
        type: string
      server:
        description: A module that serves `/v1/chat/completions`, for entries whose `server.kind` is this parser.
        type: string
      earlier_code:
        description: The digest that identified this revision in the journals of parseproof 0.1 and 0.2.
        type: string
  models:
    description: Built-in entries of `models`.
    type: object
    additionalProperties: {$ref: "config.yaml#/$defs/model"}
    default: {}
  published:
    description: Published scores, by built-in entry and benchmark. They are shown beside the measured scores.
    type: object
    additionalProperties:
      type: object
      additionalProperties:
        type: object
        additionalProperties: false
        required: [source, scores]
        properties:
          source: {description: 'The end of the sentence "The published score is from".', type: string}
          scores: {$ref: "config.yaml#/properties/reference/properties/scores"}
          throughput:
            description: The vendor's throughput in each mode, from which `parseproof plan` estimates the time.
            type: object
            additionalProperties: false
            required: [hardware, pages_per_second]
            properties:
              hardware: {type: string}
              pages_per_second: {type: object, additionalProperties: {type: number, exclusiveMinimum: 0}}
    default: {}
