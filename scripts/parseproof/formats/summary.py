"""A run's score summary. It contains no timestamp or path, so equal responses give equal bytes."""

from typing import Any, Literal

from msgspec import Struct, field

from parseproof.formats.leaderboard import LeaderboardPosition
from parseproof.formats.record import Record
from parseproof.formats.scores import OutputCounts, ScorerIdentity

Interval = tuple[float, float]  # 95% confidence interval, from resampling documents


class PublishedScores(Struct, kw_only=True):
    """Published scores, shown next to the measured ones."""

    overall: float | None = None
    categories: dict[str, float] = {}
    source: str | None = None  # who obtained the scores, and how; None if they are from the config's `reference`


class Intervals(Struct, kw_only=True):
    """Confidence intervals. Each is None if there is no score, or only one document."""

    overall: Interval | None
    overall_all_pages: Interval | None


class CategoryScore(Struct, kw_only=True):
    score: float | None  # by the benchmark's official rules, which may skip missing and failed pages
    count: int  # the number of pages in `score`
    interval: Interval | None
    score_all_pages: float  # a missing or failed page counts as zero
    count_all_pages: int | None = None
    interval_all_pages: Interval | None = None


class SliceScore(Struct, kw_only=True):
    """The score of the pages that share an attribute's value."""

    score: float  # a missing or failed page counts as zero
    count: int  # the number of pages
    interval: Interval | None


Slices = dict[str, dict[str, SliceScore]]  # by attribute, such as "layout" or "test type", and then by value


class ResponseCounts(Struct, kw_only=True):
    """Counts of scored pages whose response was truncated, empty or a refusal."""

    # None for predictions that the user supplied, which do not record truncation
    truncated: int | None = field(name="cut_off")
    empty: int
    refusals: int = field(name="apologies")


class OutputTotals(OutputCounts, kw_only=True):
    """The sums of the pages' output statistics."""

    max_characters: int  # of the longest output


class PageCounts(Struct, kw_only=True):
    total: int
    scored: int
    failed: int  # the model request or the scorer failed
    missing: int  # they have no prediction that the benchmark accepts
    documents: int
    failed_pages: dict[str, str]  # the cause, by page key
    missing_pages: dict[str, str]
    empty: int = 0  # the number of missing pages whose prediction is empty
    unit: Literal["page", "document"] = "page"  # of the counts above; some benchmarks score whole documents
    source_pages: int | None = None  # the number of pages, whatever the unit


class Digests(Struct, kw_only=True):
    """Hashes of a run's inputs. Two scores are comparable only if `pages` and `annotations` are equal."""

    pages: str  # of the page keys, and of the document that each page belongs to
    images: str | None  # of the page images sent to the model; None for predictions that the user supplied
    annotations: str


class TokenUsage(Struct, kw_only=True):
    requests: int
    prompt_tokens: int
    completion_tokens: int


class Summary(Record):  # not keyword-only, which puts these fields ahead of `format_version` in the file
    """`summary.json`. Scores are unrounded percentages."""

    benchmark: str
    model: str
    mode: str
    title: str
    partial: bool  # whether it covers only a part of the benchmark
    overall: float | None  # the benchmark's official figure
    overall_all_pages: float | None  # a missing or failed page counts as zero
    intervals: Intervals
    categories: dict[str, CategoryScore]
    pages: PageCounts
    duplicate_free: float | None  # `overall_all_pages` with duplicate tables removed
    expected: PublishedScores | None  # the model's published scores on this benchmark, if any
    # The settings that differ from the published reference run's. None if the config names no reference run.
    differences: list[str] | None
    selection: dict[str, Any]  # the `keys`, `subsets` and `limit` settings, which select pages
    details: dict[str, Any]  # the benchmark's other metrics
    notes: list[str]
    scorer: ScorerIdentity
    scorer_options: dict[str, Any]
    engine: str  # "official" for the unmodified scorer, or "fast" for its accelerated equivalent
    identity: dict[str, Any]  # the model's weights, versions and server settings
    settings: dict[str, Any]  # the request settings
    digests: Digests
    usage: TokenUsage | None
    conventions: dict[str, Any] | None = None  # the formatting options of the predicted Markdown; None if unknown
    slices: Slices = {}
    replies: ResponseCounts | None = None  # counts of defective responses
    overall_categories: list[str] = []  # the categories that `overall` combines
    outputs: OutputTotals | None = None
    leaderboard: LeaderboardPosition | None = None  # None for a partial run, or if the benchmark has no leaderboard


class CostSummary(Record, kw_only=True):
    """`bill.json`: cost and throughput, separate from the summary because they depend on time. None means unknown."""

    dollars_per_1000_pages: float | None = None
    basis: Literal["price", "service"] | None = None  # the model's configured `price`, or the API's charges
    pages_per_second: float | None = None
