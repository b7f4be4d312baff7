"""RapidFuzz's rounding decides tests exactly at `max_diffs`, so a new release can change a score."""

from string import ascii_letters
from types import SimpleNamespace

import pytest
from rapidfuzz.distance import Indel

from parseproof.errors import UserError
from parseproof.suites.olmocr import text as text_checks
from tests.olmocr.support import is_passing, make_rule

# The lengths that fail with one difference where one is allowed, under RapidFuzz 3.14.7 and 4.0.1.
FAILING_LENGTHS = [12, 13, 15, 17, 21, 29, 36, 38, 43, 46, 48, 52, 74, 90]


@pytest.mark.parametrize("kind", ["present", "absent", "table"])
def test_verdict_at_max_diffs_matches_official_rounding(scorer, kind):
    def is_match(length):
        text = (ascii_letters * 2)[:length]
        page = f"| Head | Other |\n|---|---|\n| {text[:5]}?{text[6:]} | 1 |"
        test = make_rule(kind, max_diffs=1, **{"cell" if kind == "table" else "text": text})
        return is_passing(scorer, test, page) != (kind == "absent")

    assert [length for length in range(8, 101) if not is_match(length)] == FAILING_LENGTHS


def test_prove_rejects_rapidfuzz_with_different_rounding(scorer, monkeypatch):
    """The scorer checks this at run time because its environment is locked separately. Simulates RapidFuzz 4.1."""

    def compute_ratio(first, second):
        return 100 * Indel.similarity(first, second.strip("()")) / (2 * len(first))

    scorer.prove([])
    monkeypatch.setattr(text_checks, "fuzz", SimpleNamespace(ratio=compute_ratio, partial_ratio=compute_ratio))
    with pytest.raises(UserError, match="rounds differently"):
        scorer.prove([])
