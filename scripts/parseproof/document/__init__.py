"""The parser-independent document model: boxes, elements, tables and pages. Imports only the standard library."""
