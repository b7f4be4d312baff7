"""PulseBench-Tab: table images in nine languages, scored by T-LAG."""
