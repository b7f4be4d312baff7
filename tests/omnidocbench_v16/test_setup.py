"""Tests that need neither TeX nor the evaluator."""

import subprocess

import pytest

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.planning.config import load_config, read_suite
from parseproof.suites.omnidocbench_v16 import evaluator, tex


def test_benchmarks_pin_tested_commit_and_inherit_legacy_settings():
    benchmarks = load_config()["benchmarks"]
    assert {benchmarks[name]["scorer"]["revision"] for name in benchmarks if name.endswith("-1.6")} == {
        evaluator.COMMIT
    }
    assert benchmarks["omnidocbench-1.6"]["options"] == {}
    for key in ("prompt", "image_first", "conventions"):
        assert read_suite("omnidocbench_v16")[key] == read_suite("omnidocbench")[key]


def test_missing_or_unsupported_checkout_is_rejected(tmp_path):
    with pytest.raises(UserError, match="not on PyPI"):
        evaluator.open_checkout(None)
    (tmp_path / "src").mkdir()
    (tmp_path / "src/cli.py").write_text("")
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm a"):
        subprocess.run(["git", "-C", tmp_path, *command.split()], check=True)
    with pytest.raises(UserError, match=f"is not OmniDocBench's evaluator as of {evaluator.COMMIT}"):
        evaluator.open_checkout(Source(root=str(tmp_path), origin="local path"))


@pytest.mark.parametrize(
    "formula", [r"\input{a}", r"\begin {input}{a}", r"\pdffiledump{a}", r"\csname input\endcsname", "^^5cinput a"]
)
def test_file_access_is_detected(formula):
    assert tex.has_file_access(formula)


@pytest.mark.parametrize(
    "formula", [r"x \in \mathrm{input}", r"\inf \int \pdf (x) ^ { a }", r"\begin{array} \Re \ready"]
)
def test_ordinary_formula_has_no_file_access(formula):
    assert not tex.has_file_access(formula)


def test_workspace_removes_evaluator_settings_from_environment(monkeypatch):
    monkeypatch.setenv("CDM_COLOR_TOL", "9")
    monkeypatch.setenv("CDM_TEXLIVE_ROOT", "/opt/tex")
    with evaluator.open_workspace() as workspace:
        variables = dict(evaluator.os.environ)
    assert "CDM_COLOR_TOL" not in variables
    assert (variables["CDM_TEXLIVE_ROOT"], variables["shell_escape"]) == ("/opt/tex", "f")
    assert not workspace.directory.exists()
