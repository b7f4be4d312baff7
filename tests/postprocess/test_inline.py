"""A CommonMark renderer displays a converted document's text literally."""

from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from parseproof.document import elements
from parseproof.document.page import Kind
from parseproof.postprocess.document import DocumentPage, write_document
from tests.postprocess.fragments import CONVENTIONS, PROSE_FRAGMENTS
from tests.postprocess.replies import build_markdown, format_block

MARKDOWN_PARSER = MarkdownIt().enable(["table", "strikethrough"])
FRAGMENTS = [
    *(fragment for fragment in PROSE_FRAGMENTS if fragment != "\u00ad"),
    *["1.", "2)", "+", "=", "===", "---", "!", "^", ":", "__", "___", "&#35;", "[^1]"],
]
texts = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=12).map("".join)


def write_page(*page):
    return write_document([DocumentPage(1, page)], CONVENTIONS["convert"]).removesuffix("\n")


def parse_written_page(*page):
    return html.fragment_fromstring(MARKDOWN_PARSER.render(write_page(*page)), create_parent="div")


def get_tags(root):
    return {node.tag for node in root.iterdescendants()}


@settings(max_examples=400)
@given(texts.filter(str.strip))
def test_plain_text_is_rendered_literally(text):
    root = parse_written_page(elements.plain(Kind.TEXT, None, text))
    assert (root.text_content().split(), get_tags(root)) == (text.split(), {"p"})


@settings(max_examples=200)
@given(texts.filter(str.strip))
def test_plain_heading_and_list_item_are_rendered_literally(text):
    line = " ".join(text.split())
    root = parse_written_page(
        elements.plain(Kind.HEADING, None, line), elements.plain(Kind.LIST_ITEM, None, text, marker="•")
    )
    assert (root.find("h2").text_content(), root.find("ul").text_content().split()) == (line, text.split())
    assert get_tags(root) - {"p"} == {"h2", "ul", "li"}
    assert len(root.findall(".//li")) == 1


RENDERED_TAG_BY_SOURCE_TAG = {
    "b": "strong",
    "i": "em",
    "s": "s",
    "code": "code",
    "sup": "sup",
    'a href="http://h/(a)"': "a",
}


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from([None, *RENDERED_TAG_BY_SOURCE_TAG]), texts), min_size=1, max_size=4))
def test_styled_text_retains_styles(runs):
    source = "".join(f"<{tag}>{escape(text)}</{tag.split()[0]}>" if tag else escape(text) for tag, text in runs)
    root = parse_written_page(elements.html(Kind.TEXT, None, f"a {source}"))
    assert root.text_content().split() == f"a {''.join(text for _, text in runs)}".split()
    for tag, rendered_tag in RENDERED_TAG_BY_SOURCE_TAG.items():
        styled = "".join(node.text_content() for node in root.iter(tag.split()[0], rendered_tag))
        assert "".join(styled.split()) == "".join("".join(text for run_tag, text in runs if run_tag == tag).split())


@pytest.mark.parametrize(
    ("plain_text", "expected"),
    [
        ("20*30*45 cm, __main__.py", r"20\*30\*45 cm, \_\_main\_\_.py"),
        ("# of crates\n> 40 kg\n- 12 degrees\n1984. Then", "\\# of crates\n\\> 40 kg\n\\- 12 degrees\n1984\\. Then"),
        ("US$30, about NZ$ 49", r"US\$30, about NZ\$ 49"),
        (r"Match \(abc\)", r"Match \\(abc\\)"),
        ("$12 and $ 141 for a_b, 2 * 3 < 7, R&D [1], p <0.05 and #1", None),
    ],
)
def test_only_ambiguous_characters_are_escaped(plain_text, expected):
    assert write_page(elements.plain(Kind.TEXT, None, plain_text)) == (expected or plain_text)


def test_only_adjacent_code_span_retains_tag():
    source = "<code>a</code>, <code>b</code> or <code>c</code><code>d</code>"
    assert write_page(elements.html(Kind.TEXT, None, source)) == "`a`, `b` or `c`<code>d</code>"


def test_styles_links_and_maths_use_markdown_syntax():
    source = '<b>Note: </b>see <a href="https://h/a?b&amp;c">the <i>times</i></a>, '
    source += "<code>a*b</code>, <math>\\pm</math>2 for $5"
    assert write_page(elements.html(Kind.TEXT, None, source)) == (
        r"**Note:** see [the *times*](https://h/a?b\&c), `a*b`, $\pm 2$ for \$5"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            r"It costs $5 for \(n\) rides, so \(n = 4\) gives $20.",
            r"It costs \$5 for $n$ rides, so $n = 4$ gives \$20.",
        ),
        (r"Heat to \(\sim\)80 with $\pm$2.5, at \(\$12\)", r"Heat to $\sim 80$ with $\pm 2.5$, at $\$12$"),
        ("US$30 at the border is NZ$ 49", r"US\$30 at the border is NZ\$ 49"),
        ("2$/day or 9$/week", r"2\$/day or 9\$/week"),
        ("# of crates, 20*30*45 cm", r"\# of crates, 20\*30\*45 cm"),
        (r"As in \[12\], $2x + y$ and H$_2$O, `$a$1*2`", None),
        (r"If $ \mu^{2}=0 $ then $ x $ is $ 5 or $ 6", r"If $\mu^{2}=0$ then $x$ is \$ 5 or \$ 6"),
        ("__main__.py, rated $$ or $$$", r"\_\_main\_\_.py, rated \$\$ or \$\$\$"),
        ("> 40 kg", r"\> 40 kg"),
        ("$12 and $55", None),
    ],
)
def test_model_markdown_distinguishes_maths_from_literal_text(text, expected):
    assert build_markdown(format_block("Text", text), "convert") == (expected or text)
    assert build_markdown(format_block("Text", text), "olmocr") == text


def test_plain_text_is_not_escaped_for_benchmarks():
    response = "<text><loc_1><loc_1><loc_9><loc_9># of 2*3*4</text>"
    assert build_markdown(response, "olmocr", "doctags") == "# of 2*3*4"
    assert build_markdown(response, "convert", "doctags") == r"\# of 2\*3\*4"
