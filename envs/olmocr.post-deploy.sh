#!/usr/bin/env bash
# Generated from envs/requirements/olmocr.in by envs/lock.sh.
set -euo pipefail
python -s -m pip install --quiet --no-deps --no-compile --root-user-action=ignore --requirement /dev/stdin <<'PINS'
attrs==26.2.0
beautifulsoup4==4.15.0
fuzzysearch==0.8.1
greenlet==3.5.6
lxml==6.2.1
msgspec==0.23.0
numpy==2.6.0
olmocr==0.4.27
pebble==5.2.3
pillow==13.0.0
playwright==1.66.1
pyarrow==27.0.0
pymupdf==1.26.3
rapidfuzz==4.0.1
soupsieve==4.1.6
tqdm==4.70.2
typing-extensions==4.16.0
PINS
