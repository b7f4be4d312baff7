"""The fast engine for ParseBench: exact replacements for the official scorer's hot functions.

The replacements are valid for the scorer versions whose source hashes are in `evaluator.FAST_ENGINE_SOURCES`.
Import this only after the sibling module `official`, which loads the scorer modules that are patched here.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from parse_bench.evaluation.metrics.parse import (
    grits_metric,
    rules_bag,
    rules_base,
    rules_chart,
    table_parsing,
    table_record_match_metric,
    utils,
)

from parseproof.suites.parsebench.grits import align_tables
from parseproof.suites.patching import FunctionPatches

# Pure functions of a string, which the scorer calls again for each rule or for each pair of cells.
_MEMOIZED_FUNCTIONS = (
    utils.normalize_text,
    utils.normalize_cell_text,
    utils.leader_insensitive_core,
    utils._is_mark_preserving_base_char,
    rules_bag._is_cjk_char,
    rules_base._augment_with_table_cell_text,
    rules_base._strip_and_replace_latex,
    rules_chart.normalize_number_string,
    table_record_match_metric._normalize_trm_cell_text,
    table_record_match_metric._normalize_trm_table_text,
)
# These functions rewrite the inline tags of a BeautifulSoup table cell in place. A cell without tags can skip them.
_TAG_REWRITERS = (table_parsing._sup_sub_to_unicode, table_parsing._separate_abutting_inline_markers)
_WORD_CHARACTER = re.compile(utils.WORD_CHAR_CLASS)
# Bound at import, because the modules' attributes are the replacements while a page is scored.
_official_grits = grits_metric.grits_con_with_alignment
_official_count_word = rules_bag._word_boundary_count


def compute_grits(expected: Any, predicted: Any) -> Any:
    """Compute GriTS (grid table similarity) for two NumPy arrays of cell texts.

    Return its F-score, precision, recall, the F-score's upper bound, and the matched row and column indexes.
    """
    if not expected.size or not predicted.size:
        return _official_grits(expected, predicted)
    alignment = align_tables(expected, predicted, grits_metric._lcs_similarity)
    scores = grits_metric._compute_fscore(alignment.total_similarity, expected.size, predicted.size)
    upper_bound, _, _ = grits_metric._compute_fscore(alignment.upper_bound, expected.size, predicted.size)
    return *scores, upper_bound, dict(alignment.rows), dict(alignment.columns)


def count_word(word: str, text: str) -> int:
    """Count whole-word occurrences of `word`, without compiling a pattern per word as the scorer does."""
    if not word or any(map(rules_bag._is_cjk_char, word)):
        return int(_official_count_word(word, text))
    count, start = 0, text.find(word)
    while start >= 0:
        end = start + len(word)
        is_whole_word = not (start and _WORD_CHARACTER.match(text, start - 1)) and not _WORD_CHARACTER.match(text, end)
        count += is_whole_word
        start = text.find(word, end if is_whole_word else start + 1)
    return count


def _rewrite_if_tagged(rewrite_tags: Callable[[Any], None], cell: Any) -> None:
    if any(child.name for child in cell.contents):
        rewrite_tags(cell)


_REPLACEMENTS: dict[Any, Any] = {
    _official_grits: compute_grits,
    _official_count_word: count_word,
    **{function: lru_cache(maxsize=1 << 14)(function) for function in _MEMOIZED_FUNCTIONS},
    **{function: partial(_rewrite_if_tagged, function) for function in _TAG_REWRITERS},
}
use_fast_functions = FunctionPatches(_REPLACEMENTS).apply  # a context manager that patches the scorer
