"""Run Poppler's command-line programs."""

import subprocess
from pathlib import Path

from parseproof.errors import UserError

TIMEOUT_SECONDS = 120


def run_poppler(program: str, path: Path, page_number: int, *options: str) -> bytes:
    """Run `program`, such as pdftoppm, on page `page_number` (from 1) of the PDF `path`. Return its standard output."""
    command = [program, *options, "-f", str(page_number), "-l", str(page_number), str(path.absolute())]
    try:
        process = subprocess.run(command, capture_output=True, timeout=TIMEOUT_SECONDS, check=False)
    except FileNotFoundError as error:
        raise UserError(f"{program} is not on the PATH; install Poppler") from error
    if process.returncode:
        message = process.stderr.decode(errors="replace").strip().rpartition("\n")[-1]
        raise UserError(f"{program} cannot read it: {message}")
    return process.stdout
