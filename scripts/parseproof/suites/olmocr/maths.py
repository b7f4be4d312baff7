"""olmOCR-bench's maths tests, each of which looks for an expected equation (the reference) in a page's Markdown.

Equations are compared by LaTeX source, then by MathML, then by the arrangement of their rendered glyphs.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from lxml import etree
from rapidfuzz import fuzz, process

from parseproof.suites.olmocr.katex import GlyphBox, KatexTypesetter
from parseproof.suites.olmocr.rules import Math

_BRACKET_DELIMITERS = [(r"\(", r"\)"), (r"\[", r"\]")]
_DOLLAR_DELIMITERS = [("$$", "$$"), ("$", "$")]
_MIN_REPORTED_SIMILARITY = 40  # RapidFuzz's ratio, from 0 to 100


class MatchQuery(NamedTuple):
    """The LaTeX source of an expected equation, and of the predicted equations that might match it."""

    reference: str
    candidates: list[str]


def find_equations(markdown: str, include_dollar_delimited: bool = True) -> list[str]:
    """Return the distinct LaTeX sources in `markdown`. A match is not searched again for other delimiters."""
    equations = []
    for opening, closing in (
        _BRACKET_DELIMITERS + _DOLLAR_DELIMITERS if include_dollar_delimited else _BRACKET_DELIMITERS
    ):
        # Exclude the text after the last closing delimiter; otherwise many unclosed ones take quadratic time.
        head, last_closing, tail = markdown.rpartition(closing)
        parts = re.split(f"{re.escape(opening)}(.+?){re.escape(closing)}", head + last_closing, flags=re.DOTALL)
        equations += [source.strip() for source in parts[1::2]]
        markdown = "".join(parts[::2]) + tail
    return list(dict.fromkeys(equations))


def find_closest_equation(reference: str, markdown: str) -> str:
    """Return the equation in `markdown` most similar to `reference`, or "" if none is close. Used only in reports."""
    closest = process.extractOne(
        reference, find_equations(markdown), scorer=fuzz.ratio, score_cutoff=_MIN_REPORTED_SIMILARITY
    )
    return closest[0] if closest else ""


def check_maths(cases: Sequence[tuple[Math, str]], typesetter: KatexTypesetter) -> list[str | None]:
    """Return the failure reason or None for each (rule, Markdown) in `cases`.

    `typesetter` runs KaTeX in a browser, which is slow, so it is called at most twice.
    """
    find_equations_cached = cache(find_equations)
    queries = [
        MatchQuery(rule.math, find_equations_cached(markdown, not rule.ignore_dollar_delimited))
        for rule, markdown in cases
    ]
    unmatched_by_source = {
        case_index: query for case_index, query in enumerate(queries) if query.reference not in query.candidates
    }
    failed_indices = _find_unmatched_by_glyphs(_find_unmatched_by_mathml(unmatched_by_source, typesetter), typesetter)
    return [
        f"no equation in the output matches {rule.math}" if case_index in failed_indices else None
        for case_index, (rule, _) in enumerate(cases)
    ]


def _find_unmatched_by_mathml(queries: dict[int, MatchQuery], typesetter: KatexTypesetter) -> dict[int, MatchQuery]:
    """Return the queries with no MathML match, keeping only candidates that have every glyph of the reference."""
    equations = typesetter.typeset_equations(_collect_sources(queries.values()))
    markup = {source: _extract_presentation_markup(equation.mathml) for source, equation in equations.items()}
    glyph_counts = {source: Counter("".join(equation.texts)) for source, equation in equations.items()}
    return {
        case_index: MatchQuery(
            reference, [source for source in candidates if glyph_counts[reference] <= glyph_counts[source]]
        )
        for case_index, (reference, candidates) in queries.items()
        if not any(markup[reference] in markup[source] for source in candidates)
    }


def _find_unmatched_by_glyphs(queries: dict[int, MatchQuery], typesetter: KatexTypesetter) -> set[int]:
    """Return the indices of the queries for which no candidate contains the reference's glyph layout."""
    equations = typesetter.typeset_equations(_collect_sources(queries.values()), measure_boxes=True)
    get_layout = cache(
        lambda source: build_glyph_layout(zip(equations[source].texts, equations[source].boxes, strict=True))
    )
    return {
        case_index
        for case_index, (reference, candidates) in queries.items()
        if not any(contains_layout(get_layout(source), get_layout(reference)) for source in candidates)
    }


def _collect_sources(queries: Iterable[MatchQuery]) -> list[str]:
    """Return the LaTeX sources that must be typeset for `queries`."""
    return sorted({source for reference, candidates in queries if candidates for source in (reference, *candidates)})


def _extract_presentation_markup(mathml: str) -> str:
    """Return `mathml` without its LaTeX annotation and whitespace.

    Like the official scorer, this uses a recovering XML parser, which drops `&nbsp;` and every entity after it. A
    reference that KaTeX rejects yields "", which matches any equation, as it does officially.
    """
    if not mathml:
        return ""
    tree = etree.fromstring(mathml.encode(errors="replace"), etree.XMLParser(recover=True))
    inner = etree.tostring(tree, encoding="unicode").partition("<semantics>")[2].partition("<annotation")[0]
    return "".join(inner.split())


ALIGNMENT_TOLERANCE_PIXELS = 5  # the maximum offset between the centres of two glyphs in one row or column

Neighbours = tuple[int | None, ...]  # indices of the nearest glyphs above, below, left and right


@dataclass(frozen=True)
class GlyphLayout:
    """The characters of a rendered equation, and the neighbours of each."""

    glyphs: str
    neighbours: list[Neighbours]


def build_glyph_layout(spans: Iterable[tuple[str, GlyphBox]]) -> GlyphLayout:
    """Find each glyph's neighbours. `spans` has (text, box) pairs; a box is split evenly among its characters."""
    glyphs, centres = [], []
    for text, (x, y, width, height) in spans:
        glyphs.append(text)
        character_count = len(text)
        centres += [
            (x + width * index / character_count + width / character_count / 2, y + height / 2)
            for index in range(character_count)
        ]
    centre_xs, centre_ys = np.array(centres).reshape(-1, 2).T
    neighbours = []
    for x, y in centres:
        x_offsets, y_offsets = centre_xs - x, centre_ys - y
        in_column, in_row = (
            np.abs(x_offsets) <= ALIGNMENT_TOLERANCE_PIXELS,
            np.abs(y_offsets) <= ALIGNMENT_TOLERANCE_PIXELS,
        )
        distances = np.stack([-y_offsets * in_column, y_offsets * in_column, -x_offsets * in_row, x_offsets * in_row])
        distances[distances <= 0] = np.inf
        nearest = distances.argmin(axis=1).tolist()
        neighbours.append(
            tuple(None if distances[direction, index] == np.inf else index for direction, index in enumerate(nearest))
        )
    return GlyphLayout("".join(glyphs), neighbours)


def contains_layout(candidate: GlyphLayout, reference: GlyphLayout) -> bool:
    """Return whether each glyph of `reference` maps to a distinct glyph of `candidate` with the same neighbours.

    The search is depth-first, with backtracking.
    """
    choices = _find_glyph_choices(candidate, reference)
    if not all(choices):
        return False
    assignment: dict[int, int] = {}
    remaining_choices = [iter(indices) for indices in choices]

    def is_consistent(reference_index: int, candidate_index: int) -> bool:
        pairs = zip(reference.neighbours[reference_index], candidate.neighbours[candidate_index], strict=True)
        return candidate_index not in assignment.values() and all(
            assignment[reference_neighbour] == candidate_neighbour
            for reference_neighbour, candidate_neighbour in pairs
            if reference_neighbour in assignment
        )

    while (reference_index := len(assignment)) < len(choices):
        candidate_index = next(
            (
                candidate_index
                for candidate_index in remaining_choices[reference_index]
                if is_consistent(reference_index, candidate_index)
            ),
            None,
        )
        if candidate_index is not None:
            assignment[reference_index] = candidate_index
        elif assignment:
            remaining_choices[reference_index] = iter(choices[reference_index])
            assignment.popitem()
        else:
            return False
    return True


def _find_glyph_choices(candidate: GlyphLayout, reference: GlyphLayout) -> list[list[int]]:
    """For each glyph of `reference`, list the indices in `candidate` with the same character and neighbours.

    A direction in which the reference glyph has no neighbour is not compared.
    """
    indices_by_character = defaultdict(list)
    for candidate_index, character in enumerate(candidate.glyphs):
        indices_by_character[character].append(candidate_index)
    return [
        [
            candidate_index
            for candidate_index in indices_by_character[character]
            if all(
                reference_neighbour is None
                or (
                    candidate_neighbour is not None
                    and reference.glyphs[reference_neighbour] == candidate.glyphs[candidate_neighbour]
                )
                for reference_neighbour, candidate_neighbour in zip(
                    neighbours, candidate.neighbours[candidate_index], strict=True
                )
            )
        ]
        for character, neighbours in zip(reference.glyphs, reference.neighbours, strict=True)
    ]
