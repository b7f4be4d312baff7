"""olmOCR-Bench: pass/fail tests of a page's text, reading order, tables and maths."""
