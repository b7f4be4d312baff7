"""Text tagged with its markup language."""

from enum import StrEnum
from typing import NamedTuple


class Markup(StrEnum):
    PLAIN = "plain"  # every character is literal
    MARKDOWN = "markdown"  # with maths between $, $$, \( \) or \[ \]
    # HTML-escaped text whose only tags are <b> <i> <u> <s> <sub> <sup> <mark> <code> <br> <a href="..."> and <math>.
    # <math> contains LaTeX with its delimiters, as in <math>$x$</math>.
    HTML = "html"
    LATEX = "latex"  # a display formula with no delimiters


class Text(NamedTuple):
    text: str
    markup: Markup = Markup.MARKDOWN
