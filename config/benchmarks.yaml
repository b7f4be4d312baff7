# The built-in benchmarks. Give an entry a `path` to use a local copy in place of its download.
benchmarks:
  parsebench:
    suite: parsebench
    repo: llamaindex/ParseBench
    revision: 2805a1d940f95a203e0ae4b88be9934f7765b3fc
    expected_pages: 2078
    expected_counts: {table: 503, chart: 568, text_content: 506, text_formatting: 456, layout: 500}
  # ParseBench 1 with the scorer and dataset that `leaderboard/results.yaml` names in release 2.4.0.
  parsebench-leaderboard:
    suite: parsebench
    repo: llamaindex/ParseBench
    revision: c09a5adbece6786e5c09eb7d9c012b22e83cadaa
    expected_pages: 2078
    scorer:
      repo: https://github.com/run-llama/ParseBench.git
      revision: d1bf266e300951649b7a97e0597562df04668b43
    leaderboard_revision: 565cf06b5c89250e128308a3c10a682da076f2ae  # v2.4.0
  parsebench-2:
    suite: parsebench_2
    repo: llamaindex/ParseBench-2
    revision: v2.19  # the tag that ParseBench 2.4.0 uses; its commit is unknown, so the summary records a digest
    expected_pages: 4317
    scorer: &parsebench-2-scorer
      repo: https://github.com/run-llama/ParseBench.git
      revision: 565cf06b5c89250e128308a3c10a682da076f2ae  # v2.4.0
  olmocr:
    suite: olmocr
    repo: allenai/olmOCR-bench
    revision: 54a96a6fb6a2bd3b297e59869491db4d3625b711
    expected_pages: 1403
  pulsebench:
    suite: pulsebench
    repo: pulse-ai/PulseBench-Tab
    revision: e0e1fd5c4b3f7daa0c6afed88177ed9242e6593d
    expected_pages: 1820
  omnidocbench:
    suite: omnidocbench
    repo: ouyanglinke/OmniDocBench_tsv
    revision: main  # no commit to pin is known; the summary records the annotations' digest
    expected_pages: 981
  omnidocbench-1.6:
    suite: omnidocbench_v16
    repo: opendatalab/OmniDocBench
    revision: aa1ee96d106dbe53d0ae59474d75c6e6d9b53fec
    expected_pages: 1651
    scorer: &omnidocbench-evaluator
      repo: https://github.com/opendatalab/OmniDocBench
      revision: be7a44d371e43801fabd2e31e02976f106b6aa16
  omni-parse-bench:
    suite: omni_parse_bench
    repo: datalab-to/omni_parse_bench
    revision: v1.1
    expected_pages: 4532

  # Generated pages in each benchmark's layout. They test the pipeline; their scores are not benchmark results.
  sample: {suite: parsebench, sample: true}
  sample-parsebench-2: {suite: parsebench_2, sample: true, scorer: *parsebench-2-scorer}
  sample-olmocr: {suite: olmocr, sample: true}
  sample-pulsebench: {suite: pulsebench, sample: true}
  sample-omnidocbench: {suite: omnidocbench, sample: true}
  sample-omnidocbench-1.6: {suite: omnidocbench_v16, sample: true, scorer: *omnidocbench-evaluator}
  sample-omni-parse-bench: {suite: omni_parse_bench, sample: true}
  sample-truth: {suite: truth, sample: true}
