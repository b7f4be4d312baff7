"""Comparisons of two runs, rankings of many, and disagreements between two conversions.

A difference is run B's score minus run A's, in percentage points. Missing and failed pages score zero.
A run is one model's scored output on one benchmark, and an `Interval` is a 95% confidence interval. A conversion is a
directory that `parseproof convert` wrote.
"""

from typing import Any, Literal

from msgspec import Struct, field

from parseproof.formats.record import Record
from parseproof.formats.summary import Interval, OutputTotals, Slices, TokenUsage

ComparisonVerdict = Literal["better", "worse", "undecided"]  # how run B compares with run A


class ComparedRun(Struct, kw_only=True):
    model: str
    mode: str
    partial: bool  # whether it covers only a part of the benchmark
    scored: int  # the number of scored pages
    overall_all_pages: float | None  # the overall score, with missing and failed pages as zero
    usage: TokenUsage | None
    dollars_per_1000_pages: float | None = None  # None if unknown
    pages_per_second: float | None = None
    outputs: OutputTotals | None = None  # statistics of the predicted Markdown


class ScoreDifference(Struct, kw_only=True):
    a: float | None  # run A's score, or None if it has none
    b: float | None
    difference: float | None
    interval: Interval | None
    verdict: ComparisonVerdict
    p_value: float | None = None  # two-sided, and not corrected for multiple comparisons


class ChangedPage(Struct, kw_only=True):
    key: str  # the page's identifier in the benchmark
    source: str  # the dataset's name for its file or row
    page: int  # its page number
    document: str
    a: float  # its score in run A
    b: float
    difference: float


class Comparison(Record):  # not keyword-only, which puts these fields ahead of `format_version` in the file
    """What `parseproof compare --json` prints."""

    benchmark: str
    a: ComparedRun
    b: ComparedRun
    difference: float | None  # None if the benchmark gave no overall score
    interval: Interval | None  # None if there is only one document
    verdict: ComparisonVerdict
    sentence: str  # the field `verdict`, in words
    # The difference that is detectable with 80% power; None if too few pages changed.
    min_detectable_difference: float | None = field(name="smallest_detectable")
    pages: int  # this and the next three are counts
    documents: int
    pages_better: int  # the pages on which B scores higher
    pages_worse: int
    categories: dict[str, ScoreDifference]
    largest_changes: list[ChangedPage] = field(name="moved_most")
    settings: dict[str, tuple[Any, Any]]  # the settings that differ, as (A's value, B's value)
    notes: list[str]
    slices: dict[str, dict[str, ScoreDifference]] = {}  # by page attribute, such as "layout", and then by its value
    p_value: float | None = None  # two-sided; None if there is no interval
    output_changes: list[str] = []  # each statistic of the predicted Markdown that differs, as "NAME A to B"
    overall_categories: list[str] = []  # the categories that the overall score combines


class RankedRun(Struct, kw_only=True):
    name: str  # its model, plus whatever distinguishes it from the other runs
    model: str
    mode: str
    score: float
    interval: Interval | None
    rank: int  # by score alone
    best_rank: int  # with `worst_rank`, the range of ranks consistent with the pairwise significance tests
    worst_rank: int
    difference_from_leader: float = field(name="gap")  # its score minus the leader's
    # The interval of that difference, with no correction for multiple comparisons; None for the leader.
    difference_interval: Interval | None = field(name="gap_interval")
    ahead_of: list[str]  # the names of the runs that are significantly worse
    categories: dict[str, float]
    slices: Slices  # scores by page attribute, such as "layout", and then by its value
    partial: bool  # whether it covers only a part of the benchmark
    revision: str | None  # the model's; None in this and the following fields means unknown
    date: str | None  # the date of scoring
    dollars_per_1000_pages: float | None
    pages_per_second: float | None
    scored: int = 0  # the number of scored pages, out of the ranking's `total`
    tied_with: list[str] = []  # the names of the runs with no significant difference
    # The p-value of `difference_from_leader`, with no correction for multiple comparisons; None for the leader.
    difference_p_value: float | None = field(default=None, name="gap_p_value")
    outputs: OutputTotals | None = None  # statistics of the predicted Markdown


class SeriesStep(Struct, kw_only=True):
    """A run in a sequence, such as a model's checkpoints."""

    name: str  # as in `RankedRun`
    score: float
    change: ScoreDifference | None  # from the previous run; None for the first


class Ranking(Record):  # not keyword-only, which puts these fields ahead of `format_version` in the file
    """What `parseproof compare --json` prints for three or more runs, best first."""

    benchmark: str
    pages: int  # this and the next are counts
    documents: int
    runs: list[RankedRun]
    notes: list[str]
    sentence: str = ""  # the result in words
    total: int = 0  # the number of pages to score, or of documents if the benchmark scores them whole
    overall_categories: list[str] = []  # the categories that the overall score combines
    series: list[SeriesStep] = []  # the runs in the order given to `compare`


class DisputedPage(Struct, kw_only=True):
    """A page on which two conversions differ."""

    source: str
    page: int
    agreement: float  # the overall similarity, from 0 to 1
    order: float  # the similarity of the word order, from 0 to 1
    only_in_a: int  # the number of words that only conversion A has
    only_in_b: int
    columns: float = 1.0  # the fraction of the table cell texts in both conversions that are in the same column


class Disagreement(Record):  # not keyword-only, which puts these fields ahead of `format_version` in the file
    """What `parseproof compare --json` prints for two converted directories. It cannot say which is correct."""

    a: str  # the models and modes that produced directory A
    b: str
    documents: int  # the number that were compared
    median_agreement: float
    exclusion_reasons: dict[str, str] = field(name="left_out")  # by excluded document
    pages: list[DisputedPage]  # by ascending agreement
