#!/usr/bin/env bash
# Generated from envs/requirements/client.in by envs/lock.sh.
set -euo pipefail
python -s -m pip install --quiet --no-deps --no-compile --root-user-action=ignore --requirement /dev/stdin <<'PINS'
annotated-types==0.9.0
anyio==4.17.0
h11==0.16.0
httpcore2==2.18.4
httpx2==2.18.4
idna==3.22
jiter==0.21.0
msgspec==0.23.0
openai==3.77.0
pebble==5.2.3
pillow-heif==1.9.0
pillow==13.0.0
pybase64==1.6.0
pydantic-core==2.50.5
pydantic==2.14.4
pymupdf==1.26.3
pypdfium2==5.16.1
sniffio==1.3.1
tqdm==4.70.2
truststore==0.10.5
typing-extensions==4.16.0
typing-inspection==0.4.5
PINS
