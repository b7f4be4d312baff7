"""Join the lines of a paragraph, removing line-break hyphens and preserving the hyphens of compounds."""

import re
from collections.abc import Container, Iterable

_WORD_OR_COMPOUND = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)*")
_LETTERS = re.compile(r"[^\W\d_]*+")
_URL_OR_PATH = re.compile(r"[/@\\=_]|\w\.\w")
_CJK_CHARACTER = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_HYPHENS = "-\u2010"
# English, German and Scandinavian words that follow a suspended hyphen, as in "pre- and post-war".
_CONJUNCTIONS = frozenset(["and", "or", "und", "oder", "bzw", "och", "og"])
# A hyphen after one of these prefixes, or before one of these suffixes, is part of the spelling.
_COMPOUND_PREFIXES = frozenset(["self", "non", "well", "half", "cross", "quasi", "third", "peer"])
_COMPOUND_SUFFIXES = frozenset(["based", "related", "specific", "dependent", "driven", "oriented", "known", "term"])
# These words have another meaning without the hyphen, so it is preserved.
_AMBIGUOUS_COMPOUNDS = frozenset(
    ["re-sign", "re-cover", "re-form", "re-create", "re-sort", "re-lease", "re-sent", "co-op"]
)


def extract_vocabulary(text: str) -> set[str]:
    """Return the lowercase words of `text`, as the `vocabulary` for `join_lines`."""
    return set(_WORD_OR_COMPOUND.findall(text.lower()))


def join_lines(lines: Iterable[str], vocabulary: Container[str] | None = ()) -> str:
    """Join `lines` into one paragraph, with the hyphenation rules of `adjust_line_ending`."""
    segments: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if segments:
            segments[-1] = adjust_line_ending(segments[-1], line, vocabulary)
        segments.append(line)
    return "".join(segments)


def adjust_line_ending(line: str, next_line: str, vocabulary: Container[str] | None = ()) -> str:
    """Return `line` with the ending that it needs before `next_line`: a space, its hyphen, or neither.

    A compound keeps its hyphen. `vocabulary` contains the document's words, and shows how it spells a word elsewhere.
    If it is None, compounds are not detected: only `-` counts as a hyphen, and it is removed between a letter and a
    lowercase letter. The built-in OCR parser, which is named `local`, passes None.
    """
    ends_in_word = line[-2:-1].isalnum()  # ignoring the last character, which may be the hyphen
    if vocabulary is None:
        if ends_in_word and line[-1] == "-":
            return line[:-1] if line[-2].isalpha() and next_line[0].islower() else line
        return _append_space(line, next_line)
    if line.endswith("\u00ad"):  # a soft hyphen
        return line[:-1]
    if ends_in_word and line[-1] == "—":  # an em dash without surrounding spaces
        return line
    if not ends_in_word or line[-1] not in _HYPHENS:
        return _append_space(line, next_line)
    last_word, next_word = line[:-1].rsplit(None, 1)[-1], next_line.split(None, 1)[0]
    if next_word in _CONJUNCTIONS and f"{last_word.lower()}{next_word}" not in vocabulary:
        return f"{line} "
    return line if _is_compound(last_word, next_word, vocabulary) else line[:-1]


def _append_space(line: str, next_line: str) -> str:
    """Append a space to `line`, unless the line break is between two Chinese or Japanese characters."""
    return line if _CJK_CHARACTER.match(line[-1]) and _CJK_CHARACTER.match(next_line) else f"{line} "


def _is_compound(last_word: str, next_word: str, vocabulary: Container[str]) -> bool:
    """Return whether the hyphen between `last_word` and `next_word` is part of the spelling."""
    # The runs of letters directly before and after the hyphen.
    head, tail = _get_leading_letters(last_word[::-1])[::-1], _get_leading_letters(next_word)
    if not (head and tail) or _URL_OR_PATH.search(last_word):
        return True
    unhyphenated, compound = f"{head}{tail}".lower(), f"{head}-{tail}".lower()
    if (unhyphenated in vocabulary) != (compound in vocabulary):
        return compound in vocabulary
    # As in `n-hexane`, `DNA-binding`, `Anglo-Saxon` and `NATO-Russia`.
    if len(head) == 1 or head[-1].isupper() != tail[0].isupper() or (head.isupper() and tail.istitle()):
        return True
    inside_compound = last_word[: -len(head)].endswith("-") or next_word[len(tail) :].startswith("-")
    return (
        inside_compound
        or head.lower() in _COMPOUND_PREFIXES
        or tail in _COMPOUND_SUFFIXES
        or compound in _AMBIGUOUS_COMPOUNDS
    )


def _get_leading_letters(text: str) -> str:
    return match[0] if (match := _LETTERS.match(text)) else ""
