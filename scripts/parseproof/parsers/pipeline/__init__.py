"""The parser that runs one of the parse-bench package's inference pipelines, such as a hosted parsing service."""
