from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parse_bench.evaluation.metrics.parse import grits_metric, rules_bag, rules_text, table_parsing, utils

from parseproof.suites.parsebench.fast import compute_grits, count_word, use_fast_functions
from parseproof.suites.parsebench.grits import align_tables

# Few letters give many ties, and many cells whose similarity is below its bound. 0 marks a grid position with no cell.
CELLS = st.text("ab1", max_size=7) | st.sampled_from([0, "0", "é漢😀", "ab" * 110, "ba1" * 70])


@st.composite
def generate_grids(draw):
    shape = draw(st.integers(0, 6)), draw(st.integers(0, 5))
    size = shape[0] * shape[1]
    return np.array(draw(st.lists(CELLS, min_size=size, max_size=size)), dtype=object).reshape(shape)


@settings(max_examples=200)
@given(generate_grids(), generate_grids())
def test_fast_grits_is_bit_identical(expected, predicted):
    assert compute_grits(expected, predicted) == grits_metric.grits_con_with_alignment(expected, predicted)


@pytest.mark.parametrize("seed", range(3))
def test_fast_grits_with_loose_bounds_is_exact(seed):
    random = Random(seed)
    expected, predicted = (
        np.array([["".join(random.choices("abcd ", k=25)) for _ in range(4)] for _ in range(row_count)], dtype=object)
        for row_count in (9, 12)
    )
    assert compute_grits(expected, predicted) == grits_metric.grits_con_with_alignment(expected, predicted)


def test_accurate_prediction_needs_few_cell_comparisons():
    expected = np.arange(1000, 1300).astype(str).astype(object).reshape(30, 10)
    calls = []
    alignment = align_tables(
        expected, expected[1:], lambda *pair: calls.append(pair) or grits_metric._lcs_similarity(*pair)
    )
    assert alignment.total_similarity == len(calls) == 290


@settings(max_examples=300)
@given(st.text("aa .é\u0e31漢", max_size=3), st.text("aaa  ._é\u0e31漢\n", max_size=20))
def test_count_word_equals_official(word, text):
    assert count_word(word, text) == rules_bag._word_boundary_count(word, text)


@given(st.lists(st.sampled_from(["2", "<sup>2</sup>", "<sub>2", "<b>a</b>", "<!-- a -->", "<br>", "</td><td>"])))
def test_cell_parsing_with_inline_tags_equals_official(parts):
    table = f"<table><tr><td>{''.join(parts)}</td></tr></table>"
    with use_fast_functions():
        (actual,) = table_parsing.parse_html_tables(table)
    assert actual.data.tolist() == table_parsing.parse_html_tables(table)[0].data.tolist()


def test_patches_apply_only_inside_context_manager():
    original = utils.normalize_text
    with use_fast_functions():
        assert rules_text.normalize_text.__wrapped__ is original
        assert grits_metric.grits_con_with_alignment is compute_grits
        assert rules_bag._word_boundary_count is count_word
    assert rules_text.normalize_text is utils.normalize_text is original
