"""Fragments from which property tests generate malformed responses, and the conventions of each benchmark."""

# ruff: noqa: SIM905
from parseproof.postprocess.conventions import Conventions

CONVENTIONS = {
    "parsebench": Conventions(),
    "olmocr": Conventions(merge="guarded", page_furniture=False, charts="tables", null_is_empty=True),
    "omnidocbench": Conventions(merge="guarded", maths="brackets", html_tables=True, charts="omit", picture_text=False),
    "pulsebench": Conventions(merge="guarded", tables_only=True),
    "convert": Conventions(merge="guarded", maths="dollars", charts="tables", escape_html=True),
}

PLAIN_FRAGMENTS = [
    " ",
    "\n",
    "\n\n",
    "\r",
    "\t",
    "a",
    "1",
    "é",
    "\u00ad",
    "<",
    ">",
    "\\",
    "&",
    "|",
    "-",
    "(",
    ")",
    "[",
    "]",
    '"',
]
PROSE_FRAGMENTS = [
    *PLAIN_FRAGMENTS,
    *r"` `` ``` ~~~ $ $$ \( \) \[ \] ** * _ ~~ # ][ ]( ]: <!-- <? <br> <sub> </sub> <u> <b> <script> &lt;".split(),
    *["<img src=x onerror=y>", "- ", "> ", "    ", "```html\n", "\n```\n", "| a | b |\n", "|---|---|\n"],
    *["[a]", "![a](b)", "[a]: b", "<1@b.c>", "@b>"],
]
NEMOTRON_BLOCK_FRAGMENTS = [
    *PLAIN_FRAGMENTS,
    *"<x_0.1><y_0.2> <x_0.8><y_0.9> <x_0.org> <y_1> <x_ <y_ <class_ <tbc> <t bc> </s>".split(),
    *[f"<class_{label}>" for label in ("Text", "Table", "Chart", "Caption", "Code", "Formula")],
]
LATEX_FRAGMENTS = [
    *PROSE_FRAGMENTS,
    *r"\begin{tabular} \begin{tabular}{cc} \end{tabular} \begin{ \end{ { } {} \\ \\[ \thead{ \mbox{} \textbf{".split(),
    *r"\multirow{2}{*}{ \multicolumn{2}{c}{ \multirow{ \multirow[ \colorbox{ \cline{ \hline \frac{ \%".split(),
    *[r"\multicolumn{512}{c}{\multirow{4096}{*}{x}}", r"\multirow{99999999999}{*}{x}", "\\\\\n"],
]
CHART_FRAGMENTS = [
    *PLAIN_FRAGMENTS,
    *["<chart>", "<chart ", "</chart>", "title: ", "subtitle: ", "panel: p ; bar ; ", "table[p]:\n", "axis[", ";"],
    *["| a | b |\n", "| --- | --- |\n", "| a | 1 (2%) |\n", "| a |\n| - |\n| 1 |\n\n", "%", "<script>", "`"],
]
HTML_FRAGMENTS = [
    *PROSE_FRAGMENTS,
    *"<table> </table> <table <tr> </tr> <td> </td> <td <th> <caption> colspan= rowspan=99999 onclick=x".split(),
]
DOCTAGS_FRAGMENTS = [
    *PLAIN_FRAGMENTS,
    *[f"<{end}{tag}>" for tag in "text otsl chart picture caption code formula list_item".split() for end in ("", "/")],
    *"<fcel> <ecel> <ched> <lcel> <ucel> <xcel> <nl> <loc_1> <loc_ <bar_chart> <_C_> <doctag> <title> ``` $".split(),
    *["<loc_1><loc_2><loc_300><loc_400>", "<chart type=", "</paragraph>", "<paragraph>"],
]


def _make_block_delimiters(label, opening="", closing=""):
    return f"<x_0.1><y_0.1>{opening}", f"{closing}<x_0.9><y_0.9><class_{label}>"


# Each is a parser's name, the prefix and suffix of a generated response, and the fragments to put between them.
RESPONSE_TEMPLATES = [
    ("nemotron", ("", ""), NEMOTRON_BLOCK_FRAGMENTS),
    *[("nemotron", _make_block_delimiters(label), PROSE_FRAGMENTS) for label in ("Text", "Caption", "Formula", "Code")],
    ("nemotron", _make_block_delimiters("Text"), LATEX_FRAGMENTS),
    ("nemotron", _make_block_delimiters("Table", "\\begin{tabular}{cc}\n", "\\\\\n\\end{tabular}"), LATEX_FRAGMENTS),
    ("nemotron", _make_block_delimiters("Table", "\\begin{tabular}"), LATEX_FRAGMENTS),
    ("nemotron", _make_block_delimiters("Chart", "<chart>\ntitle: T\n", "\n</chart>"), CHART_FRAGMENTS),
    ("markdown", ("", ""), PROSE_FRAGMENTS),
    ("markdown", ("", ""), HTML_FRAGMENTS),
    ("markdown", ("<table><tr><td>", ""), HTML_FRAGMENTS),
    ("doctags", ("", ""), DOCTAGS_FRAGMENTS),
    ("doctags", ("<otsl><loc_1><loc_1><loc_9><loc_9>", "</otsl>"), DOCTAGS_FRAGMENTS),
    ("doctags", ("<chart><loc_1><loc_1><loc_9><loc_9>", "</chart>"), DOCTAGS_FRAGMENTS),
]
