# profiles/default, without conda.
keep-going: true
rerun-incomplete: true
rerun-triggers: [mtime]
