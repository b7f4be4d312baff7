import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parseproof.suites.omnidocbench.evaluator import load_evaluator
from parseproof.suites.omnidocbench.fast import compute_window_distance, patch_evaluator

OFFICIAL, FAST = load_evaluator("official"), load_evaluator("fast")
patch_evaluator(FAST)

cells = st.builds(
    "<td{}>{}</td>".format,
    st.sampled_from(["", "", ' colspan="2"', ' rowspan="2"']),
    st.lists(st.sampled_from(["a", "b", "中", "<b>a</b>", "<br>"]), max_size=4).map("".join),
)
markup = st.recursive(
    cells,
    lambda inner: st.builds(
        "<{0}>{1}</{0}>".format, st.sampled_from(["tr", "tr", "tbody", "i"]), st.lists(inner, max_size=4).map("".join)
    ),
    max_leaves=14,
)
tables = st.lists(markup, min_size=1, max_size=4).map(
    lambda parts: f"<html><body><table>{''.join(parts)}</table></body></html>"
)
lines = st.lists(st.text("abc", min_size=1, max_size=25), min_size=1, max_size=5)


def test_official_engine_is_not_patched():
    assert OFFICIAL.metrics.APTED.__module__.startswith("apted")
    assert FAST.metrics.APTED.__module__.startswith("parseproof")


@given(tables, tables, st.booleans())
def test_teds_is_exact(first, second, structure_only):
    expected = OFFICIAL.metrics.TEDS(structure_only).evaluate(first, second)
    assert FAST.metrics.TEDS(structure_only).evaluate(first, second) == pytest.approx(expected, abs=1e-12)


cell_texts = st.lists(st.sampled_from([*"a 中\n\t\r\f\v\0\xa0'\"", "&amp;", "&", "<", "<br>"]), max_size=3).map("".join)
table_markup = st.recursive(
    cell_texts,
    lambda inner: st.builds(
        "<{0}{1}>{2}</{0}>".format,
        st.sampled_from(["table", "thead", "tbody", "tr", "td", "th", "sup", "b", "span"]),
        st.sampled_from(["", "", ' colspan="2"', ' colspan="2" rowspan="3"', ' rowspan="3" colspan="2"']),
        st.lists(inner, max_size=4).map("".join),
    ),
    max_leaves=6,
)


@settings(max_examples=1000)
@given(table_markup, st.sampled_from(["", "", "</td>", "<tr>", "</thead>", "</table>"]))
def test_table_normalization_is_equal(markup, deleted_tag):
    table = f"<table>{markup}</table>".replace(deleted_tag, "", 1)
    assert FAST.utils.normalized_html_table(table) == OFFICIAL.utils.normalized_html_table(table)


def test_plain_table_is_normalized_without_a_tree():
    table = '<table>\n <thead><tr><th colspan="2">a<sup>1</sup></th></tr></thead>  </table>'
    assert FAST.utils.BeautifulSoup(table, "html.parser") == (
        '<table>\n<tr><td colspan="2">a<sup>1</sup></td></tr> </table>'
    )


@given(st.text("abc", max_size=30), st.text("abcd", min_size=1, max_size=20), st.sampled_from([0.4, 0.6, 1]))
def test_window_distance_is_exact_up_to_threshold(text, pattern, threshold):
    text += "a" * len(pattern)
    exact, actual = (
        OFFICIAL.utils.sub_pred_fuzzy_matching(text, pattern),
        compute_window_distance(text, pattern, threshold),
    )
    assert actual == exact if exact <= threshold else actual > threshold


@given(*[st.lists(st.text("ab中😀", max_size=150), max_size=5)] * 2)
def test_distance_matrix_is_identical(ground_truth, predicted):
    actual, expected = (
        side.utils.compute_edit_distance_matrix_new(ground_truth, predicted) for side in (FAST, OFFICIAL)
    )
    assert (actual.shape, actual.tolist()) == (expected.shape, expected.tolist())


@given(lines, lines, st.integers(2, 30))
def test_quick_match_results_are_equal(ground_truth, second, size):
    full_text = "".join(ground_truth)
    predicted = [
        full_text[offset : offset + size].replace("ab", "b", 1) for offset in range(0, len(full_text), size)
    ] + second
    items = [
        [
            {"category_type": "text_block", "content": text, "position": [offset, offset]}
            for offset, text in enumerate(side, 1)
        ]
        for side in (ground_truth, predicted)
    ]
    expected = OFFICIAL.utils.match_gt2pred_quick(*items, "text", "a.jpg")
    assert FAST.utils.match_gt2pred_quick(*items, "text", "a.jpg") == expected


@given(
    st.lists(st.sampled_from([r"\alpha", r"\frac", r"\title{t}", r"\maketitle", r"\begin{x}", *"{}_^$a \\"])).map(
        "".join
    )
)
def test_inline_latex_conversion_is_equal(latex):
    assert FAST.utils.textblock2unicode(rf"a \({latex}\)") == OFFICIAL.utils.textblock2unicode(rf"a \({latex}\)")


@given(tables, st.sampled_from([("", ""), (">a<", ">b<"), ("colspan", "rowspan"), ("</tr><tr>", "")]), st.booleans())
def test_teds_similar_tables_is_exact(table, change, structure_only):
    pair = table, table.replace(*change, 1)
    expected = OFFICIAL.metrics.TEDS(structure_only).evaluate(*pair)
    assert FAST.metrics.TEDS(structure_only).evaluate(*pair) == pytest.approx(expected, abs=1e-12)
