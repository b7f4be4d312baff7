#!/usr/bin/env bash
# Generated from envs/requirements/download.in by envs/lock.sh.
set -euo pipefail
python -s -m pip install --quiet --no-deps --no-compile --root-user-action=ignore --requirement /dev/stdin <<'PINS'
anyio==4.17.0
certifi==2026.10.19.post1
click==8.5.1
filelock==4.7.0
fsspec==2026.9.0
h11==0.16.0
hf-xet==1.8.2
httpcore==1.0.9
httpx==0.29.0
huggingface-hub==1.24.0
idna==3.22
msgspec==0.23.0
packaging==26.4
pebble==5.2.3
pyyaml==6.0.5
tqdm==4.70.2
typing-extensions==4.16.0
PINS
