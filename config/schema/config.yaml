$schema: https://json-schema.org/draft/2020-12/schema
$id: config.yaml
type: object
additionalProperties: false
properties:
  model:
    description: A key of `models`, `published:PIPELINE` for a leaderboard's row, or a list. The target `results/<mode>/score` refers to the first.
    type: [string, array]
    minItems: 1
    items: {type: string}
  benchmark:
    description: A key of `benchmarks`, a ground-truth directory as `./NAME`, or a list. The target `all` runs every model on every benchmark.
    type: [string, array]
    minItems: 1
    items: {type: string}
  modes:
    description: The modes that `all` builds, if the model supports them. With null, all of them; with `default`, its default.
    type: [array, string, "null"]
    title: a list, as in [single], or `default`
    pattern: ^default$
    minItems: 1
    items: {$ref: "#/$defs/mode"}
  keys:
    description: Run only these pages (a smoke run), by page key or source file name.
    type: [array, "null"]
    items: {type: string}
  subsets:
    description: Run only the pages of these categories (a smoke run).
    type: [array, "null"]
    items: {type: string}
  limit:
    description: Run only this many pages of each category, in key order (a smoke run).
    type: [integer, "null"]
    minimum: 1
  allow_partial:
    description: Continue if pages have no response or no score. They are listed, and the score is marked partial.
    type: boolean
  shards:
    description: Inference jobs per run, each with its own server. With null, one; on a cluster, `convert` then chooses by the number and size of the files.
    type: [integer, "null"]
    minimum: 1
    maximum: 256
  engine:
    description: "`official` runs the benchmark's scorer unmodified. `fast` replaces its slowest functions with exact equivalents, and checks a sample of pages against `official`. `auto` uses `fast` for scorer versions where tests show equal results, and `official` for all others."
    enum: [auto, official, fast]
    default: auto
  rescore:
    description: Score every page afresh, without reading the score cache.
    type: boolean
    default: false
  score_timeout_seconds:
    description: The timeout for scoring one page.
    type: number
    exclusiveMinimum: 0
    default: 900
  score_memory_mb:
    description: The memory limit of each scoring worker.
    type: integer
    minimum: 256
    default: 8192
  preview_pages:
    description: The number of lowest-scoring pages that get an image in the report, if the run rendered no page images.
    type: integer
    minimum: 0
    default: 100
  paths_from:
    description: The directory that relative paths in the config start from. By default, the working directory.
    type: string
    default: .
  models:
    description: The models, by name.
    type: object
    propertyNames: {$ref: "#/$defs/model_name"}
    additionalProperties: {$ref: "#/$defs/model"}
  benchmarks:
    description: The benchmarks, by name.
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/benchmark"}
  reference:
    description: The published run that this one repeats. See config/reference.yaml.
    type: object
    additionalProperties: false
    required: [model, benchmark]
    properties:
      model: {description: The model of the published run., type: string}
      benchmark: {description: The benchmark of the published run., type: string}
      scores:
        description: By mode, `overall` and any known `categories`, as percentages. By default, the parser's `published` ones.
        type: object
        propertyNames: {$ref: "#/$defs/mode"}
        additionalProperties:
          type: object
          additionalProperties: false
          required: [overall]
          properties:
            overall: {description: The published overall score., type: number}
            categories: {description: The published category scores., type: object, additionalProperties: {type: number}}
  documents:
    description: For `parseproof convert`.
    type: object
    additionalProperties: false
    properties:
      max_pixels: {description: A larger page is scaled down., type: integer, minimum: 10000, default: 16000000}
      timeout_seconds: {description: The timeout for rendering one page., type: number, exclusiveMinimum: 0, default: 120}
      memory_mb: {description: The memory limit of each rendering process., type: integer, minimum: 100, default: 2000}
      listings: {description: Set by the command., type: array, items: {type: string}}
      mode: {description: Set by the command., type: string}
      pages: {description: Set by the command., type: array}
      folder: {description: Set by the command., type: string}
      page_marks: {description: Set by the command., type: boolean}
      keep_furniture: {description: Set by the command., type: boolean}
      pipe_tables: {description: Set by the command., type: boolean}

$defs:
  name:
    title: a name of letters, digits, dots, dashes and underscores
    type: string
    pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"
  model_name:
    title: a name of letters, digits, dots, dashes and underscores
    type: string
    pattern: "^(published:)?[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"
  mode:
    type: string

  model:
    type: object
    additionalProperties: false
    properties:
      extends:
        description: Another entry, whose settings this one starts from.
        type: string
      protocol:
        description: "The parser that builds the requests and decodes the responses: one that `parseproof list` names, or a custom directory, as `./NAME`."
        type: string
        default: markdown
      plain_text:
        description: The model returns plain text, like an OCR engine, and not Markdown, so `convert` escapes `*`, `#` and the like. It changes no public benchmark's score.
        type: boolean
        default: false
      server: {$ref: "server.yaml#/$defs/server"}
      weights: {$ref: "server.yaml#/$defs/weights"}
      endpoint:
        description: The base URL of a running OpenAI-compatible server, usually ending in `/v1`. Nothing is launched.
        title: an http or https address with no key, password or query in it (name the key's variable in `api_key_env`)
        type: [string, "null"]
        pattern: "^https?://[^@?#\\s]+$"
      api_key_env:
        description: The environment variable that contains the endpoint's API key. Without it, no key is sent.
        title: the name of an environment variable, in capitals, and not the key itself
        type: string
        pattern: "^[A-Z_][A-Z0-9_]*$"
      revision:
        description: A label for the weights behind an `endpoint` or a `command`. Change it when they change, or cached responses are reused.
        type: [string, integer]
      served_name:
        description: The model's name in requests. By default, the entry's own.
        type: string
      predictions:
        description: Saved predictions, in the benchmark's official file format or as parseproof's JSON Lines. No model is run.
        type: string
      replies:
        description: The directory of a finished run, whose raw responses are decoded with that run's protocol and scored again. No model is run.
        type: string
      seed:
        description: The sampling seed. By default, the protocol's.
        type: [integer, "null"]
      passes:
        description: Changes to the protocol's requests, by the name of their pass, such as `page` or `crop`.
        type: object
        additionalProperties:
          type: object
          additionalProperties: false
          properties:
            prompt:
              description: The prompt; for crops, it may be one per class. The `markdown` protocol's default is the benchmark's.
              type: [string, object]
              additionalProperties: {type: string}
            system: {description: A system message., type: string}
            image_first: {description: Send the image before the prompt., type: boolean}
            sampling:
              description: Fields of the request, such as `temperature` and `max_tokens`. Null leaves a field out.
              type: object
      rendering:
        description: >-
          How a page becomes the image that is sent, such as `{dpi: 200, format: png}`. By default it is the parser's own,
          or else the benchmark's. `Rendering` in formats/pages.py has the keys.
        type: [object, "null"]
      options:
        description: Parser-specific settings, which its `parser.yaml` lists.
        type: object
      checkout:
        description: >-
          For `pipeline`: `true` runs release 2.4.0 of ParseBench from a git checkout, in place of the installed 1.0.4.
          An object overrides where the checkout comes from.
        type: [boolean, object, "null"]
        minProperties: 1
        additionalProperties: false
        properties:
          repo:
            description: The repository to clone.
            title: an address with no password or token in it (use git's credential helper for those)
            type: string
            pattern: "^(?!https?://[^/]*@)"
          revision: {description: The commit that the checkout must be at., type: [string, "null"]}
          path: {description: "An existing checkout, used in place of the clone.", type: [string, "null"]}
      memory_mb:
        description: The memory limit of each worker of a library or a program. By default, 8192.
        type: integer
        minimum: 100
      price:
        description: In dollars, for the cost that scores and rankings show. The components are summed. Changing it repeats no request.
        type: [object, "null"]
        additionalProperties: false
        minProperties: 1
        dependentRequired: {input: [output], output: [input], cached_input: [input], cache_write: [input]}
        properties:
          input: {description: Per million prompt tokens., type: number, minimum: 0}
          output: {description: "Per million generated tokens, including reasoning tokens.", type: number, minimum: 0}
          cached_input: {description: "Per million prompt tokens read from the service's prompt cache. By default, `input`.", type: number, minimum: 0}
          cache_write: {description: "Per million prompt tokens written to that cache. By default, `input`.", type: number, minimum: 0}
          page: {description: Per page., type: number, minimum: 0}
          gpu_hour: {description: Per hour of each of the server's GPUs. An endpoint counts as one., type: number, minimum: 0}
      repairs:
        description: Corrections for common model failures. They change responses, so they are on for `convert` and off for benchmarks, unless set here.
        type: object
        additionalProperties: false
        properties:
          blank: {description: Send no request for a blank page., type: boolean}
          rotation: {description: Rotate sideways and upside-down pages upright., type: boolean}
          loops: {description: "Stop a repetition loop early, and repeat the request.", type: boolean}
          truncation: {description: "After a truncated response, read the rest of the page in parts.", type: boolean}
      check_page:
        description: Before the real pages, send one with known text, and stop unless the response decodes to it.
        type: boolean
        default: true
      concurrency:
        description: Requests in flight at once, per shard.
        type: integer
        minimum: 1
        maximum: 1000
        default: 128
      timeout_seconds:
        description: The timeout of one request.
        type: number
        exclusiveMinimum: 0
        default: 1800
      attempts:
        description: Attempts per request before its page fails. A 429 response does not count.
        type: integer
        minimum: 1
        maximum: 20
        default: 6
      startup_seconds:
        description: The timeout for a launched server to become ready, or for an endpoint to stop responding with 503.
        type: number
        exclusiveMinimum: 0
        default: 1800

  benchmark:
    type: object
    additionalProperties: false
    required: [suite]
    properties:
      suite:
        description: "The dataset's layout and scorer: a built-in suite's name, or a custom directory, as `./NAME`."
        type: string
      path:
        description: A local copy of the dataset, used in place of the download.
        type: [string, "null"]
      repo: {description: The dataset's repository on the Hugging Face Hub., type: string}
      revision: {description: The revision to download., type: string}
      sample: {description: Generate the sample dataset in the suite's layout., type: boolean}
      expected_pages:
        description: The number of pages in the full set. A download with a different number is rejected; for a local copy, the summary notes the difference.
        type: [integer, "null"]
      expected_counts:
        description: The number of pages that each category must score in the full set.
        type: [object, "null"]
        additionalProperties: {type: integer}
      options:
        description: Settings of the suite's scorer.
        type: object
      leaderboard_revision:
        description: The commit of the scorer's repository whose leaderboard is read. By default, the checkout's own.
        type: [string, "null"]
      scorer:
        description: A git checkout of the official scorer, for the suites that take one.
        type: [object, "null"]
        additionalProperties: false
        properties:
          repo:
            description: The repository to clone.
            title: an address with no password or token in it (use git's credential helper for those)
            type: string
            pattern: "^(?!https?://[^/]*@)"
          revision: {description: The commit that the checkout must be at., type: [string, "null"]}
          path: {description: "An existing checkout, used in place of the clone.", type: [string, "null"]}
