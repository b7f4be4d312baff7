#!/usr/bin/env bash
# Generated from envs/requirements/core.in by envs/lock.sh.
set -euo pipefail
python -s -m pip install --quiet --no-deps --no-compile --root-user-action=ignore --requirement /dev/stdin <<'PINS'
jinja2==3.1.6
lxml==6.2.1
markdown-it-py==4.4.0
markupsafe==3.0.4
mdurl==0.1.2
msgspec==0.23.0
nh3==0.3.8
numpy==2.6.0
pebble==5.2.3
pillow==13.1.0
pyromark==0.10.3
scipy==1.18.1
tabulate==0.10.0
tqdm==4.70.2
typing-extensions==4.16.0
PINS
