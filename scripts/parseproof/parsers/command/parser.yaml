title: Any program that is given `{file}` and prints Markdown
licence: the program's
run_for_real: true
entry_key:
  name: command
  description: A program that is given `{file}`, the path of a one-page PDF or image, and prints Markdown. It needs a `revision`.
  type: array
  minItems: 1
  items: {type: string}
needs_revision: true
program:
  check: library:check
  revision: 1
