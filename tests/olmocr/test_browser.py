"""Discovery, sandboxing and lifetime of the browser that renders equations."""

import os
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from parseproof.errors import UserError
from parseproof.execution.workers import ResourceLimits, TaskFailure, map_with_limits
from parseproof.suites.olmocr import maths, tables
from parseproof.suites.olmocr.katex import KATEX_SCRIPT, KATEX_VERSION
from parseproof.suites.olmocr.scorer import make_scorer
from tests.olmocr.support import is_passing, make_rule

MATHS_RULES = [{"tests": [make_rule("math", math="x")]}]


def test_katex_version_matches_installed_script():
    assert f'version:"{KATEX_VERSION}"' in KATEX_SCRIPT.read_text()


def test_prove_needs_browser_only_for_maths(scorer):
    scorer.prove([{"tests": [make_rule("baseline")]}])
    with pytest.raises(UserError, match=r"/no/such/browser, is not an executable.*apt install chromium"):
        scorer.prove(MATHS_RULES)


def test_prove_without_browser_explains_installation(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with pytest.raises(UserError, match=r"none could be started.*playwright install chromium"):
        make_scorer({"browser": None}, "official", None).prove(MATHS_RULES)


def test_prove_detects_broken_scorer(browser, monkeypatch):
    monkeypatch.setattr(tables, "_parse_pipe_tables", lambda markdown: [])
    monkeypatch.setattr(maths, "contains_layout", lambda candidate, reference: False)
    with pytest.raises(UserError, match="table and glyph self-test"):
        make_scorer({"browser": browser}, "official", None).prove(MATHS_RULES)


def find_processes_with_marker(marker):
    """Return the ids of the processes whose environment contains `marker`."""
    process_ids = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            process_ids += [process.name] * (marker.encode() in (process / "environ").read_bytes())
    return process_ids


def score_in_worker(marker, task):
    os.environ["PARSEPROOF_TEST_MARK"] = marker
    scorer = score_in_worker.scorer = make_scorer({"browser": None}, "official", None)
    passed = is_passing(scorer, make_rule("math", math="x+1"), "$y=x+1-z$")
    Path(marker).write_text(str(len(find_processes_with_marker(marker))))
    if task == "killed":
        os.kill(os.getpid(), 9)
    return passed


@pytest.mark.parametrize(
    ("task", "expected"), [("returns", True), ("killed", TaskFailure("its worker crashed with status -9"))]
)
def test_browser_runs_under_memory_limit_and_exits_with_worker(browser, tmp_path, task, expected):
    marker = str(tmp_path / "browser-processes")
    make_scorer({"browser": None}, "official", None).prove(MATHS_RULES)
    limits = ResourceLimits(120, (psutil.Process().memory_info().data >> 20) + 500)  # a fork inherits this data segment
    assert list(map_with_limits(partial(score_in_worker, marker), [task], 1, limits)) == [(task, expected)]
    assert int(Path(marker).read_text()) > 1
    while find_processes_with_marker(marker):  # a browser that outlives its worker fails on the global test timeout
        time.sleep(0.1)


def test_equation_source_cannot_inject_html(maths_scorer):
    sources = [r"\text{</span><img src=x onerror=alert(1)>}", r"\href{a.html}{x}", r"\includegraphics{a.png}"]
    equations = maths_scorer.typesetter.typeset_equations(sources, measure_boxes=True)
    assert "<img" in "".join(equations[sources[0]].texts)
    assert "".join(equations[sources[1]].texts) == r"\href"
    assert "".join(equations[sources[2]].texts) == r"\includegraphics"
