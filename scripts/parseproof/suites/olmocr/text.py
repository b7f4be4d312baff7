"""olmOCR-bench's text tests: presence, absence, order and baseline (a sanity check of the whole output).

Each `check_*` function returns the failure reason, or None. `normalised_page` is the output after `normalise_text`, and
a rule's `max_diffs` is the number of character edits that a fuzzy match allows.
"""

import re
from string import ascii_letters

from fuzzysearch import find_near_matches
from rapidfuzz import fuzz

from parseproof.suites.olmocr.rules import Baseline, Order, Present, TextRule, collapse_whitespace, normalise_text

# Matches `![alt](url)`. If an image is unclosed, so are all later ones on its line: group 1 then captures the rest of
# the line, which is retained. That keeps the search linear in time.
_MARKDOWN_IMAGE = re.compile(r"!\[(?>.*?\]\().*?\)|(!\[.*)")
# Chinese, Japanese and emoji: the benchmark's pages have none.
_DISALLOWED_CHARACTER = re.compile(
    "[\u3040-\u30ff\u4e00-\u9fff\U0001f1e0-\U0001f1ff\U0001f300-\U0001f64f\U0001f680-\U0001f6ff]"
)
_MAX_REPEAT_UNIT_LENGTH = 5  # in characters, of a string that is repeated at the end of the output


def compute_min_similarity(text: str, max_diffs: int) -> float:
    """Return the similarity, from 0 to 1, that corresponds to `max_diffs` edits of `text`.

    Do not rearrange the formula: a match with exactly `max_diffs` edits depends on its floating-point rounding.
    """
    return 1.0 - max_diffs / (len(text) or 1)


def has_official_rounding() -> bool:
    """Return whether RapidFuzz rounds like the releases that produced the published scores.

    In those releases, a text with one wrong character and `max_diffs` 1 fails at length 12 and passes at length 69.
    """
    for length, should_pass in ((12, False), (69, True)):
        text = (ascii_letters * 2)[:length]
        text_with_typo = f"{text[:5]}?{text[6:]}"
        for ratio in (fuzz.ratio(text, text_with_typo), fuzz.partial_ratio(text, f"({text_with_typo})")):
            if (ratio / 100.0 >= compute_min_similarity(text, max_diffs=1)) != should_pass:
                return False
    return True


def check_presence(rule: TextRule, normalised_page: str) -> str | None:
    """Check a `Present` or an `Absent` rule. `first_n` and `last_n` limit the search to that many characters."""
    expected, page = normalise_text(rule.text), normalised_page
    if not rule.case_sensitive:
        expected, page = expected.lower(), page.lower()
    if rule.first_n or rule.last_n:
        page = page[: rule.first_n or 0] + (page[-rule.last_n :] if rule.last_n else "")
    is_present = fuzz.partial_ratio(expected, page) / 100.0 >= compute_min_similarity(expected, rule.max_diffs)
    if is_present == isinstance(rule, Present):
        return None
    return f"{rule.text!r} is {'in' if is_present else 'not in'} the output"


def check_order(rule: Order, normalised_page: str) -> str | None:
    normalised_texts = {text: normalise_text(text) for text in (rule.before, rule.after)}
    before_offset, after_offset = (
        _find_unique_offset(normalised_texts[text], normalised_page) for text in (rule.before, rule.after)
    )
    if 0 <= before_offset < after_offset:  # skip the fuzzy search: additional matches could not fail the test
        return None
    match_offsets = []
    for text in (rule.before, rule.after):
        matches = find_near_matches(normalised_texts[text], normalised_page, max_l_dist=rule.max_diffs)
        if not matches:
            return f"{text!r} is not in the output"
        match_offsets.append([match.start for match in matches])
    before_offsets, after_offsets = match_offsets
    return None if min(before_offsets) < max(after_offsets) else f"{rule.before!r} does not come before {rule.after!r}"


def _find_unique_offset(text: str, page: str) -> int:
    """Return the offset of `text` in `page`, or -1 unless it occurs exactly once."""
    return offset if (offset := page.find(text)) == page.rfind(text) else -1


def check_baseline(rule: Baseline, markdown: str) -> str | None:
    # A rule with `max_length` is for a blank page, whose output may have at most that many letters and digits.
    if rule.max_length is not None:
        counted_text = _MARKDOWN_IMAGE.sub(r"\1", markdown) if rule.max_length_skips_image_alt_tags else markdown
        alnum_count = sum(map(str.isalnum, counted_text))
        return f"a blank page was given {alnum_count} letters and digits" if alnum_count > rule.max_length else None
    if not any(map(str.isalnum, markdown)):
        return "the output has no letter or digit"
    text = collapse_whitespace(markdown)
    for length in range(1, _MAX_REPEAT_UNIT_LENGTH + 1):
        if length * (rule.max_repeats + 1) <= len(text) and text.endswith(text[-length:] * (rule.max_repeats + 1)):
            return f"the output ends with {text[-length:]!r} more than {rule.max_repeats} times"
    if rule.check_disallowed_characters and (match := _DISALLOWED_CHARACTER.search(markdown)):
        return f"the output has the disallowed character {match[0]!r}"
    return None
