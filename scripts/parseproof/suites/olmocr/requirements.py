"""Finds the browser in which the scorer typesets the formulas of olmOCR-Bench's maths tests.

`parseproof plan` imports this module outside the scorer's environment, so it cannot use the scorer's libraries.
"""

import os
import shutil
from pathlib import Path
from typing import Any

from parseproof.errors import UserError

NAME = "Chromium"  # of the required program, as `parseproof plan` prints it

_BROWSER_COMMANDS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]


def find_program(options: dict[str, Any]) -> str:
    """Return the location of the browser that the scorer would start with `options`, or raise `UserError`."""
    if path := find_browser(options["browser"]):
        return path
    if (directory := os.environ.get("PLAYWRIGHT_BROWSERS_PATH")) == "0":  # browsers are in the Python package
        return "in Playwright's package"
    default_directory = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ms-playwright")
    if installation := next(Path(directory or default_directory).glob("chromium*"), None):
        return str(installation)
    raise UserError(format_browser_error("none was found"))


def find_browser(configured_browser: str | None) -> str | None:
    """Return the path of `configured_browser`, or else of a browser on PATH. None leaves the choice to Playwright."""
    if not configured_browser:
        return next(filter(None, map(shutil.which, _BROWSER_COMMANDS)), None)
    if not (path := shutil.which(Path(configured_browser).expanduser())):
        raise UserError(format_browser_error(f"the `browser` option, {configured_browser}, is not an executable"))
    return path


def format_browser_error(cause: str, python: str = "") -> str:
    """Return an error message that states `cause` and how to install a browser.

    `python` is the interpreter of the scorer's environment, or "" if that environment does not exist yet.
    """
    rootless_installation = f"`{python} -m playwright install chromium`" if python else "unpack a Chromium build"
    return (
        f"olmOCR-Bench's maths tests need a browser, and {cause}. Install Chromium with `apt install chromium` or, "
        f"without root, {rootless_installation}. "
        "If it is not on PATH, set the benchmark's `options.browser` to its path."
    )
