"""Invariants of the whole repository."""

import re
import subprocess
import sys
import tomllib
from fnmatch import fnmatch

from docs.generate import generate_files
from parseproof.provenance.code import PACKAGE_DIRECTORY, WORKFLOW_DIRECTORY, hash_code_files


def test_rules_import_only_snakemake_dependencies():
    rules_source = "".join(
        path.read_text() for path in [*WORKFLOW_DIRECTORY.glob("rules/*.smk"), *PACKAGE_DIRECTORY.glob("*/*/rules.smk")]
    )
    modules = sorted(set(re.findall(r"^from (parseproof\S*) import", rules_source, re.MULTILINE)))
    program = f"import sys, jsonschema, tabulate, yaml; preloaded = set(sys.modules); import {', '.join(modules)}\n"
    program += "print(*{name.partition('.')[0] for name in set(sys.modules) - preloaded})"
    imported = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert set(imported.split()) - sys.stdlib_module_names <= {"parseproof", "jsonschema", "referencing", "yaml"}


def test_v16_scorer_dependencies_are_linted_for_its_python():
    settings = tomllib.loads((WORKFLOW_DIRECTORY / "pyproject.toml").read_text())["tool"]["ruff"][
        "per-file-target-version"
    ]
    patterns = []
    for prefix, choices, suffix in (re.split("[{}]", pattern) for pattern in settings):
        patterns += [prefix + choice + suffix for choice in choices.split(",")]
    entry_modules = (
        "execution.step",
        "scoring.job",
        "api.remote",
        "environments.pypi",
        "suites.omnidocbench_v16.scorer",
    )
    dependencies = [
        name for name in hash_code_files(*(f"parseproof.{module}" for module in entry_modules)) if name.endswith(".py")
    ]
    assert len(dependencies) > len(entry_modules)
    assert [name for name in dependencies if not any(fnmatch(name, pattern) for pattern in patterns)] == []


def test_generated_docs_are_current():
    stale_files = [
        path.name for path, text in generate_files().items() if not path.exists() or path.read_text() != text
    ]
    assert stale_files == [], "run docs/generate.py"


def test_relative_doc_links_resolve():
    pages = [WORKFLOW_DIRECTORY / "README.md", *WORKFLOW_DIRECTORY.glob("docs/**/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
