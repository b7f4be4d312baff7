from types import SimpleNamespace

import msgspec
import pytest

from parseproof.analysis.leaderboard import LeaderboardOptions, add_leaderboard_position, build_nearest_rows
from parseproof.formats.leaderboard import Leaderboard, LeaderboardRow
from parseproof.formats.summary import PublishedScores

SCORER_COMMIT, DATASET_REVISION = "a" * 40, "b" * 40
LEADERBOARD = Leaderboard(
    revision="c" * 40,
    scorer_commit=SCORER_COMMIT,
    dataset_revision=DATASET_REVISION,
    rows=[
        LeaderboardRow(
            name=f"Row {score}",
            overall=score,
            categories={"table": score},
            dollars_per_1000_pages=None if score == 60 else 2.5,
            pipeline=f"p{score}",
            results_revision={50: None, 40: "refs/pr/1"}.get(score, "e" * 40),
        )
        for score in (90, 80, 70, 60, 50, 40)
    ],
)


def compute_position(
    score,
    table=None,
    scorer=SCORER_COMMIT,
    dataset=DATASET_REVISION,
    partial=False,
    missing=0,
    expected=None,
    **options,
):
    summary = SimpleNamespace(
        model="mine",
        overall_all_pages=score,
        partial=partial,
        pages=SimpleNamespace(total=10, missing=missing),
        intervals=SimpleNamespace(overall_all_pages=(score - 6, score + 6)),
        categories={"table": SimpleNamespace(score_all_pages=table or score)},
        scorer=SimpleNamespace(version=scorer),
        notes=[],
        expected=expected,
        leaderboard=None,
    )
    add_leaderboard_position(summary, LEADERBOARD, dataset, LeaderboardOptions(**{"full_page_count": 10} | options))
    return summary


def test_run_is_listed_between_its_nearest_rows():
    summary = compute_position(65)
    assert msgspec.structs.astuple(summary.leaderboard)[:3] == (4, 7, (3, 5))
    assert build_nearest_rows(summary, 1.0) == [
        ("2", "Row 80", "published:p80", "80.00", "$2.50"),
        ("3", "Row 70", "published:p70", "70.00", "$2.50"),
        ("4", "(this run)", "mine", "65.00", "$1.00"),
        ("5", "Row 60", "published:p60", "60.00", "unknown"),
        ("6", "Row 50 (unverified)", "", "50.00", "$2.50"),
    ]
    assert (summary.notes, summary.expected) == ([], None)


@pytest.mark.parametrize(("score", "expected"), [(99, 1), (89.996, 1), (89.99, 2), (10, 7)])
def test_position_is_compared_at_the_published_precision(score, expected):
    assert compute_position(score).leaderboard.position == expected


@pytest.mark.parametrize(
    "options", [{"partial": True}, {"missing": 1}, {"full_page_count": 11}, {"full_page_count": None}]
)
def test_incomplete_run_has_no_position_and_no_published_score(options):
    summary = compute_position(65, model_pipeline="p70", **options)
    assert (summary.leaderboard, summary.expected) == (None, None)
    assert "has no position" in summary.notes[0]


def test_other_scorer_commit_or_dataset_revision_is_marked():
    other_scorer, local_dataset = compute_position(65, scorer="f" * 40), compute_position(65, dataset=None)
    assert (other_scorer.leaderboard.same_scorer, other_scorer.leaderboard.same_dataset) == (False, True)
    assert "from scorer commit aaaaaaaa (this run: ffffffff), so" in other_scorer.notes[0]
    assert "from dataset revision bbbbbbbb (this run: unknown), so" in local_dataset.notes[0]


def test_built_in_model_shows_its_row_unless_it_has_its_own_published_score():
    summary = compute_position(65, model_pipeline="p70")
    assert (summary.expected.overall, summary.notes) == (70, [])
    assert "Row 70 (scorer aaaaaaaa; dataset bbbbbbbb)" in summary.expected.source
    assert compute_position(65, expected=PublishedScores(overall=1), model_pipeline="p70").expected.overall == 1


def test_published_row_is_checked_against_its_own_scores_and_may_lack_pages():
    close_summary = compute_position(69.5, missing=1, published_pipeline="p70")
    assert (close_summary.leaderboard.position, close_summary.leaderboard.position_count, close_summary.notes) == (
        3,
        6,
        [],
    )
    assert (
        "0.5: overall 70.51 (published 70.00, +0.51)." in compute_position(70.51, 70, published_pipeline="p70").notes[0]
    )
    assert "0.5: table 60.00 (published 70.00, -10.00)." in compute_position(70, 60, published_pipeline="p70").notes[0]
    assert "refs/pr/1, which is not a commit" in compute_position(40, published_pipeline="p40").notes[0]
