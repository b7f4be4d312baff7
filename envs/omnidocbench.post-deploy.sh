#!/usr/bin/env bash
# Generated from envs/requirements/omnidocbench.in by envs/lock.sh.
set -euo pipefail
python -s -m pip install --quiet --no-deps --no-compile --root-user-action=ignore --requirement /dev/stdin <<'PINS'
apted==1.1.0
beautifulsoup4==4.15.0
click==8.5.1
cloudpickle==3.1.3
defusedxml==0.7.1
evalscope==1.14.1
jieba==0.42.1
joblib==1.6.0
levenshtein==0.28.0
lxml==6.2.1
msgspec==0.23.0
nltk==3.10.4
numpy==2.6.0
pandas==3.1.2
pebble==5.2.3
pylatexenc==2.11
python-dateutil==4.0.0
rapidfuzz==4.0.1
regex==2026.12.32
scipy==1.18.1
soupsieve==4.1.6
tabulate==0.10.0
tqdm==4.70.2
typing-extensions==4.16.0
tzdata==2026.6
PINS
