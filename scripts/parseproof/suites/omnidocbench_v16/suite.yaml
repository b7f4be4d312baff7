extends: omnidocbench  # for its licence, its prompt and its conventions
title: OmniDocBench v1.6
needs: TeX, for formulas
environments: {pages: pages, scorer: omnidocbench_v16}
download: ["OmniDocBench.json", "images/*"]
options: null
