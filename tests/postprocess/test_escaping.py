import pytest

from tests.postprocess.replies import build_markdown, format_block, format_tabular


@pytest.mark.parametrize("protocol", ["nemotron", "markdown"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<script>x</script> <!-- c --> <u onclick=x>", "&lt;script>x&lt;/script> &lt;!-- c --> &lt;u onclick=x>"),
        ("H<sub>2</sub>O<br><u>a</u><mark>b</mark> a < b <0", None),
        (r"\<img> \\<img>", r"&lt;img> \\&lt;img>"),
        ("`<b>` and ``a`<i>``", None),
        ("```html\n<table><tr><td>\n<script>\n```", None),
        ("1. Run\n   ```\n   <b>\n   ```", None),
        ("$a<b$ $<img src=x>$", "$a< b$ $< img src=x>$"),
        ("```\n<b>", "```\n<b>\n```"),
        (r"\`<img>`", r"\`&lt;img>`"),
        ("`a\n`<img>`", "&#96;a\n&#96;&lt;img>&#96;"),
        ("[a][`]<img>`", None),
        ("<br>\n`<img>`", "<br>\n&#96;&lt;img>&#96;"),
        ("a|b\n-|-\n`<img>|`", "a|b\n-|-\n&#96;&lt;img>|&#96;"),
        ("![x](http://a/b.png) [x](javascript:y)", "![x]&#40;http://a/b.png) [x]&#40;javascript:y)"),
        ("![x][1] [1]\n\n> - [1]: http://a", "![x][1] [1]\n\n> - [1]&#58; http://a"),
        ("[two\nlines]: a", "[two\nlines]&#58; a"),
        ("<http://a> <1@b.c>", "&lt;http://a> &lt;1@b.c>"),
        ("[1] Smith, as in [2][3]: see [4] (p. 5), $[0, 1)$ and http://a", None),
        ("$a^2 ![x](http://a)$ $$\n\n[1]: b\n$$", "$a^2 ![x] (http://a)$ $$\n\n[1] : b\n$$"),
        ("`f[0](x)` [a](b)", "`f[0](x)` [a]&#40;b)"),
        ("```\n[a]: f[0](x)\n```", None),
        ("`a\n`[x](javascript:y)`", "&#96;a\n&#96;[x]&#40;javascript:y)&#96;"),
        ("[a`]: b`", "[a&#96;]&#58; b&#96;"),
        ("```\n[]:", "```\n[]:\n```"),
        ("$$<$$@b>", "$$< $$@b>"),
        ("$a\n`$<img>`", "$a\n&#96;$&lt;img>&#96;"),
    ],
)
def test_html_and_links_are_escaped(protocol, text, expected):
    response = format_block("Text", f"Text\n\n{text}") if protocol == "nemotron" else f"Text\n\n{text}"
    assert build_markdown(response, "convert", protocol) == f"Text\n\n{expected or text}"


def test_links_are_escaped_in_tables_but_not_for_benchmarks():
    response = format_block("Text", "[a](b)") + format_block("Table", format_tabular("![c](d)"))
    assert build_markdown(response, "convert") == "[a]&#40;b)\n\n<table><tr><td>![c]&#40;d)</td></tr></table>"
    assert build_markdown(response, "parsebench") == "[a](b)\n\n<table><tr><td>![c](d)</td></tr></table>"


def test_code_block_is_fenced():
    assert build_markdown(format_block("Code", "#include <a.h>\n```"), "convert") == "````\n#include <a.h>\n```\n````"


def test_latex_table_is_separated_and_html_in_text_block_is_escaped():
    response = format_block("Text", f"<table><tr><td>x</td></tr></table> {format_tabular('<img>')} after")
    assert build_markdown(response, "convert").split("\n\n") == [
        "&lt;table>&lt;tr>&lt;td>x&lt;/td>&lt;/tr>&lt;/table>",
        "<table><tr><td>&lt;img&gt;</td></tr></table>",
        "after",
    ]


def test_model_html_table_is_retained_without_scripts_or_handlers():
    response = "A <TABLE style=x>\n<tr>\n\n<td onclick='x' colspan=2 rowspan=99999><b>a</b><script>b</script>\n\nAfter"
    assert build_markdown(response, "convert", "markdown") == (
        'A\n\n<table> <tr> <td colspan="2"><b>a</b>&lt;script&gt;b&lt;/script&gt;</table>\n\nAfter'
    )
