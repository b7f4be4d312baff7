#!/usr/bin/env bash
# Generated from envs/requirements/pulsebench.in by envs/lock.sh.
set -euo pipefail
python -s -m pip install --quiet --no-deps --no-compile --root-user-action=ignore --requirement /dev/stdin <<'PINS'
lxml==6.2.1
msgspec==0.23.0
numpy==2.6.0
pebble==5.2.3
pillow==13.0.0
pyarrow==27.0.0
pymupdf==1.26.3
rapidfuzz==4.0.1
scipy==1.18.1
tqdm==4.70.2
PINS
