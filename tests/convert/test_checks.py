import pytest

from parseproof.convert.checks import check_page, compute_text_agreement, get_review_priority
from parseproof.formats.documents import ListedFile
from parseproof.formats.predictions import Prediction

WORDS = [f"word{number}" for number in range(40)]
TEXT = " ".join(WORDS)


def test_agreement_measures_recall_precision_and_order():
    truncated_check = check_prediction(TEXT, markdown=" ".join(WORDS[:37]))
    assert (
        truncated_check.text_recall,
        truncated_check.text_precision,
        truncated_check.text_order,
        truncated_check.flags,
    ) == (0.925, 1, 1, [])
    assert truncated_check.missing_words == "word37 word38 word39"
    hallucinated_words = [f"made{number}" for number in range(300)]
    for words, agreement in (
        (WORDS[::-1], 0.5),
        (WORDS + hallucinated_words, 0.2105),
        (WORDS[::-1] + hallucinated_words, 0.1053),
    ):
        check = check_prediction(TEXT, markdown=" ".join(words))
        assert (check.text_recall, check.text_agreement, check.flags) == (1, agreement, ["low_agreement"])
    assert compute_text_agreement(TEXT, " ".join(WORDS[20:] + WORDS[:20])).overall > 0.98
    assert compute_text_agreement("Page 3", "anything") is None


def test_agreement_ignores_markup_ligatures_and_hyphenation():
    text_layer = f"The ﬁrst inter-\nnational R&D well-known {TEXT}"
    assert (
        compute_text_agreement(
            text_layer, f"# the **first** <td colspan='2'>international</td> [R&amp;D](a.b) _well-known_ {TEXT}"
        ).overall
        == 1
    )


def test_oversized_character_reference_is_text():
    assert compute_text_agreement(TEXT, f"{TEXT} &#{'1' * 5000};").recall == 1


def test_unspaced_scripts_are_compared_by_character():
    assert compute_text_agreement("一二三四五\n六七八九十" * 2, "一二三四五六七八九十").recall == 0.5


@pytest.mark.parametrize(
    ("fields", "flags"),
    [
        ({"markdown": "0 " * 900}, []),
        ({"markdown": "7.2 " * 900, "truncated": True}, ["truncated", "loop"]),
        ({"markdown": "text", "repairs": ["loops", "rotation"]}, ["loop", "rotated"]),
        ({"markdown": "text", "status": "raw_fallback"}, ["damaged"]),
        ({"markdown": ""}, ["empty"]),
        ({"markdown": "", "repairs": ["blank"]}, ["blank"]),
        ({"markdown": "", "status": "failed"}, ["failed"]),
    ],
)
def test_prediction_fields_determine_flags(fields, flags):
    assert check_prediction(**fields).flags == flags


def test_refusal_text_in_text_layer_is_not_flagged():
    apology = f"I'm sorry, I can't help with that. {TEXT}"
    assert (check_prediction(markdown=apology).flags, check_prediction(apology, markdown=apology).flags) == (
        ["apology"],
        [],
    )


def test_review_priority_sorts_lowest_agreement_first():
    counts = [40, 36, 20, 0, 10]
    checks = {count: check_prediction(TEXT, markdown=" ".join(WORDS[:count])) for count in counts}
    assert sorted(counts, key=lambda count: get_review_priority(checks[count])) == sorted(counts)


def check_prediction(text_layer="", **fields):
    file = ListedFile(id="0", name="a.pdf", source="a.pdf", path=b"/a.pdf")
    return check_page(file, 1, Prediction(key="k", **fields), text_layer, has_ink=True)
