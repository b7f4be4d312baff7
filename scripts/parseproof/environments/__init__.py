"""Build the environments in which steps, scorers and servers run. See docs/environments.md."""
