#!/usr/bin/env bash
# Made by `make lock`. Installs the lock's PyPI packages, where a conda other than ours has built the environment.
[ -e "$CONDA_PREFIX/parseproof-lock.yaml" ] ||
    PYTHONPATH="$PARSEPROOF_SCRIPTS" python -s -m parseproof.environments.pypi --lock "$CONDA_PREFIX.yaml"
