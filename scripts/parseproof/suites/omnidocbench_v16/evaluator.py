"""Verify and import a checkout of OmniDocBench's evaluator, and isolate its working directory and environment."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from importlib import import_module
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import patch

from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.formats.scores import ScorerIdentity
from parseproof.storage.hashes import hash_tree, hash_value
from parseproof.suites import get_library_versions
from parseproof.suites.checkouts import verify_clean_checkout
from parseproof.suites.omnidocbench.evaluator import register_stub_module
from parseproof.suites.omnidocbench_v16 import tex

# The version of parseproof's code around the evaluator, not a git revision. Increment it when a change affects a score.
REVISION = 1
# The dependencies whose versions can change a score.
LIBRARIES = ["apted", "beautifulsoup4", "levenshtein", "lxml", "numpy", "pillow", "pylatexenc", "scipy"]
COMMIT = "be7a44d371e43801fabd2e31e02976f106b6aa16"  # the supported commit of opendatalab/OmniDocBench
# The hash of that commit's Python files under `src`.
SHA256 = "993a27d41e96682e09dd0acc3451a035abed4fdaf96ab3c5a6faf59d7cd5ad36"

# The evaluator reads settings that affect scores from environment variables with these prefixes.
_SETTING_PREFIXES = ("OMNIDOCBENCH_", "CDM_", "FORMULA_")
# `open_workspace` unsets them, except those with these suffixes, which only locate TeX.
_TEX_PATH_SUFFIXES = ("_TEXLIVE_ROOT", "_TEXLIVE_BIN", "_PDFLATEX", "_KPSEWHICH")
# The evaluator logs these prefixes when it aborts a computation, and then continues with a lower score.
_ABORT_REASONS = {
    "ERROR, cmd timeout": "TeX or ImageMagick exceeded the evaluator's timeout",
    "ERROR, cmd failed": "TeX or ImageMagick could not be started",
    "ERROR, pdf2img failed": "ImageMagick failed",
    "ERROR, tokenize latex timeout": "tokenising a formula exceeded the evaluator's timeout",
    "ERROR: latex_to_text exceeded": "reading inline LaTeX exceeded the evaluator's timeout",
    "CDM sample failed": "comparing two formulas raised an error",
    "latexmlc exceeded": "LaTeXML exceeded the evaluator's timeout",
}


class CheckoutModules(NamedTuple):
    """The imported modules of the evaluator.

    CDM (character detection matching) is its formula metric, and TEDS (tree edit distance similarity) its table metric.
    """

    dataset: Any  # reads a page, and pairs expected with predicted elements
    match: Any  # the simple pairing algorithm
    match_quick: Any  # the default pairing algorithm
    text: Any  # normalizes text, including inline LaTeX
    metrics: Any  # computes each metric for a list of pairs
    tables: Any  # computes TEDS for one pair
    cdm_metric: Any  # cleans a pair of formulas, and calls `cdm`
    cdm: Any  # computes CDM for one pair
    typesetter: Any  # runs TeX, and finds each token's bounding box


_MODULE_NAMES = CheckoutModules(
    dataset="dataset.end2end_dataset",
    match="core.matching.match",
    match_quick="core.matching.match_quick",
    text="core.preprocess.text_postprocess",
    metrics="metrics.cal_metric",
    tables="metrics.table_metric",
    cdm_metric="metrics.cdm_metric",
    cdm="metrics.cdm.cdm",
    typesetter="metrics.cdm.modules.latex2bbox_color",
)


def open_checkout(checkout: Source | None) -> tuple[ScorerIdentity, CheckoutModules]:
    """Import the evaluator from the git `checkout`. Raise `UserError` if it is modified or differs from `COMMIT`."""
    if checkout is None:
        raise UserError(
            "OmniDocBench v1.6's evaluator is not on PyPI. Set the benchmark's `scorer.revision` to "
            f"{COMMIT}, and `scorer.repo` to https://github.com/opendatalab/OmniDocBench "
            "or `scorer.path` to a clone."
        )
    root = Path(checkout.root).resolve()
    commit = verify_clean_checkout(root, checkout.revision, "opendatalab/OmniDocBench")
    if (digest := hash_value(hash_tree(root / "src", "*.py"))) != SHA256:
        raise UserError(
            f"{root / 'src'} is not OmniDocBench's evaluator as of {COMMIT}, the only supported version. "
            "Check out that commit."
        )
    evaluator = _import_evaluator(root / "src")
    identity = ScorerIdentity(
        name="OmniDocBench",
        version=commit,
        origin=checkout.origin,
        sha256=digest,
        revision=REVISION,
        libraries=get_library_versions(*LIBRARIES) | tex.get_program_versions(evaluator.typesetter),
    )
    return identity, evaluator


@cache
def _import_evaluator(source_directory: Path) -> CheckoutModules:
    # The evaluator imports these only for BLEU, METEOR and a radar chart, none of which is computed here.
    register_stub_module("evaluate")
    register_stub_module("matplotlib", pyplot=register_stub_module("matplotlib.pyplot"))
    vars(sys.modules["matplotlib"])["font_manager"] = register_stub_module(
        "matplotlib.font_manager", FontProperties=SimpleNamespace
    )
    # An empty `src` package stands in for the checkout's, so that its `__init__.py` is not run.
    register_stub_module("src", __path__=[str(source_directory)])
    with patch.object(sys, "dont_write_bytecode", True), warnings.catch_warnings(action="ignore"):
        evaluator = CheckoutModules(*(import_module(f"src.{name}") for name in _MODULE_NAMES))
    import_module("loguru").logger.disable("src")
    return evaluator


class EvaluatorWorkspace(logging.Handler):
    """The evaluator's temporary directory, and a handler for its log. Some timeouts appear only in the log."""

    def __init__(self, directory: Path) -> None:
        super().__init__()
        self.directory = directory
        self.log_messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.log_messages.append(record.getMessage())

    @property
    def abort_reasons(self) -> list[str]:
        """The reasons for which the evaluator has aborted a computation so far."""
        return [
            reason
            for prefix, reason in _ABORT_REASONS.items()
            if any(line.startswith(prefix) for line in self.log_messages)
        ]


@contextmanager
def open_workspace() -> Iterator[EvaluatorWorkspace]:
    """Enter a temporary directory and capture the evaluator's output. This changes process-wide state."""
    inherited_variables = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_SETTING_PREFIXES) or name.endswith(_TEX_PATH_SUFFIXES)
    }
    with TemporaryDirectory(prefix="parseproof-") as directory_name:
        workspace = EvaluatorWorkspace(Path(directory_name))
        (workspace.directory / "result").mkdir()  # the evaluator writes its reports here
        # CDM_SAVE_VIS=0 disables the evaluator's debug images.
        variables = inherited_variables | tex.build_sandbox_variables(workspace.directory) | {"CDM_SAVE_VIS": "0"}
        root_logger = logging.getLogger()
        previous_level = root_logger.level
        root_logger.setLevel(logging.INFO)
        try:
            with (
                chdir(workspace.directory),
                patch.dict(os.environ, variables, clear=True),
                patch.object(root_logger, "handlers", [workspace]),
                redirect_stdout(StringIO()),
                redirect_stderr(StringIO()),
                warnings.catch_warnings(action="ignore"),
            ):
                yield workspace
        finally:
            root_logger.setLevel(previous_level)
