"""Differential tests of each fast-engine replacement against its official function, on seeded random inputs.

They import a ParseBench 2 checkout, so test_parsebench_2_upstream.py runs this file in a separate process.
"""

from random import Random

import numpy as np
import pytest
from parse_bench.evaluation.metrics.attribution import text_utils
from parse_bench.evaluation.metrics.parse import (
    chart_next,
    formatting_v2,
    forms_v2,
    layout_grounding_score,
    table_next,
    text_next,
)

from parseproof.suites.parsebench_2.fast import use_fast_functions
from parseproof.suites.parsebench_2.shortcuts import SHORTCUTS

PLAIN_FRAGMENTS = [*"aB19  ..,%()$+-'/:\"\n", "zz", "X", "No", "200", "style"]
SPECIAL_FRAGMENTS = [*map(chr, range(128)), *"é²ß漢😀\uffee\xa0☑●\u0301", "**", "<sup>", "</sup>", "&amp;", "^{2}"]
MARKUP_FRAGMENTS = ["**", "*", "~~", "<u>", "</u>", "<sup>", "</sup>", "\n\n", "\n# ", "\n- ", "[a](b)", "www.a.com"]
WORDS = ["port", "ships", "harbour", "harbor", "harbours", "of", "12"]


def generate_text(random):
    fragments = random.choices(PLAIN_FRAGMENTS, k=random.randint(0, 6))
    if random.random() < 0.4:
        fragments.insert(random.randint(0, len(fragments)), random.choice(SPECIAL_FRAGMENTS))
    return "".join(fragments)


def generate_style_bits(random):
    return random.choice([0] * 6 + [formatting_v2.B, formatting_v2.U, formatting_v2.SUP, formatting_v2.SUB])


def generate_label_match(random):
    label_words = random.choices(WORDS, k=random.randint(0, 5))
    page_words = random.choice([[], label_words, label_words[:-1]]) + random.choices(WORDS, k=random.randint(0, 4))
    return label_words, [random.random() for _ in label_words], page_words


def generate_token_and_style(random):
    style_bits = [generate_style_bits(random) for _ in range(random.randint(0, 3))]
    return formatting_v2.Tok("a" * len(style_bits), style_bits, 0), generate_style_bits(random)


def generate_one_text(random):
    return (generate_text(random),)


def generate_two_texts(random):
    return generate_text(random), generate_text(random)


ARGUMENT_GENERATORS = {
    chart_next.osa: generate_two_texts,
    table_next._html_cell: lambda random: (
        generate_text(random),
        random.choice(["td", "th"]),
        random.choice(["", "", " rowspan=2 colspan=3"]),
        random.random() < 0.5,
    ),
    table_next._base: generate_one_text,
    table_next._post: generate_one_text,
    table_next._sorted_pair: lambda random: ["".join(random.choices("aZé😀\uffee", k=2)) for _ in range(2)],
    table_next._u16_len: generate_one_text,
    text_utils.normalize_attribution_text: generate_one_text,
    layout_grounding_score.content_tokens: generate_one_text,
    forms_v2.tokenize: generate_one_text,
    forms_v2._window_hits: generate_label_match,
    formatting_v2.tokens_of: lambda random: (
        [(character, generate_style_bits(random)) for character in generate_text(random) + generate_text(random)],
        3,
    ),
    formatting_v2.Tok.has: generate_token_and_style,
}
KEYWORD_FLAGS = {
    text_utils.normalize_attribution_text: "strip_image_markup",
    layout_grounding_score.content_tokens: "pred",
}


@pytest.mark.parametrize(
    "function",
    [function for function in SHORTCUTS if function is not layout_grounding_score._group_text],
    ids=lambda function: function.__name__,
)
def test_shortcut_equals_official_function(function):
    random = Random(0)
    for _ in range(10_000):
        arguments = ARGUMENT_GENERATORS[function](random)
        keywords = {KEYWORD_FLAGS[function]: random.random() < 0.5} if function in KEYWORD_FLAGS else {}
        assert SHORTCUTS[function](*arguments, **keywords) == function(*arguments, **keywords), arguments


def generate_layout_page(random):
    """Return a column of elements with up to two lines each, and boxes that match, merge or split them."""
    element_count = random.randint(1, 7)
    elements, word_boxes, words, line_words = [], [], [], {}
    for index in range(element_count):
        word_indexes = []
        for line in (2 * index, 2 * index + 1):
            line_words[line] = random.choice(WORDS)
            if random.random() < 0.75:
                word_indexes.append(len(words))
                words.append(line_words[line])
                word_boxes.append((0, line, 10, line + 1))
        label = random.choice(["Text"] * 5 + ["Page-header", "Page-footer", "Table", "Picture"])
        box, tokens = (0, 2 * index, 10, 2 * index + 2), (line_words[2 * index], line_words[2 * index + 1])
        elements.append(layout_grounding_score.Element(str(index), label, box, word_indexes, tokens))
    line_ranges, start = [], 0
    while start < 2 * element_count:
        end = min(start + random.choice([1, 2, 2, 2, 2, 4, 6]), 2 * element_count)
        line_ranges += [range(start, end)] * random.choice([0, 1, 1, 1, 1, 1, 2])
        start = end
    return layout_grounding_score.Page(
        elements=elements,
        word_boxes=np.array(word_boxes, dtype=float).reshape(-1, 4),
        word_tokens=[(index,) for index in range(len(words))],
        token_text=words,
        pred_boxes=np.array([(0, lines.start, 10, lines.stop) for lines in line_ranges], dtype=float).reshape(-1, 4),
        pred_tokens=[[line_words[line] for line in lines] for lines in line_ranges],
        pred_units=[index - (random.random() < 0.2) for index in range(len(line_ranges))],
    )


def test_layout_grouping_equals_official():
    random, grouped_page_count = Random(0), 0
    for _ in range(600):
        page = generate_layout_page(random)
        expected = layout_grounding_score.score_page(page, 1.0)
        with use_fast_functions("layout"):
            assert layout_grounding_score.score_page(page, 1.0) == expected
        grouped_page_count += "g0'" in repr(expected)
    assert 100 < grouped_page_count < 500


def generate_table_pair(random):
    """Return a table, and a copy in which some cells, spans and rows differ."""

    def generate_cell():
        text = random.choice([*WORDS, "", "-", "(1)", "1,200", "1.200,5", "a <sup>1</sup>", generate_text(random)])
        return f"<td{random.choice([''] * 12 + [' rowspan=2', ' colspan=2'])}>{text}</td>"

    column_count = random.randint(2, 4)
    rows = [[generate_cell() for _ in range(column_count)] for _ in range(random.randint(2, 6))]
    changed_rows = [[generate_cell() if random.random() < 0.15 else cell for cell in row] for row in rows]
    return [
        "<table>" + "".join(f"<tr>{''.join(row)}</tr>{separator}" for row in table_rows) + "</table>"
        for table_rows, separator in [(rows, ""), (changed_rows, random.choice(["", "", "</table><table>"]))]
    ]


def generate_markdown_pair(random):
    fragments = random.choices([f"{word} " for word in WORDS] * 2 + MARKUP_FRAGMENTS, k=30)
    return "".join(fragments), "".join(generate_text(random) if random.random() < 0.1 else part for part in fragments)


@pytest.mark.parametrize(
    ("score", "parse", "generate_pair"),
    [
        (table_next.table_next_metrics, lambda page: table_next.parse_tables(page), generate_table_pair),
        (formatting_v2.formatting_v2_metrics, lambda page: formatting_v2.parse(page), generate_markdown_pair),
        (text_next.score_text_next, lambda page: text_next.tokenize(page), generate_markdown_pair),
    ],
    ids=["tables", "formatting", "text"],
)
def test_memoized_pages_give_equal_scores_and_stay_unmodified(score, parse, generate_pair):
    random = Random(0)
    for _ in range(100):
        pages = generate_pair(random)
        expected_score, expected_pages = score(*pages), list(map(parse, pages))
        with use_fast_functions("text"):
            assert [score(*pages), score(*pages)] == [expected_score] * 2, pages
            assert list(map(parse, pages)) == expected_pages, pages
