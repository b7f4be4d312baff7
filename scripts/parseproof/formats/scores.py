"""Page scores, scorer identities and a run's scoring record."""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from parseproof.formats.record import Record


class Measure(Struct, kw_only=True):
    """One page's contribution to one category.

    A category's score is the sum of its `earned` divided by the sum of its `possible`.

    The overall score is a tree of unweighted means, and `term` is the path to a leaf of it, such as ("tables", "hard").
    A leaf's score is again its summed `earned` over its summed `possible`, and each other node's is the mean of its
    children. A measure with an empty `term` does not count in the overall score.

    If `weight` is set, the leaf has that weight in its parent's mean, and its category's score is the weighted mean of
    the category's leaves.
    """

    category: str
    term: tuple[str, ...]
    earned: float
    possible: float = 1.0
    weight: float | UnsetType = UNSET


class RuleResult(Struct, kw_only=True, omit_defaults=True):
    """The result of one of a benchmark's tests, which are also called rules."""

    id: str
    type: str
    score: float  # from 0 to 1, where 1 is a pass
    reason: str = ""  # why it did not pass


class Mismatch(Struct, kw_only=True):
    """A part of the ground truth, and the predicted text that the scorer matched to it. Either may be empty."""

    kind: Literal["text", "formula", "order"]  # a formula is TeX without delimiters
    expected: str  # the ground truth
    given: str  # the predicted text


class Verdict(Struct, kw_only=True):
    """A scorer's result for one page."""

    measures: list[Measure]
    missing: bool = False  # the benchmark treats the prediction as absent, so the page's status is "missing"
    metrics: dict[str, Any] = {}  # the scorer's native metrics for the page
    failed_rules: list[str] = []  # one readable line for each failed test
    expected_html: str | None = None  # the ground truth table, if there is one
    tests: list[RuleResult] = []  # every scored test, if the benchmark consists of tests
    mismatches: list[Mismatch] = []  # where points were lost, worst first
    unsteady: str | None = None  # why the score is nondeterministic, such as a timeout


class OutputCounts(Struct, kw_only=True):
    """Statistics of predicted Markdown, which need no ground truth."""

    characters: int
    # The numbers of responses with each defect.
    truncated: int | None  # None for imported predictions that do not record truncation
    empty: int
    refusals: int
    looping: int  # the text repeats itself
    # The numbers of these elements.
    tables: int
    formulas: int


class PageScore(Record, kw_only=True):
    """A row of `pages.jsonl`. A missing or failed page has all of its measures, with `earned` at zero."""

    key: str
    source: str  # the dataset's own name for the file or row
    page: int = 1
    document: str  # shared by the pages of one document
    status: Literal["scored", "missing", "failed"]
    cause: str | None = None  # why the page is missing or failed
    measures: list[Measure]
    metrics: dict[str, Any] = {}
    failed_rules: list[str] = []
    expected_html: str | None = None
    attributes: dict[str, list[str]] = {}  # annotations, such as the layout, by which scores are grouped
    tests: list[RuleResult] = []
    mismatches: list[Mismatch] = []
    unsteady: str | None = None  # why the score is nondeterministic, such as a timeout
    annotations_sha256: str | None = None  # of this page's annotations
    further_pages: list[str] = []  # the keys of the other pages that were joined to this one for scoring
    output: OutputCounts | UnsetType = UNSET  # added when the score directory is written, after scoring


class ScorerIdentity(Struct, kw_only=True):
    """Scores are comparable, and cached verdicts are reused, while every field except `origin` is equal."""

    name: str
    version: str
    origin: str  # "PyPI", "parseproof", a repository, "local path"
    sha256: str = ""  # of the official scorer's source code, if that is run
    revision: int | None = None  # of parseproof's code for the benchmark, incremented whenever a score can change
    libraries: dict[str, str] = {}  # the versions of the libraries that affect a score


class OfficialResult(Struct, kw_only=True):
    """A benchmark's own aggregation of the scored pages. It is checked against the score computed from measures."""

    overall: float | None  # a percentage
    counts_all_pages: bool = False  # the benchmark itself gives a missing or failed page zero
    details: dict[str, Any] = {}  # the benchmark's other metrics, under their official names
    notes: list[str] = []


class Scoring(Record, kw_only=True):
    """`scoring.json`: the scoring job's results other than the page scores."""

    scorer: ScorerIdentity
    engine: str  # "official" for the unmodified scorer, or "fast" for its accelerated equivalent
    options: dict[str, Any]
    annotations_sha256: str
    official: OfficialResult
    duplicate_free: float | None = None  # the overall score if a table read from both page and crop is kept only once
    notes: list[str] = []


class CachedVerdict(Record, kw_only=True):
    """A row of the score cache."""

    # the digest of the scorer's identity, the page's annotations and the prediction
    cache_key: str = field(name="case")
    verdict: Verdict
