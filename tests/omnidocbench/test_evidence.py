import json

from parseproof.formats.predictions import Prediction
from parseproof.suites.omnidocbench.evidence import find_mismatches
from parseproof.suites.omnidocbench.pages import list_pages
from parseproof.suites.omnidocbench.scorer import load_rules, make_scorer

FIRST, SECOND = "The ferry leaves the harbour at dawn.", "Tickets are sold on board, for cash only."


def write_page(root, **attributes):
    elements = [
        {"category_type": "text_block", "anno_id": 1, "order": 1, "text": FIRST},
        {"category_type": "text_block", "anno_id": 2, "order": 2, "text": SECOND},
        {"category_type": "equation_isolated", "anno_id": 3, "order": 3, "latex": "\\frac{a}{b}"},
    ]
    info = {"image_path": "a.jpg", "page_attribute": {"language": "english", **attributes}}
    root.mkdir()
    (root / "OmniDocBench.json").write_text(json.dumps([{"layout_dets": elements, "page_info": info}]))
    pages = list_pages(root)
    return pages[0], load_rules(root, pages)["a.jpg"]


def test_attributes_are_listed_and_excluded_from_rules(tmp_path):
    page, rules = write_page(tmp_path / "a", data_source="book", special_issue=["None"])
    assert page.attributes == {"language": ["english"], "data_source": ["book"]}
    assert rules == write_page(tmp_path / "b")[1]


def test_each_mismatch_kind_is_reported(tmp_path):
    _, rules = write_page(tmp_path / "a")
    scorer = make_scorer({"match_method": "quick_match", "bleu": False, "meteor": False}, "official", None)
    right = Prediction(key="a", markdown=f"{FIRST}\n\n{SECOND}\n\n\\[\\frac{{a}}{{b}}\\]")
    assert scorer.score(rules, right).mismatches == []
    misread = FIRST.replace("dawn", "down")
    wrong = Prediction(key="a", markdown=f"{SECOND}\n\n{misread}\n\n\\[\\frac{{a}}{{c}}\\]")
    assert [(each.kind, each.expected, each.given) for each in scorer.score(rules, wrong).mismatches] == [
        ("text", FIRST, misread),
        ("formula", r"\frac{a}{b}", r"\frac{a}{c}"),
        ("order", f"1. {FIRST}\n2. {SECOND[:40]}", f"2. {SECOND[:40]}\n1. {misread}"),
    ]


def test_predicted_formula_is_quoted_with_its_spaces(tmp_path):
    _, rules = write_page(tmp_path / "a")
    scorer = make_scorer({"match_method": "quick_match", "bleu": False, "meteor": False}, "official", None)
    formula = r"\frac{a}{b} \times A"
    verdict = scorer.score(rules, Prediction(key="a", markdown=f"{FIRST}\n\n{SECOND}\n\n$$ {formula} $$"))
    assert [mismatch.given for mismatch in verdict.mismatches] == [formula]


def test_joined_paragraphs_are_quoted_separately_and_cap_is_stated():
    pairs = [{"gt": f"Expected {number}", "pred": "Third paragraphFirst paragraph"} for number in range(25)]
    evidence = find_mismatches(pairs, [], False, "First paragraph\n\nThe second is not matched\n\nThird paragraph")
    assert [mismatch.given for mismatch in evidence.mismatches] == ["Third paragraph\n\nFirst paragraph"] * 20
    assert evidence.notes == ["text: only the 20 largest of 25 differences are shown"]
