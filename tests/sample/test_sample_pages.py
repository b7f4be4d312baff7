import subprocess
import sys
from itertools import combinations
from typing import get_args

import lxml.html
import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parseproof.sample.ground_truth import PageFeature
from parseproof.sample.pages import HEIGHT, WIDTH, build_sample_pages
from parseproof.sample.tables import build_table, parse_cells
from parseproof.sample.typesetting import TextStyle, draw_text, strip_markdown
from parseproof.storage.hashes import hash_bytes


def sort_characters(text):
    return sorted("".join(text.split()))


def test_sample_set_covers_all_page_kinds_and_markup():
    pages = build_sample_pages()
    elements = [element for page in pages for element in page.elements]
    assert len(pages) == 15
    assert {page.kind for page in pages} == set(get_args(PageFeature))
    assert {element.table.header_rows for element in elements if element.table} == {1, 2, 3}
    markdown = "\n".join(element.markdown for element in elements)
    for markup in ("rowspan", "colspan", "**", "~~", "<sup>", "<sub>", "$$", "\n- ", "\n1. ", "\n## "):
        assert markup in markdown


def test_element_box_contains_exactly_its_text():
    for page in build_sample_pages():
        with pymupdf.open(stream=page.pdf) as document:
            assert document.page_count == 1
            glyphs = [(chr(code), x, y) for span in document[0].get_texttrace() for code, _, (x, y), _ in span["chars"]]
        covered_glyph_count = 0
        for element in page.elements:
            x1, y1, x2, y2 = element.box
            inside = [glyph for glyph, x, y in glyphs if x1 - 1e-4 <= x / WIDTH <= x2 and y1 <= y / HEIGHT <= y2]
            marker = element.markdown.split()[0].replace("-", "•") if element.label == "List-item" else ""
            assert sort_characters("".join(inside)) == sort_characters(marker + element.text), (page.name, element.text)
            covered_glyph_count += len(inside)
        assert covered_glyph_count == len(glyphs)


def test_elements_do_not_overlap():
    for page in build_sample_pages():
        for first, second in combinations(page.elements, 2):
            assert not first.box.intersection_over_union(second.box), (page.name, first.text, second.text)


def test_sample_pdfs_are_identical_across_processes():
    script = (
        "import sys; from parseproof.sample.pages import build_sample_pages;"
        "sys.stdout.buffer.write(b''.join(page.pdf for page in build_sample_pages()))"
    )
    pdf_bytes = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert hash_bytes(pdf_bytes) == hash_bytes(b"".join(page.pdf for page in build_sample_pages()))


def test_table_spans_appear_in_html_and_grid():
    table = build_table(parse_cells("Item | R&D | <\n^ | Plan | Real\nOvens | 1 | 2"), header_rows=2)
    assert table.grid == (("Item", "R&D", "R&D"), ("Item", "Plan", "Real"), ("Ovens", "1", "2"))
    assert table.html == (
        '<table><tr><th rowspan="2">Item</th><th colspan="2">R&amp;D</th></tr><tr><th>Plan</th><th>Real</th></tr>'
        "<tr><td>Ovens</td><td>1</td><td>2</td></tr></table>"
    )


def test_chart_points_match_table_cells():
    charts = [element for page in build_sample_pages() for element in page.elements if element.label == "Chart"]
    assert charts
    for chart in charts:
        header, *rows = ([cell.text for cell in row] for row in lxml.html.fromstring(chart.markdown))
        assert list(chart.points) == [(row[0], header[i], row[i]) for row in rows for i in range(1, len(header))]


@given(st.lists(st.sampled_from(["tide", "**high**", "m<sup>2</sup>", "*a*"]), min_size=1), st.integers(30, 200))
def test_draw_text_wraps_between_margins(words, width):
    with pymupdf.open() as document:
        page = document.new_page()
        bounds = draw_text(page, " ".join(words), TextStyle(10), 50, 20, 50 + width)
        assert bounds.x0 == pytest.approx(50)
        assert bounds.x1 <= 50.001 + width
        assert sort_characters(page.get_text()) == sort_characters(strip_markdown(" ".join(words)))
