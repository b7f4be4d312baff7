"""`convert` with its default parser writes all visible text except repeated headers and footers, and flags no page."""

import io
import json
import re
from collections import Counter
from itertools import pairwise, product

import pymupdf
import pytest
from PIL import Image

from parseproof.convert.text_comparison import extract_markdown_words, extract_plain_words
from tests.convert.generated_documents import GENERATORS, generate_document
from tests.pages.files import write_file
from tests.support.workflow import parseproof

SEEDS = range(3)
PROSE = "The ferry leaves the harbour at noon, and it returns when the tide has turned."


def render_png(html, width, height):
    with pymupdf.open() as document:
        page = document.new_page(width=width, height=height)
        page.insert_htmlbox((10, 10, width - 10, height), html)
        return page.get_pixmap(dpi=150).tobytes("png")


def build_pdf_with_image(rect, html):
    with pymupdf.open() as document:
        page = document.new_page()
        for top in (100, 420):
            page.insert_textbox((72, top, 520, top + 120), f"{PROSE} " * 8)
        page.insert_image(rect, stream=render_png(html, rect.width, rect.height))
        return document.tobytes()


@pytest.fixture(scope="module")
def documents():
    return {(kind, seed): generate_document(kind, seed) for kind, seed in product(GENERATORS, SEEDS)}


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory, documents):
    directory = tmp_path_factory.mktemp("conservation")
    for (kind, seed), document in documents.items():
        write_file(directory / f"in/{kind}-{seed}.pdf", document.pdf.tobytes())
    rows = "".join(f"<tr><td>{name}</td><td>48</td><td>18,450</td></tr>" for name in ("Albatross", "Petrel", "Tern"))
    table = f'<table style="width: 100%">{rows}</table>'
    write_file(directory / "in/table.pdf", build_pdf_with_image(pymupdf.Rect(72, 250, 520, 350), table))
    write_file(
        directory / "in/line.pdf", build_pdf_with_image(pymupdf.Rect(72, 250, 300, 280), "Approved by the clerk")
    )
    lines = [PROSE, "Fares are paid on board.", "Внимание: паром отходит в девять утра, билеты на борту.", PROSE, PROSE]
    Image.open(io.BytesIO(render_png("".join(f"<p>{line}</p>" for line in lines), 500, 200))).save(
        directory / "in/mixed.png"
    )
    parseproof("convert", "in", "--output", "out", "--cores", "1", cwd=directory, conda=True, check=False)
    return directory / "out"


def read_output(output_directory, name):
    """Return the Markdown, and the pages of the JSON."""
    return (output_directory / f"{name}.md").read_text(), json.loads((output_directory / f"{name}.json").read_text())[
        "pages"
    ]


@pytest.mark.parametrize(("kind", "seed"), list(product(GENERATORS, SEEDS)))
def test_output_has_all_visible_text_except_running_lines(output_directory, documents, kind, seed):
    markdown, pages = read_output(output_directory, f"{kind}-{seed}.pdf")
    document = documents[kind, seed]
    assert (
        Counter(extract_plain_words("\n".join(document.required_texts))) - Counter(extract_markdown_words(markdown))
        == {}
    )
    assert [line for line in document.running_texts if line in markdown] == []
    assert [(page["flags"], page["incomplete"]) for page in pages] == [([], None)] * len(pages)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_account_holder_precedes_a_separate_table(output_directory, seed):
    markdown, _ = read_output(output_directory, f"statement-{seed}.pdf")
    assert re.findall("Account holder|<table>", markdown) == ["Account holder", "<table>"] * 2


@pytest.mark.parametrize("seed", SEEDS)
def test_margin_lines_do_not_split_a_sentence(output_directory, documents, seed):
    markdown, _ = read_output(output_directory, f"contract-{seed}.pdf")
    printed = documents["contract", seed].required_texts
    index = next(index for index, line in enumerate(printed) if line.startswith("Initialled"))
    assert f"{printed[index - 1]} {printed[index + 2]}" in markdown


@pytest.mark.parametrize("seed", SEEDS)
def test_form_value_follows_its_label(output_directory, documents, seed):
    words = " ".join(extract_markdown_words(read_output(output_directory, f"form-{seed}.pdf")[0]))
    fields = [pair for pair in pairwise(documents["form", seed].required_texts) if pair[0].startswith("Cost")]
    assert [field for field in fields if " ".join(extract_plain_words(" ".join(field))) not in words] == []


def test_image_of_a_table_is_read_and_saved(output_directory):
    markdown, [page] = read_output(output_directory, "table.pdf")
    assert (markdown.count("18,450"), markdown.count("![Picture]"), page["flags"]) == (3, 1, [])


def test_small_image_of_text_is_saved(output_directory):
    markdown, [page] = read_output(output_directory, "line.pdf")
    assert (markdown.count("![Picture]"), page["flags"]) == (1, [])


def test_scan_with_line_in_unsupported_script_is_incomplete(output_directory):
    markdown, [page] = read_output(output_directory, "mixed.png")
    assert "could not be read" in page["incomplete"]
    assert ("Fares are paid on board." in markdown, markdown.count("![Picture]")) == (True, 1)
