import pytest

from parseproof.document.hyphens import extract_vocabulary, join_lines


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("the depart-\nment of\nre-\nceipts", "the department of receipts"),
        ("soft\u00ad\nly, CAPI-\nTALS", "softly, CAPITALS"),
        ("n-\nhexane, re-\nsign, well-\nkept, DNA-\nbinding, Anglo-\nSaxon, 3-\n4", None),
        ("example.org/spring-\nlease, state-of-\nthe-art", None),
        ("pre-\nand post-war -\nor so", "pre- and post-war - or so"),
        ("at last—\nor so, by the NATO-\nRussia council", None),
        ("日本\n語", "日本語"),
    ],
)
def test_join_lines_removes_only_line_break_hyphens(lines, expected):
    assert join_lines(lines.split("\n")) == (expected or lines.replace("\n", ""))


def test_join_lines_prefers_spelling_in_vocabulary():
    assert (
        join_lines(["e-", "mail the fine-", "tuner"], extract_vocabulary("Email a fine-tuner"))
        == "email the fine-tuner"
    )
