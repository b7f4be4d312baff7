title: Any vision model that answers with a page of Markdown
passes:
  page:  # with the benchmark's prompt
    sampling: {temperature: 0, max_tokens: 8192}  # without a limit, a repetition loop can take hours
