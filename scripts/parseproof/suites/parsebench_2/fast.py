"""The fast engine for ParseBench 2: patches that speed up the official scorer and leave its results unchanged.

It skips the metrics that are unused for a page's subset (its dataset directory), memoizes functions that the scorer
calls repeatedly, and replaces hot functions with the equivalents in `SHORTCUTS`. It is valid for the scorer versions
whose source hashes are in `scorer.FAST_ENGINE_SOURCES`. Import this only after the sibling module `official`, which
loads the modules to patch. In the scorer's names, "next" and "v2" mean ParseBench 2.
"""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from parse_bench.evaluation.metrics.attribution import text_utils
from parse_bench.evaluation.metrics.parse import (  # type: ignore[attr-defined]  # newer than 1.0.4
    chart_next,
    formatting_v2,
    forms_v2,
    layout_grounding_score,
    next_metrics,
    table_next,
    text_next,
    utils,
)

from parseproof.suites.parsebench_2.annotations import get_dimensions
from parseproof.suites.parsebench_2.shortcuts import SHORTCUTS
from parseproof.suites.patching import FunctionPatches

# A page allocates thousands of short-lived objects. At the default threshold, the garbage collections that they trigger
# take an eighth of the scoring time. The fast engine has its own process, so no other code is affected.
gc.set_threshold(100_000)

_memoize_string_function = lru_cache(maxsize=1 << 14)
# Callers share a parsed page without copying it, because the scorer never modifies a parsed page.
_memoize_page_parser = lru_cache(maxsize=16)

# The function that computes the metrics of each dimension (a leaderboard score). The key None marks a function that
# no dimension uses, so it is always skipped.
_METRIC_FUNCTIONS = {
    "text": next_metrics.text_next_metrics,
    "formatting": next_metrics.formatting_v2_metrics,
    "tables": next_metrics.table_next_metrics,
    "charts": next_metrics.chart_next_metrics,
    "forms": next_metrics.forms_v2_metrics,
    None: next_metrics.compute_form_kv_metrics,
}
# Pure functions of strings, with immutable results.
_STRING_FUNCTIONS = (
    chart_next._alnum,
    chart_next._bind_forms,
    chart_next._strip_parens,
    chart_next.ctx_bind,
    chart_next.nx_label,
    chart_next.pb_norm,
    formatting_v2._is_word,
    formatting_v2._key_chars,
    forms_v2._is_word,
    forms_v2._key_chars,
    forms_v2.clean_text,
    table_next._surface,
    table_next.is_empty,
    table_next.is_numeric,
    table_next.nx_number,
    text_utils.normalize_attribution_text,
    utils._is_mark_preserving_base_char,
    utils.normalize_text,
)
# Pure functions of strings that return a list of immutable items.
_LIST_FUNCTIONS = (
    chart_next._content_toks,
    chart_next._toks,
    forms_v2.word_keys,
    layout_grounding_score.content_tokens,
    table_next._table_spans,
)
# Parsers whose only argument is a page's Markdown.
_PAGE_PARSERS = (formatting_v2.parse, text_next._visible)

# Bound at import, because the modules' attributes are the replacements while a page is scored.
_official_parse_tables = table_next.parse_tables
_official_build_grid = table_next.clean_grid
_memoized_tokenize_page = _memoize_page_parser(text_next.tokenize)


def _memoize_list_function(function: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
    """Memoize `function`, and give each caller its own copy of the list."""
    memoized = _memoize_string_function(function)
    return lambda *arguments, **keywords: memoized(*arguments, **keywords).copy()


def _tokenize_page(markdown: str, drop_line_numbers: bool = False, url_candidates: Sequence[str] = ()) -> Any:
    return _memoized_tokenize_page(markdown, drop_line_numbers, tuple(url_candidates))


def _parse_tables(markdown: str | None, row_spans: bool = True) -> Any:
    # The result also depends on a context variable: whether a superscript is joined to the preceding text.
    return _parse_tables_memoized(markdown, row_spans, table_next._ATTACH_MARKS.get())


@_memoize_page_parser
def _parse_tables_memoized(markdown: str | None, row_spans: bool, _joins_superscripts: bool) -> Any:
    return _official_parse_tables(markdown, row_spans)


def _build_grid(table: Any) -> Any:
    """Return the cell grid of a parsed `table`. It is cached on `table`, which is unhashable."""
    if not hasattr(table, "cached_grid"):
        table.cached_grid = _official_build_grid(table)
    return table.cached_grid


_SPEEDUP_PATCHES = FunctionPatches(
    SHORTCUTS
    | {function: _memoize_string_function(SHORTCUTS.get(function, function)) for function in _STRING_FUNCTIONS}
    | {function: _memoize_list_function(SHORTCUTS.get(function, function)) for function in _LIST_FUNCTIONS}
    | {function: _memoize_page_parser(function) for function in _PAGE_PARSERS}
    | {text_next.tokenize: _tokenize_page, _official_parse_tables: _parse_tables, _official_build_grid: _build_grid},
    classes=[formatting_v2.Tok],  # the scorer's token class, whose methods are patched too
)


@cache
def _build_skipping_patches(subset: str) -> FunctionPatches:
    """Return patches that replace each metric function that `subset` does not count with one that returns nothing."""
    unused_functions = [function for name, function in _METRIC_FUNCTIONS.items() if name not in get_dimensions(subset)]
    return FunctionPatches(dict.fromkeys(unused_functions, lambda *_, **__: []))


@contextmanager
def use_fast_functions(subset: str) -> Iterator[None]:
    """Patch the scorer for one page of `subset`."""
    with _SPEEDUP_PATCHES.apply(), _build_skipping_patches(subset).apply():
        yield
