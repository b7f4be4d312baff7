"""The fast engine: exact replacements for the functions in which omni-parse-bench 1.14.0 spends most of its time.

The package splits text into `Cell`s (about one per character; not table cells), and searches the predicted cells for
the expected ones by edit distance. The search itself is not replaced, so its limit on visited states applies unchanged.
A cell has a `kind`, a symbol (`sym`) and, if that was converted to lower case, the original (`caps`).
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from unittest.mock import patch

from omni_parse_bench.chain import core, cost, equiv
from omni_parse_bench.chain.cell_build import build, units
from omni_parse_bench.chain.cell_build.cell import Cell, CellContext, CellKind
from omni_parse_bench.reading import classes, fold

from parseproof.suites.patching import FunctionPatches

# Pure functions of a string, which the package calls for every cell or word.
_STRING_FUNCTIONS = (
    classes.content_cells,
    classes.is_currency_symbol,
    classes.is_letter_cluster,
    fold.is_enclosed_numeral,
    units.is_short_letter_run,
    units.is_spaced_unit_run,
)
_MEMOIZED_FUNCTIONS = {function: lru_cache(maxsize=None)(function) for function in _STRING_FUNCTIONS}
_CHARACTER, _SPACE = CellKind.CHAR, CellKind.SPACE
_SINGLE_CHARACTER_KINDS = frozenset({CellKind.CHAR, CellKind.NUM, CellKind.DIGIT, CellKind.SPACE})
# The package ranks three levels of text normalization. In ascending order: "Id" changes nothing, "Cased" normalizes the
# text but preserves letter case, and "Words" also ignores case.
_MIN_NORMALIZING_RANK = core.RANK[core.CASED]
_FIELD_INDEXES = {name: index for index, name in enumerate(Cell._fields)}

_official_substitution_cost = cost.sub
_official_build_cells = build.cells
_cells_by_arguments: dict[tuple[Any, ...], list[Cell]] = {}


def compute_substitution_cost(expected: Cell, predicted: Cell, space_charged: bool = True) -> int:
    """Return the edit cost of a pair of cells, with shortcuts for common pairs that take the package's slow path.

    With the package's `space_charged` flag, substituting a letter for a space, or the reverse, has infinite cost. Two
    different characters cost 1, unless one is attached to a number (`glue`) or is a detached superscript (`apart`).
    Lower-case ASCII has no shortcut, because the package is already fast for it.
    """
    expected_kind, predicted_kind = expected.kind, predicted.kind
    if expected_kind is predicted_kind:
        if (
            expected_kind is _CHARACTER
            and (expected.caps or predicted.caps or not (expected.sym.isascii() and predicted.sym.isascii()))
            and not (expected.glue or predicted.glue or expected.apart or predicted.apart)
            and _are_different_characters(expected, predicted)
        ):
            return 1
    elif space_charged and (expected_kind is _SPACE or predicted_kind is _SPACE):
        other = predicted if expected_kind is _SPACE else expected
        if other.kind is _CHARACTER and type(other.sym) is str and other.sym.isalpha():
            return int(core.INF)
    return _official_substitution_cost(expected, predicted, space_charged)  # type: ignore[no-any-return]


def is_free_substitution(expected: Cell, predicted: Cell, space_charged: bool = True) -> bool:
    """Return whether the edit cost of a pair of cells is 0."""
    if _are_different_characters(expected, predicted):
        return False
    return bool(_official_substitution_cost(expected, predicted, space_charged) == 0)


def _are_different_characters(first: Cell, second: Cell) -> bool:
    """Return whether the cells differ by more than case, and the running test declares no equivalent characters."""
    first_character = _get_caseless_character(first.kind, first.sym, first.caps)
    second_character = _get_caseless_character(second.kind, second.sym, second.caps)
    return bool(first_character and second_character) and first_character != second_character and not equiv.current()


@lru_cache(maxsize=None, typed=True)
def _get_caseless_character(kind: CellKind, symbol: str, original_symbol: str) -> str | None:
    """Return the caseless form of one letter or ASCII character. Other symbols give None: their cost is complex.

    `original_symbol` is empty unless the package changed the case. A `symbol` that has equivalent characters is an
    instance of a subclass of `str`, and gives None.
    """
    is_plain = kind in _SINGLE_CHARACTER_KINDS and type(symbol) is str and len(symbol) == 1
    if is_plain and (symbol.isalpha() or symbol.isascii()) and original_symbol in ("", symbol.upper()):
        return symbol.upper().casefold()  # `upper` also merges the dotless i with i, as the package does
    return None


def build_cells(tokens: Sequence[Any], normalization: str, **options: bool) -> list[Cell]:
    """Split `tokens` into cells, memoized by their content.

    The package memoizes by the list's identity, and creates equal lists for each test.
    """
    # `in_cell` is set for the text of a table cell, and `equiv.key()` identifies the test's equivalent characters.
    key = (tuple(tokens), getattr(tokens, "in_cell", False), normalization, tuple(options.items()), equiv.key())
    if (cells := _cells_by_arguments.get(key)) is None:
        cells = _cells_by_arguments[key] = _official_build_cells(tokens, normalization, **options)
    return cells.copy()


def _replace_cell_fields(cell: Cell, **changes: Any) -> Cell:
    """Do what `NamedTuple._replace` does, without a dictionary lookup for each of the 35 fields."""
    values = list(cell)
    for name, value in changes.items():
        values[_FIELD_INDEXES[name]] = value
    return tuple.__new__(Cell, values)


def _is_normalizing(context: CellContext) -> bool:
    """Do what `CellContext.cased` does, without its repeated import. `r` is the rank of the normalization level."""
    return bool(context.r >= _MIN_NORMALIZING_RANK)


_PATCHES = FunctionPatches(
    {
        cost.sub: compute_substitution_cost,
        cost.anchor_equal: is_free_substitution,
        build.cells: build_cells,
        **_MEMOIZED_FUNCTIONS,
    }
)


@contextmanager
def use_fast_functions() -> Iterator[None]:
    """Patch the package for one page. The caches are cleared afterwards, which bounds their size."""
    try:
        with (
            _PATCHES.apply(),
            patch.object(Cell, "_replace", _replace_cell_fields),
            patch.object(CellContext, "cased", property(_is_normalizing)),
        ):
            yield
    finally:
        _cells_by_arguments.clear()
        for function in (*_MEMOIZED_FUNCTIONS.values(), _get_caseless_character):
            function.cache_clear()
