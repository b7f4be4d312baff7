"""Compare the fast engine with the unmodified package, on seeded random text and on the sample set."""

import random
from itertools import pairwise, product

import pytest
from omni_parse_bench.chain import cost, equiv
from omni_parse_bench.chain.cell_build import build
from omni_parse_bench.chain.cell_build.cell import Cell
from omni_parse_bench.chain.readings import tokens_of_output
from omni_parse_bench.scorers import unit_tests

from parseproof.formats.predictions import Prediction
from parseproof.sample.pages import build_sample_pages
from parseproof.suites.omni_parse_bench import fast
from parseproof.suites.omni_parse_bench.pages import list_pages
from parseproof.suites.omni_parse_bench.sample import write_sample
from parseproof.suites.omni_parse_bench.scorer import load_rules, make_scorer
from tests.scoring.test_revisions import generate_noisy_prediction

# Words for which the package has special rules: case, ligatures, vowel marks, units, signs, superscripts and boxes.
WORDS = [
    *("tea", "Tea", "TEA", "ılık", "Ilik", "İki", "Straße", "ﬁne", "οδός", "ΟΔΟΣ", "ϐ", "мир", "Мир", "café", "Ｆｕ"),
    *("ª", "ǅ", "كَتَب", "كتب", "面积", "3万", "ๆู", "कि", "5mV", "20°C", "10K", "x", "X", "×", "FY23", "1,240.5"),
    *("-4%", "−4", "$5", "1/2", "٣", "x²", "H₂O", "m⁻¹", "ⁿ", "①", "☑", "[1]", "(a,b)", "co-op", "—", "...", "†", "1."),
]
MARKUP = ["%s"] * 8 + ["<sup>%s</sup>", "<sub>%s</sub>", "<s>%s</s>", "<b>%s</b>", "%s<br>", "<ul><li>%s</li></ul>"]


def generate_html(rng, words):
    return "".join(rng.choice(MARKUP) % word + rng.choice([" ", " ", " ", ""]) for word in words)


def generate_test(rng, index, words):
    def generate_phrase(max_edit_count):
        start = rng.randrange(len(words))
        phrase = " ".join(words[start : start + rng.randint(1, 4)])
        return {"text": rng.choice([phrase, phrase, phrase.upper()]), "max_diffs": rng.randint(0, max_edit_count)}

    test_type, arguments = rng.choice(
        [
            ("present", {"content": generate_phrase(2)}),
            ("present", {"content": generate_phrase(1) | {"exact_case": True}}),
            ("present", {"content": {"text": "мea", "max_diffs": 0}, "equiv": [["м", "t"]]}),
            ("present", {"content": {"text": "ﬁne", "max_diffs": 0}, "distinct": ["ﬁ"]}),
            ("absent", {"content": generate_phrase(0)}),
            ("order", {"before": generate_phrase(1), "after": generate_phrase(1)}),
            ("repeat", {"content": generate_phrase(0), "count": {"value": 1}}),
            ("table_cell", {"cell": generate_phrase(1), "left": generate_phrase(0)}),
            ("no_invented_text", {"content": {"text": " ".join(words[rng.randrange(len(words)) :])}}),
        ]
    )
    metadata = {"id": str(index), "output_type": "html", "derivation": "authored", "tags": [], "settings": {}}
    return metadata | {"test_type": test_type, "args": arguments}


def is_valid_test(test):
    try:
        unit_tests.tests.parse("page", {"tests": [test]})
    except ValueError:
        return False
    return True


@pytest.fixture(scope="module")
def scorers():
    return [make_scorer({}, engine, None) for engine in ("official", "fast")]


@pytest.mark.parametrize(
    ("normalization", "equivalents"), [("Cased", None), ("Words", None), ("Words", [["e", "м"], ["t", "a"]])]
)
def test_substitution_costs_are_equal(normalization, equivalents):
    rng = random.Random(f"{normalization} {equivalents}")
    with equiv.using(equiv.of(equivalents)):
        tokens = tokens_of_output(" ".join(WORDS) + generate_html(rng, rng.sample(WORDS, len(WORDS))))
        expected_cells, predicted_cells = (
            dict.fromkeys(map(cost.cost_key, build.cells(tokens, normalization, gold=is_expected)))
            for is_expected in (True, False)
        )
        assert min(len(expected_cells), len(predicted_cells)) > 100
        for arguments in product(expected_cells, predicted_cells, (True, False)):
            official_cost = cost.sub(*arguments)
            assert fast.compute_substitution_cost(*arguments) == official_cost, arguments
            assert fast.is_free_substitution(*arguments) == (official_cost == 0), arguments


@pytest.mark.parametrize("seed", range(4))
def test_verdicts_are_equal_on_random_pages(scorers, seed):
    rng = random.Random(seed)
    words = rng.choices(WORDS, k=30)
    tests = list(filter(is_valid_test, (generate_test(rng, index, words) for index in range(40))))
    table = "".join(f"<tr><td>{left}</td><td>{right}</td></tr>" for left, right in pairwise(words[:9]))
    html = f"<p>{generate_html(rng, words)}</p><table>{table}</table>"
    rules, prediction = (
        {"page_id": "page", "gold": {"tests": tests}},
        Prediction(key="", markdown="", native={"html": html}),
    )
    expected, actual = (scorer.score(rules, prediction) for scorer in scorers)
    assert actual == expected
    assert {test.score for test in expected.tests} == {0, 1}


@pytest.mark.long
def test_verdicts_are_equal_on_sample_set(scorers, tmp_path):
    write_sample(tmp_path)
    rules = load_rules(tmp_path, list_pages(tmp_path))
    for page in build_sample_pages():
        prediction = generate_noisy_prediction(page.name, page.elements)
        expected, actual = (scorer.score(rules[page.name], prediction) for scorer in scorers)
        assert actual == expected


def test_patches_and_caches_last_for_one_page():
    official_functions = cost.sub, build.cells, Cell._replace
    with fast.use_fast_functions():
        assert not set(official_functions) & {cost.sub, build.cells, Cell._replace}
        build.cells(tokens_of_output("tea"), "Words", gold=False)
        assert fast._cells_by_arguments
    assert (cost.sub, build.cells, Cell._replace) == official_functions
    assert not fast._cells_by_arguments
