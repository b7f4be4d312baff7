"""Detect the programs that the formula metric runs, and restrict what TeX can do with a predicted formula.

The metric, CDM (character detection matching), typesets two formulas and compares their symbols.
"""

import re
import subprocess
from pathlib import Path
from typing import Any

from parseproof.errors import UserError

NOT_INSTALLED = "none"  # the version that is recorded for a missing program
INSTALL_INSTRUCTIONS = (
    "CDM needs TeX Live 2022 or later, with packages that conda-forge lacks. On Debian 12, run\n"
    "  apt-get install --no-install-recommends texlive-latex-extra texlive-science texlive-fonts-recommended "
    "texlive-lang-chinese latex-cjk-chinese latex-cjk-chinese-arphic-gkai00mp cm-super\n"
    "Without root, install TeX Live's full scheme from tug.org/texlive, and put its `pdflatex` on the PATH of every "
    "machine that scores."
)

# TeX commands that open files or can construct a command that does, and `^^` character escapes. No formula needs them.
_FILE_ACCESS_PATTERN = re.compile(
    r"\^\^|\\(?:(?:begin|end)\s*\{\s*)?(?:input|include[a-z]*|(?:Input)?IfFileExists|file[a-z]+|pdf[a-z]{3,}"
    r"|open(?:in|out)|read(?:line)?|write|special|csname|catcode|scantokens|makeatletter|ExplSyntaxOn|UseName"
    r"|ExpandArgs)(?![A-Za-z])"
)


def build_sandbox_variables(scratch_directory: Path) -> dict[str, str]:
    """Return environment variables that disable TeX's shell escape and font generation, and restrict its file access.

    TeX may then open only files in `scratch_directory` and in its installation.
    """
    return {
        "shell_escape": "f",  # false
        "openin_any": "p",  # "paranoid", the strictest setting
        "openout_any": "p",
        **dict.fromkeys(("MKTEXFMT", "MKTEXMF", "MKTEXPK", "MKTEXTEX", "MKTEXTFM"), "0"),
        **dict.fromkeys(("TEXMFOUTPUT", "HOME", "MAGICK_TEMPORARY_PATH"), str(scratch_directory)),
    }


def has_file_access(formula: str) -> bool:
    """Return whether `formula` may open a file.

    TeX's `openin_any` setting is not enough: it allows a path that starts with a variable, as in `$SELFAUTOPARENT/etc`.
    """
    return _FILE_ACCESS_PATTERN.search(formula) is not None


def get_program_versions(typesetter: Any) -> dict[str, str]:
    """Return each program's version. `typesetter` is the official scorer's module that locates and runs TeX."""
    return {
        "pdflatex": _get_version(typesetter.resolve_tex_binary("pdflatex"), "--version", r"pdfTeX (.*)"),
        "imagemagick": _get_version("magick", "-version", r"ImageMagick (\S+)"),
        "ghostscript": _get_version("gs", "--version", r"(\d\S*)"),
        "latexml": _get_version("latexmlc", "--VERSION", r"version ([\d.]+)"),
    }


def require_programs(versions: dict[str, str]) -> None:
    """Raise `UserError` if `versions` shows that TeX, ImageMagick or Ghostscript is missing."""
    if versions["pdflatex"] == NOT_INSTALLED:
        raise UserError(f"`pdflatex` is not on the PATH. {INSTALL_INSTRUCTIONS}")
    if NOT_INSTALLED in (versions["imagemagick"], versions["ghostscript"]):
        raise UserError(
            "CDM needs ImageMagick 7's `magick` and Ghostscript's `gs`, which the scorer's environment provides. "
            "Delete that environment, and run the command again."
        )


def _get_version(program: str, option: str, pattern: str) -> str:
    try:
        output = subprocess.run([program, option], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    except OSError:
        return NOT_INSTALLED
    return match[1] if (match := re.search(pattern, output)) else NOT_INSTALLED
