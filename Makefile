# Needs Linux with Python 3.14 or later, pip, git, make and a C compiler. Everything else is installed on first use.
PYTHON ?= python3
DEV := .venv/dev
# Environments are installed without bytecode, so Python must be free to cache it.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test pytest lint test-long test-slurm test-vllm test-omnidocbench test-parsebench bench lock

run: .venv/installed  ## score the sample set with the local parser; ARGS go to `parseproof run`
	@.venv/bin/parseproof run results/triple/score $(ARGS)

test: $(DEV)/installed  ## every check, and the tests that have no target of their own below
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

pytest: $(DEV)/installed
	$(DEV)/bin/pytest --numprocesses 2 --dist loadfile --durations 10 $(ARGS)

lint: $(DEV)/installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports --no-cache --no-logo
	$(DEV)/bin/snakefmt --check Snakefile rules scripts
	$(DEV)/bin/snakemake --lint --workflow-profile none

test-long test-slurm test-vllm test-omnidocbench test-parsebench: test-%: $(DEV)/installed
	$(DEV)/bin/pytest -m $* $(ARGS)

bench: .venv/installed $(DEV)/installed  ## the speed tables of docs/performance.md; ARGS name some of its modules
	$(DEV)/bin/python -m benchmarks $(ARGS)

lock: $(DEV)/installed  ## lock the named environments again, as in `make lock ARGS="core client"`
	$(DEV)/bin/python envs/lock.py $(ARGS)

# pip only fetches uv, which installs all else many times faster.
.venv/installed: pyproject.toml
	@echo "Installing parseproof into .venv, once."
	@$(PYTHON) -m venv --without-pip .venv
	@$(PYTHON) -m pip --python .venv/bin/python install --quiet --no-compile uv
	@PYTHONPATH=scripts .venv/bin/python -m parseproof.environments.pypi pip --editable .
	@touch $@

# Tests run on the stages' Python, with the stages' libraries.
$(DEV)/installed: envs/dev.yaml | .venv/installed
	rm -rf $(DEV)
	.venv/bin/python -m parseproof.environments --file envs/dev.yaml --prefix $(DEV)
	PYTHONPATH=scripts $(DEV)/bin/python -m parseproof.environments.pypi --no-deps --editable .
	touch $@
