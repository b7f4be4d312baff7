$schema: https://json-schema.org/draft/2020-12/schema
description: The `suite.yaml` of a benchmark's directory.
type: object
additionalProperties: false
required: [title, environments, prompt]
properties:
  extends:
    description: A built-in suite, whose keys this one starts from.
    type: string
  title:
    description: The benchmark's name, for reports.
    type: string
  licence:
    description: The licence of its data, for `parseproof list`.
    type: string
  needs:
    description: Its requirements other than the data, for `parseproof list`.
    type: string
  run_for_real:
    description: Whether parseproof's authors have scored its whole dataset.
    type: boolean
  environments:
    description: The environment lock files under envs/ in which `pages.py` and `scorer.py` run.
    type: object
    additionalProperties: false
    required: [pages, scorer]
    properties:
      pages: {type: string}
      scorer: {type: string}
      export: {description: "For `format_saved`, if it needs more than the command's own packages.", type: string}
  slow_images:
    description: >-
      Its images are slow to render, so a library, or a model with its own `rendering`, skips them. `pages.py` then
      has `page_path(root, page)`, which gives the file that contains a page, if there is one.
    type: boolean
  download:
    description: Patterns of the files to fetch from an entry's `repo`.
    type: array
    items: {type: string}
  leaderboard:
    description: The files of its public leaderboard in the scorer's checkout, and the category of each score column.
    type: object
    additionalProperties: false
    required: [scores, results, columns]
    properties:
      scores: {type: string}
      results: {type: string}
      columns: {type: object, additionalProperties: {type: string}}
      pipelines:
        description: By built-in model and mode, the pipeline whose row is shown as its published score.
        type: object
        additionalProperties: {type: object, additionalProperties: {type: string}}
  prompt:
    description: The default prompt, for a model entry that sets none.
    type: string
  image_first:
    description: The image comes before the prompt.
    type: boolean
  allow_absent:
    description: The benchmark's official scorer accepts a page without a prediction.
    type: boolean
  whole_documents:
    description: The pages of each document are joined into one prediction, as in `convert`. See `part_of` in CatalogPage.
    type: boolean
  fast_engine:
    description: The scorer has a faster engine with equal results. `auto` selects it only for the sources in scorer.py's `FAST_ENGINE_SOURCES`.
    type: boolean
  options:
    description: The JSON Schema of each of the scorer's options, with its default.
    type: [object, "null"]
  conventions:
    description: The Markdown conventions that the benchmark expects; see postprocessing.md.
    type: object
