"""Functions that the tests call in the evaluator's environment. Each takes the checkout's path."""

import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np

from parseproof.formats.pages import Source
from parseproof.formats.predictions import Prediction
from parseproof.suites.omnidocbench_v16 import batches, fast
from parseproof.suites.omnidocbench_v16.evaluator import open_workspace
from parseproof.suites.omnidocbench_v16.scorer import MATCHING_CONFIG, TEDS_CONFIG, make_scorer


def _build_scorer(checkout, engine="official"):
    return make_scorer({}, engine, Source(root=checkout, origin="local path"))


def _build_page(**content):
    category_type = {"text": "text_block", "latex": "equation_isolated", "html": "table"}[next(iter(content))]
    return {
        "layout_dets": [{"category_type": category_type, "anno_id": 1, "order": 1, **content}],
        "extra": {"relation": []},
    }


def run_self_test(checkout, variables):
    with patch.dict("os.environ", variables):
        _build_scorer(checkout).prove([_build_page(latex="$$x$$")])


def compare_batch_with_single(checkout, formulas):
    """Return for each formula whether both renderings are equal, or None if the batch omitted it."""
    scorer = _build_scorer(checkout)
    with open_workspace():
        documents = [scorer.formula_scorer._build_document(latex) for latex in formulas]
        renderings = batches.typeset_batch(scorer.evaluator, documents)
        return [
            renderings[document] == scorer.formula_scorer.typeset_single(latex) if document in renderings else None
            for document, latex in zip(documents, formulas, strict=True)
        ]


def compare_ransac_inliers(checkout, trial_count):
    cdm, generator, results = _build_scorer(checkout).evaluator.cdm, np.random.default_rng(0), []
    for _ in range(trial_count):
        source = generator.integers(0, 400, size=(generator.integers(3, 40), 2)) / 2
        target = source * generator.choice([1, 1.2]) + generator.choice([0, 0, 25, 40, 90], size=source.shape)
        arguments = (source, target), cdm.SimpleAffineTransform, 2, 30, 500
        results.append(np.array_equal(cdm.ransac(*arguments)[1], fast.run_ransac(*arguments)[1]))
    return results


def count_tex_runs(checkout, cache_directory, predictions):
    """Return the TeX run count and CDM of each prediction, with a new scorer each time and a shared cache."""
    results = []
    for prediction in predictions:
        scorer = _build_scorer(checkout)
        scorer.use_folder(Path(cache_directory))
        with patch.object(
            scorer.formula_scorer, "typeset_single", wraps=scorer.formula_scorer.typeset_single
        ) as typeset:
            verdict = scorer.score(_build_page(latex=r"$$a^{2}+\beta$$"), Prediction(key="", markdown=prediction))
        results.append((typeset.call_count, verdict.metrics["display_formula_CDM"]))
    return results


def count_cached_after_timeout(checkout, cache_directory):
    """Return the CDM and the number of cached renderings when TeX logs a timeout but writes a PDF."""
    scorer = _build_scorer(checkout)
    scorer.use_folder(Path(cache_directory))
    typesetter, run = scorer.evaluator.typesetter, scorer.evaluator.typesetter.run_cmd

    def run_with_logged_timeout(command, **options):
        typesetter.logging.info("ERROR, cmd timeout")
        return run(command, **options)

    with patch.object(typesetter, "run_cmd", run_with_logged_timeout):
        verdict = scorer.score(_build_page(latex="$$x$$"), Prediction(key="", markdown="$$x$$"))
    cached_renderings = [*Path(cache_directory).iterdir(), *scorer.formula_scorer._renderings]
    return verdict.metrics["display_formula_CDM"], len(cached_renderings)


def score_with_timeout(checkout, step):
    """Return the verdict's `unsteady` reason when `step` exceeds its timeout."""
    scorer = _build_scorer(checkout)
    evaluator, table = scorer.evaluator, "<table><tr><td>a</td></tr></table>"
    two_block_page = _build_page(text="tea " * 9)
    two_block_page["layout_dets"].append(two_block_page["layout_dets"][0] | {"anno_id": 2, "order": 2, "text": "milk"})
    page, prediction, *patches = {
        "matching": (
            two_block_page,
            "ale\n\nrum\n\ngin",
            patch.dict(MATCHING_CONFIG, quick_match_truncated_timeout_sec=1e-9),
        ),
        "TEDS": (
            _build_page(html=table),
            table,
            patch.dict(TEDS_CONFIG, timeout_sec=0.01),
            patch.object(evaluator.metrics, "_teds_pair_worker", _hang),
        ),
        "TeX": (
            _build_page(latex="$$x$$"),
            "$$x$$",
            patch.object(evaluator.typesetter.run_cmd, "__defaults__", (0.01,)),
            patch.object(evaluator.typesetter, "resolve_tex_binary", lambda _: "yes"),
        ),
        "LaTeX": (
            _build_page(text=r"a \(\frac{x}{\pi}\)"),
            "a",
            patch.multiple(evaluator.text, _resolve_timeout=lambda _: 0.01, _latex_to_text_worker=_hang),
        ),
    }[step]
    with ExitStack() as stack:
        for context in patches:
            stack.enter_context(context)
        return scorer.score(page, Prediction(key="", markdown=prediction)).unsteady


def _hang(*_):
    signal.pause()


def list_tex_capabilities(checkout, external_directory):
    """Return what TeX can do in a workspace. `external_directory` is a test directory that contains `secret.tex`."""
    source = rf"""\ifnum\pdfshellescape>0 \message{{CAN-run}}\fi
\openin1={external_directory}/secret.tex \ifeof1 \else\message{{CAN-read}}\fi
\immediate\openout1=local.tex \message{{CAN-work}}
\immediate\openout2={external_directory}/written.tex \message{{CAN-write}}\stop"""
    typesetter = _build_scorer(checkout).evaluator.typesetter
    with open_workspace() as workspace:
        (workspace.directory / "probe.tex").write_text(source)
        command = ["pdflatex", "-interaction=nonstopmode", "probe.tex"]
        output = subprocess.run(command, env=typesetter.build_tex_env(), capture_output=True, text=True).stdout
    return [
        capability for capability in ("run", "read", "work", "write") if f"CAN-{capability}" in output.split("\nl.")[0]
    ]


def score_formula(checkout, ground_truth, prediction):
    verdict = _build_scorer(checkout).score(_build_page(latex=ground_truth), Prediction(key="", markdown=prediction))
    return verdict.metrics["display_formula_CDM"], verdict.failed_rules
