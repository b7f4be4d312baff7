#!/usr/bin/env bash
# Generated from envs/requirements/local.in by envs/lock.sh.
set -euo pipefail
python -s -m pip install --quiet --no-deps --no-compile --root-user-action=ignore --requirement /dev/stdin <<'PINS'
aiohappyeyeballs==2.7.1
aiohttp==3.14.5
aiosignal==1.4.0
attrs==26.2.0
certifi==2026.10.19.post1
charset-normalizer==3.5.3
colorlog==6.12.0
flatbuffers==26.12.11
frozenlist==1.8.0
idna==3.22
msgspec==0.23.0
multidict==7.3.0
networkx==3.7
numpy==2.6.0
omegaconf==2.4.0
onnxruntime==1.32.0
opencv-python-headless==5.1.0.95
packaging==26.4
pebble==5.2.3
pillow==13.0.0
propcache==0.5.4
protobuf==7.37.1
psutil==7.2.2
pyclipper==1.4.0
pymupdf-layout==2.2
pymupdf4llm==2.2
pymupdf==2.2
pyyaml==6.0.5
rapidocr==3.10.0
requests==2.34.2
shapely==2.2.0
six==1.17.0
tabulate==0.10.0
tqdm==4.70.2
typing-extensions==4.16.0
urllib3==2.8.1
yarl==1.25.1
PINS
