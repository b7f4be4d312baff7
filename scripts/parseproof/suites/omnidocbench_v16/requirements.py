"""Find the TeX installation that the formula metric CDM (Character Detection Matching) needs.

`parseproof plan` imports this module in an environment without the scorer's libraries.
"""

import os
import shutil
from typing import Any

from parseproof.errors import UserError
from parseproof.suites.omnidocbench_v16 import tex

NAME = "TeX"  # the label of this check in the output of `parseproof plan`


def find_program(options: dict[str, Any]) -> str:
    """Return the `pdflatex` that OmniDocBench's environment variables or PATH select, or raise `UserError`.

    `options`, the benchmark's config options, is unused. Every benchmark's `find_program` receives it.
    """
    settings = {
        suffix: os.environ.get(f"CDM_{suffix}") or os.environ.get(f"OMNIDOCBENCH_{suffix}")
        for suffix in ("PDFLATEX", "TEXLIVE_BIN")
    }
    if not (path := shutil.which(settings["PDFLATEX"] or "pdflatex", path=settings["TEXLIVE_BIN"])):
        raise UserError(f"`pdflatex` is not on the PATH. {tex.INSTALL_INSTRUCTIONS}")
    return path
