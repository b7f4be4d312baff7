"""A suite is the plugin that implements a benchmark: a package of these files, which run in different environments:

suite.yaml   the suite's settings: title, environments, prompt, output conventions, options;
             `extends` names a suite whose settings it inherits
pages.py     a `Pages`: list the dataset's pages, and render one
scorer.py    a `ScorerModule`: load each page's rules (annotations), and score a prediction against them
saved.py     a `Saved`: read and write prediction files in the benchmark's official file format
published.py a `Saved` for the published predictions of a leaderboard's parser, if suite.yaml has `leaderboard`
sample.py    a `Sample`: write parseproof's generated pages as a small dataset in the benchmark's file format
"""

from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from parseproof.execution.plugins import load_plugin_module
from parseproof.formats.pages import CatalogPage, RenderedPage, Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import OfficialResult, PageScore, ScorerIdentity, Verdict


class Pages(Protocol):
    """A suite's pages.py.

    The optional `fill_image_sizes(root, pages, predictions)` sets the missing `image_size` of imported predictions.
    If suite.yaml sets `slow_images`, `page_path(root, page)` is required: it returns the page's source file, or None.
    """

    def list_pages(self, root: Path) -> list[CatalogPage]:
        """List the dataset at `root`, sorted by key, without opening its documents: scoring does not need them."""

    def render_page(self, root: Path, page: CatalogPage) -> RenderedPage:
        """Render `page`. Worker processes call this in key order.

        For a report's thumbnail, the optional `preview_page(root, page) -> bytes | None` is tried first.
        """


class Scorer(Protocol):
    """Scores predictions against a page's annotations, which are called its rules.

    It is built once in the parent process and once in each worker, so it should start expensive resources on first use.
    Two more methods are optional:

    use_folder(folder: Path)   before `score`: receive a cache directory shared by jobs with the same scorer identity
    settle(pages) -> pages     before `summarise`: adjust the `PageScore`s using results from all pages
    """

    identity: ScorerIdentity

    def prove(self, rules: list[Any]) -> None:
        """Run a self-test, and raise `UserError` if it fails. `rules`, of all pages, show which tools are needed."""

    def effort(self, rules: Any, prediction: Prediction) -> float:
        """Estimate the scoring time, in any unit, so that the slowest pages start first."""

    def score(self, rules: Any, prediction: Prediction) -> Verdict:
        """Score one page, and raise if a rule times out.

        The result is cached, so it may depend only on `rules` and on the prediction's `markdown`, `blocks`,
        `image_size`, `rotations`, `repeats` and `native`. For an empty prediction it must still have a measure (earned
        and possible points) for each of the page's categories, to score a page that has no prediction.
        """

    def summarise(self, pages: list[PageScore]) -> OfficialResult:
        """Aggregate the `metrics` of the pages with status `scored`, as the benchmark's own scorer does."""


class ScorerModule(Protocol):
    """A suite's scorer.py. Two more attributes are optional:

    dataset_notes(root, pages) -> list[str]   notes for every summary
    FAST_ENGINE_SOURCES                       the values of `identity.sha256` for which tests show that both engines
                                              give equal scores; `engine: auto` uses the fast engine only for these
    """

    def load_rules(self, root: Path, pages: list[CatalogPage]) -> dict[str, Any]:
        """Return each page's annotations as a JSON value, by key."""

    def make_scorer(self, options: dict[str, Any], engine: str, checkout: Source | None) -> Scorer:
        """Build a scorer for `engine`, "official" or "fast". `checkout` locates the official scorer's source.

        A fast scorer runs in a dedicated process, so it may monkey-patch the official code.
        """


class Saved(Protocol):
    """A suite's saved.py, for predictions that are saved as files in the benchmark's official format."""

    def read_saved(self, path: Path, pages: list[CatalogPage]) -> tuple[list[Prediction], list[str]]:
        """Return the predictions, and the names of the files or rows that match no page."""

    def saved_name(self, page: CatalogPage) -> str:
        """Return the expected file name of the page's prediction, for error messages. Optional."""

    def format_saved(self, page: CatalogPage, prediction: Prediction) -> dict[str, str]:
        """Return the text of the page's files by relative path, for `export`. Optional.

        It is also called for a `prediction` whose `status` is "failed".
        """


class Sample(Protocol):
    """A suite's sample.py, which writes a small generated dataset under `root`."""

    def write_sample(self, root: Path) -> None: ...


def load_suite_module(suite: str, module_name: str) -> Any:
    """Import a module of `suite`, which is a built-in suite's name or a custom suite's directory."""
    return load_plugin_module("suites", suite, module_name)


def get_library_versions(*names: str) -> dict[str, str]:
    """Return the installed version of each library, for a scorer's identity."""
    return {name: version(name) for name in names}
