"""Render equations with KaTeX in a headless browser, which starts on first use and never outlives this process."""

import json
import resource
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from playwright.sync_api import Error, Page, sync_playwright

from parseproof.errors import UserError
from parseproof.suites.olmocr.requirements import find_browser, format_browser_error

# Use the official scorer's copy of KaTeX, so that equations render identically.
KATEX_SCRIPT, KATEX_STYLESHEET = (
    Path(str(distribution("olmocr").locate_file(f"olmocr/bench/katex/katex.min.{extension}")))
    for extension in ("js", "css")
)
KATEX_VERSION = "0.16.21"  # of those files

_ASSETS = Path(__file__).parent / "assets"
_BROWSER_FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]  # no network access

GlyphBox = tuple[float, float, float, float]  # x, y, width and height


@dataclass(frozen=True)
class Equation:
    """A rendered equation. All fields are empty if KaTeX rejects the source."""

    mathml: str
    texts: list[str]  # the text of each visible HTML `<span>` that has no child element
    boxes: list[GlyphBox]  # the box of each of those spans; empty unless typeset with `measure_boxes`


class KatexTypesetter:
    """Renders LaTeX in Chromium. `browser` is its executable, or None to find one automatically."""

    def __init__(self, browser: str | None) -> None:
        self._browser = browser
        self._page: Page | None = None
        self._exit_stack = ExitStack()

    def typeset_equations(self, sources: Sequence[str], measure_boxes: bool = False) -> dict[str, Equation]:
        """Return the rendering of each LaTeX string in `sources`. Measuring the glyph boxes is the slow part."""
        if not sources:
            return {}
        try:
            self._page = self._page or self._start_browser()
            result_json = self._page.evaluate(
                (_ASSETS / "typeset.js").read_text(), [json.dumps(sources), measure_boxes]
            )
        except Exception:
            self.close()  # the next call starts a new browser
            raise
        return {source: Equation(**fields) for source, fields in zip(sources, json.loads(result_json), strict=True)}

    def close(self) -> None:
        self._page = None
        self._exit_stack.close()

    def _start_browser(self) -> Page:
        # Playwright's driver closes the browser when the pipe from this process closes, even after a crash.
        with _lift_memory_limit():
            chromium = self._exit_stack.enter_context(sync_playwright()).chromium
        try:
            browser = chromium.launch(executable_path=find_browser(self._browser), args=_BROWSER_FLAGS)
        except Error as error:
            raise UserError(
                format_browser_error(f"none could be started ({error.message.splitlines()[0]})", sys.executable)
            ) from error
        page = browser.new_page(viewport={"width": 800, "height": 400}, offline=True)
        page.set_content(f"{(_ASSETS / 'page.html').read_text()}<style>{KATEX_STYLESHEET.read_text('utf-8')}</style>")
        page.evaluate(f"() => {{ {KATEX_SCRIPT.read_text('utf-8')} }}")
        return page


@contextmanager
def _lift_memory_limit() -> Iterator[None]:
    """Lift `RLIMIT_DATA` for processes started in the block. V8 reserves far more than it uses, and limits itself."""
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (hard_limit, hard_limit))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft_limit, hard_limit))
