"""Detect a loop: a model's response that repeats the same text, either up to the token limit or partway through."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import eq

from parseproof.document.page import Element, Kind

# `ends_in_loop` examines this many final characters. A period is the length of the substring that repeats.
_TAIL_CHARACTERS = 6000
_MAX_PERIOD_CHARACTERS = 600
_MIN_LOOP_CHARACTERS = 300
_MIN_LOOP_REPEATS = 6
# Coordinates are ignored, because a model that repeats whole blocks gives each copy different ones.
_COORDINATE_TOKEN = re.compile(r"<(?:[xy]|loc)_[\d.]+>")
# These elements often repeat legitimately, so they are not checked.
_REPETITIVE_KINDS = (Kind.TABLE, Kind.CHART, Kind.PICTURE, Kind.CODE, Kind.FORMULA)
# The start and end of a table in LaTeX, HTML and OTSL, the table markup of DocTags.
_TABLE_DELIMITERS = ((r"\begin{tabular}", r"\end{tabular}"), ("<table", "</table>"), ("<otsl>", "</otsl>"))

_MAX_PHRASE_WORDS = 150
_MIN_PHRASE_REPEATS = 10  # consecutive copies
_MIN_REPEATED_LETTERS = 120  # in all copies together
_WORD = re.compile(r"[^\W_]++")
# A row of an HTML table or a Markdown pipe table.
_TABLE_ROW = re.compile(r"<t[dh][ >].*|^ *+\|.*", re.MULTILINE)


def has_repetition(elements: Iterable[Element]) -> bool:
    """Return whether the prose of `elements` repeats a phrase. Tables, code and formulas may repeat legitimately."""
    return has_repeated_phrase(_join_prose(elements))


def has_excess_repetition(elements: Iterable[Element], text_layer: str) -> bool:
    """Return whether `elements` repeat a phrase far more often than `text_layer`, the PDF's embedded text, does.

    That is, a word of the phrase occurs more than twice as often in the repeats as in `text_layer`. Words are counted
    in any order, because a table or a margin note can interrupt the repeats in `text_layer`.
    """
    text_layer_word_counts = Counter(_WORD.findall(text_layer))
    runs = _iterate_repeated_runs(_join_prose(elements))
    return any(count > 2 * text_layer_word_counts[word] for run in runs for word, count in Counter(run).items())


def has_repeated_phrase(text: str) -> bool:
    """Return whether a phrase with letters occurs `_MIN_PHRASE_REPEATS` times in succession, anywhere in `text`."""
    return any(_iterate_repeated_runs(text))


def _join_prose(elements: Iterable[Element]) -> str:
    prose = (element.text for element in elements if element.kind not in _REPETITIVE_KINDS)
    return _TABLE_ROW.sub("", "\n".join(prose))


def _iterate_repeated_runs(text: str) -> Iterator[list[str]]:
    """Yield the words of each run of a repeated phrase in `text`."""
    words = _WORD.findall(text)
    trigram_counts = Counter(zip(words, words[1:], words[2:], strict=False))
    # Fast path: a repeated phrase implies a frequent sequence of three words.
    if max(trigram_counts.values(), default=0) < _MIN_PHRASE_REPEATS - 1:
        return
    for period in range(1, min(_MAX_PHRASE_WORDS, len(words) // _MIN_PHRASE_REPEATS) + 1):
        # One byte for each word: 1 if it equals the word `period` positions later. A run of ones is a repeated phrase.
        matches = bytes(map(eq, words, words[period:], strict=False))
        for run in re.finditer(rb"\x01++", matches) if b"\x01" * period in matches else ():
            if len(run[0]) >= (_MIN_PHRASE_REPEATS - 1) * period:
                run_words = words[run.start() : run.end() + period]
                if sum(map(str.isalpha, "".join(run_words))) >= _MIN_REPEATED_LETTERS:
                    yield run_words


def ends_in_loop(text: str) -> bool:
    """Return whether `text` ends with `_MIN_LOOP_REPEATS` or more copies of one substring, ignoring coordinates."""
    tail = _COORDINATE_TOKEN.sub("", text[-_TAIL_CHARACTERS:])
    for period in range(1, min(_MAX_PERIOD_CHARACTERS, len(tail) // _MIN_LOOP_REPEATS) + 1):
        loop_length = max(_MIN_LOOP_CHARACTERS, _MIN_LOOP_REPEATS * period)
        if loop_length <= len(tail) and tail.endswith(tail[-loop_length:-period]):
            return True
    return False


def ends_in_table(text: str) -> bool:
    """Return whether `text` ends inside a table, where identical rows are often legitimate."""
    in_markup = any(text.rfind(opening) > text.rfind(closing) for opening, closing in _TABLE_DELIMITERS)
    return in_markup or text.rstrip().rpartition("\n")[2].startswith("|")
