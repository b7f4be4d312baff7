"""Read documents, and render their pages as images."""
