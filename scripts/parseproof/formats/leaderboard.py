"""A benchmark's public leaderboard, and a run's position on it. Scores are percentages."""

from msgspec import Struct

from parseproof.formats.record import Record


class LeaderboardRow(Struct, kw_only=True):
    name: str
    overall: float
    categories: dict[str, float]  # scores, by category name
    dollars_per_1000_pages: float | None
    pipeline: str | None  # the benchmark's identifier for the parser and its configuration
    results_revision: str | None  # the revision of `Leaderboard.results_repo` with this row's predictions, if any


class Leaderboard(Record, kw_only=True):
    """`resources/leaderboards/<benchmark>.json`. It has no rows if `revision` has no leaderboard files."""

    revision: str  # the commit of the scorer's repository that the leaderboard files were read at
    scorer_commit: str | None = None  # the version of the scorer that computed the rows' scores
    dataset_revision: str | None = None
    results_repo: str | None = None  # the Hugging Face dataset that has the rows' published predictions
    rows: list[LeaderboardRow] = []  # highest overall score first


class LeaderboardPosition(Struct, kw_only=True):
    """Where a run's overall score would rank among a leaderboard's published scores."""

    position: int  # 1 is the highest score
    position_count: int  # the number of rows, plus one for this run
    position_range: tuple[int, int] | None  # the best and worst position within the run's 95% confidence interval
    rows_above: list[LeaderboardRow]  # the nearest ones, highest first
    rows_below: list[LeaderboardRow]
    revision: str  # the commit that the leaderboard was read at
    # The versions that the published scores were computed with.
    scorer_commit: str | None
    dataset_revision: str | None
    same_scorer: bool  # whether the run used `scorer_commit`
    same_dataset: bool  # whether the run used `dataset_revision`; False for a local copy, whose revision is unknown
