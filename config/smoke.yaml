# Seven pages of ParseBench, to test an installation before the full run. Pass it to --configfile after reference.yaml.
keys:
  - parsebench_00000
  - parsebench_00010
  - parsebench_00568
  - parsebench_01087
  - parsebench_01405
  - parsebench_01571
  - parsebench_02077
allow_partial: true
