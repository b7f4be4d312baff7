"""The server for `server.kind: transformers`: a vision-language model on the CPU, behind the OpenAI chat API."""
