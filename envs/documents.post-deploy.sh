#!/usr/bin/env bash
# Generated from envs/requirements/documents.in by envs/lock.sh.
set -euo pipefail
python -s -m pip install --quiet --no-deps --no-compile --root-user-action=ignore --requirement /dev/stdin <<'PINS'
msgspec==0.23.0
pebble==5.2.3
pillow-heif==1.9.0
pillow==13.0.0
pymupdf==1.26.3
pypdfium2==5.16.1
tqdm==4.70.2
PINS
