"""`pdftext` and `pymupdf4llm` omit hidden text, and `pdftext` also transcribes strikethrough and check boxes."""

import gzip
import json
import random
import re

import pymupdf
import pytest
from PIL import ImageChops

from parseproof.parsers.pymupdf4llm.hidden_text import remove_hidden_text
from tests.pages.covered_pages import BLACK, FONTS, HIDDEN_LETTERS, WHITE, Word, generate_page
from tests.pages.files import write_file
from tests.support.workflow import parseproof

SEEDS = range(3)
PROSE = "The ferry leaves the harbour at noon, and it returns when the tide has turned. "
WORDS = ["owner", "shall", "not", "give", "thirty", "days", "non-refundable", "deposit", "900", "guests"]
OPTIONS = ["Yes", "No", "Unknown", "Monthly", "By post"]
SECRET = "Zebulon"


def create_page():
    page = pymupdf.open().new_page()
    page.insert_textbox((72, 100, 520, 180), PROSE * 4)
    page.insert_textbox((72, 500, 520, 580), PROSE * 4)
    return page


def generate_contract(seed):
    """Return a PDF with struck, underlined and plain words, and the Markdown of each of its sentences."""
    generator, page, sentences = random.Random(seed), create_page(), []
    font, size = generator.choice(FONTS), generator.uniform(8, 12)
    for y, style in zip((220, 260, 300, 340), ("rectangle", "line", "annotation", "underline"), strict=True):
        before, marked, after = (" ".join(generator.sample(WORDS, 2)) for _ in range(3))
        Word(page, (72, y), font, size, f"The {before} {marked} {after}.").draw()
        left, right = (72 + pymupdf.get_text_length(f"The {before} {end}", font, size) for end in ("", marked))
        height = y - size * (-0.12 if style == "underline" else generator.uniform(0.22, 0.36))
        if style == "rectangle":
            page.draw_rect((left, height - 0.3, right, height + 0.3), color=None, fill=BLACK)
        elif style == "annotation":
            page.add_strikeout_annot(pymupdf.Rect(left, y - 0.9 * size, right, y + 0.2 * size))
        else:
            page.draw_line((left, height), (right, height), color=(0.8, 0, 0), width=0.6)
        sentences.append(f"The {before} {marked if style == 'underline' else f'~~{marked}~~'} {after}.")
    page.insert_text((200, 380), "A grid line crosses this label.", fontsize=size)
    page.draw_line((72, 380 - 0.3 * size), (520, 380 - 0.3 * size), width=0.4)
    return page.parent.tobytes(), [*sentences, "A grid line crosses this label."]


def draw_form_control(page, rect, style, is_checked):
    inner = rect + [side * rect.width for side in (0.25, 0.25, -0.25, -0.25)]
    if style.endswith("widget"):
        widget = pymupdf.Widget()
        widget.field_type, widget.field_name = pymupdf.PDF_WIDGET_TYPE_CHECKBOX, f"option {rect.x0} {rect.y0}"
        widget.rect, widget.field_value = rect, is_checked
        if style == "widget":
            widget.border_color, widget.border_width = BLACK, 1
        page.add_widget(widget)
        return
    (page.draw_oval if style == "radio" else page.draw_rect)(rect, width=0.7)
    if not is_checked:
        return
    if style == "radio":
        page.draw_oval(inner, fill=BLACK)
    elif style == "cross":
        page.draw_line(rect.tl, rect.br)
        page.draw_line(rect.bl, rect.tr)
    elif style == "tick":
        page.draw_polyline([(inner.x0, inner.y0 + inner.height / 2), (inner.x0 + inner.width / 3, inner.y1), inner.tr])
    elif style == "typed":
        page.insert_text((inner.x0, inner.y1 + 0.5), "X", fontsize=0.8 * rect.width)
    else:
        page.draw_rect(rect, fill=BLACK)


def generate_form(seed):
    """Return a PDF with one question in each style of control, and the Markdown of each question."""
    generator, page, questions = random.Random(seed), create_page(), []
    font, size = generator.choice(FONTS), generator.uniform(9, 12)
    side = size * generator.uniform(0.8, 1.1)
    for row, style in enumerate(["radio", "cross", "tick", "typed", "solid", "widget", "borderless widget"]):
        y, question, checked_index = 220 + 40 * row, f"Question {style}:", generator.randrange(3)
        (label := Word(page, (72, y), font, size, question)).draw()
        for index, option in enumerate(generator.sample(OPTIONS, 3)):
            x = label.rect.x1 + size
            draw_form_control(page, pymupdf.Rect(x, y + 1 - side, x + side, y + 1), style, index == checked_index)
            (label := Word(page, (x + side + 4, y), font, size, option)).draw()
            question += f" [{'x' if index == checked_index else ' '}] {option}"
        questions.append(question)
    return page.parent.tobytes(), questions


def create_radio_group(selected_index):
    """Return a PDF with one radio field, whose value is inherited by all of its widgets."""
    page = create_page()
    document, widgets = page.parent, []
    group, appearance = document.get_new_xref(), document.get_new_xref()
    document.update_object(appearance, "<</Subtype/Form/BBox[0 0 10 10]>>")
    document.update_stream(appearance, b"3 3 4 4 re f")
    for index, option in enumerate(OPTIONS[:3]):
        left, bottom = 72 + 80 * index, page.rect.height - 301
        page.insert_text((left + 14, 300), option)
        widgets.append(widget := document.get_new_xref())
        state = option if index == selected_index else "Off"
        document.update_object(
            widget,
            f"<</Subtype/Widget/F 4/Parent {group} 0 R/Rect[{left} {bottom} {left + 10} {bottom + 10}]"
            f"/AS/{state}/AP<</N<</{option} {appearance} 0 R>>>>>>",
        )
    references = " ".join(f"{widget} 0 R" for widget in widgets)
    document.update_object(group, f"<</FT/Btn/Ff 32768/T(answer)/V/{OPTIONS[selected_index]}/Kids[{references}]>>")
    document.xref_set_key(page.xref, "Annots", f"[{references}]")
    document.xref_set_key(document.pdf_catalog(), "AcroForm", f"<</Fields[{group} 0 R]>>")
    return document.tobytes()


def create_decorations():
    """Return a PDF with shapes that resemble check boxes or strikethrough, but are neither."""
    page = create_page()
    labels = ["Hollow bullet", "Legend swatch", "Circled number", "Covered box", "Comb field"]
    for row, label in enumerate(labels):
        page.insert_text((130, 220 + 40 * row), label)
    page.draw_circle((122, 216), 2)
    page.draw_rect((115, 251, 125, 261), color=None, fill=(0.1, 0.2, 0.6))
    page.draw_circle((119, 296), 7)
    page.insert_text((116, 300), "4")
    page.draw_rect((115, 331, 125, 341))
    page.draw_rect((112, 328, 128, 344), color=None, fill=WHITE)
    page.insert_text((130, 440), "A", fontsize=30)
    page.draw_polyline([(130, 440), (140, 418), (150, 440), (146, 432), (134, 432)])  # its outline, with the crossbar
    for left in range(75, 125, 10):
        page.draw_rect((left, 371, left + 10, 381))
    return page.parent.tobytes()


def create_table():
    page = create_page()
    rows = [("Item", "Price", "Paid"), ("Berth", "900", ""), ("Power", "120", ""), ("Water", "45", "")]
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            left, top = 72 + 140 * column, 220 + 24 * row
            page.draw_rect((left, top, left + 140, top + 24), width=0.5)
            page.insert_text((left + 6, top + 16), text, fontname="helv" if row else "hebo")
        if row:
            draw_form_control(page, pymupdf.Rect(360, top + 7, 370, top + 17), "cross", row == 2)
    page.draw_line((218, 256.7), (236.5, 256.7), width=0.6)
    return page.parent.tobytes()


def create_redacted_page():
    page = create_page()
    page.insert_text((72, 300), f"The informant is {SECRET} and pays 9,400.00 euros.")
    page.draw_rect(page.search_for(SECRET)[0], color=None, fill=BLACK)
    page.draw_rect(amount := page.search_for("9,400.00")[0], color=None, fill=WHITE)
    page.insert_text((amount.x0, 300), "1,250.00")
    return page.parent.tobytes()


def create_scan():
    """Return a scanned page whose invisible OCR text layer differs from the image by one word."""
    pixmap, page = create_page().get_pixmap(dpi=100), pymupdf.open().new_page()
    page.insert_image(page.rect, pixmap=pixmap)
    page.insert_textbox((72, 100, 520, 180), PROSE.replace("harbour", "Quentin") * 4, render_mode=3)
    return page.parent.tobytes()


def convert_documents(directory, documents, model):
    for name, pdf in documents.items():
        write_file(directory / f"in/{name}.pdf", pdf)
    arguments = "convert", "in", "--output", "out", "--model", model, "--cores", "1"
    parseproof(*arguments, cwd=directory, conda=True, check=False)
    return directory / "out"


@pytest.fixture(scope="module")
def pdftext_output(tmp_path_factory):
    documents = {"redacted": create_redacted_page(), "decorations": create_decorations(), "table": create_table()}
    documents |= {"scan": create_scan(), "radio": create_radio_group(selected_index=1)}
    for name, generate in ("hidden", generate_page), ("contract", generate_contract), ("form", generate_form):
        documents |= {f"{name}-{seed}": generate(seed)[0] for seed in SEEDS}
    return convert_documents(tmp_path_factory.mktemp("pdftext"), documents, "pdftext")


@pytest.fixture(scope="module")
def pymupdf4llm_output(tmp_path_factory):
    documents = {"redacted": create_redacted_page(), "hidden-0": generate_page(0)[0], "hidden-1": generate_page(1)[0]}
    return convert_documents(tmp_path_factory.mktemp("pymupdf4llm"), documents, "pymupdf4llm")


def read_markdown(output_directory, name):
    return (output_directory / f"{name}.pdf.md").read_text()


def read_block_text(output_directory, name):
    blocks = json.loads((output_directory / f"{name}.pdf.json").read_text())["blocks"]
    return re.sub(r"<[^<>]*>|\*", " ", " ".join(block["text"] for block in blocks))


@pytest.mark.parametrize("fixture", ["pdftext_output", "pymupdf4llm_output"])
def test_covered_text_is_in_no_output_file(request, fixture):
    output_directory = request.getfixturevalue(fixture)
    paths = [path for path in output_directory.rglob("*") if path.is_file()]
    assert {"checks.jsonl", "report.html"} <= {path.name for path in paths}
    for path in paths:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert not re.search(f"{SECRET}|9,400".encode(), content), path
    assert "1,250.00" in read_markdown(output_directory, "redacted")


def test_invisible_ocr_layer_counts_for_text_recall_but_is_in_no_output(pdftext_output):
    checks = (pdftext_output / "checks.jsonl").read_text()
    [check] = [check for check in map(json.loads, checks.splitlines()) if check["source"] == "scan.pdf"]
    assert 0.8 < check["text_recall"] < 1
    assert "quentin" not in (checks + read_markdown(pdftext_output, "scan")).lower()


def test_text_printed_over_covered_amount_stays_in_its_sentence(pdftext_output):
    assert "The informant is and pays 1,250.00 euros." in read_markdown(pdftext_output, "redacted")


@pytest.mark.parametrize("seed", SEEDS)
def test_pdftext_reads_exactly_the_visible_words(pdftext_output, seed):
    assert sorted(read_block_text(pdftext_output, f"hidden-{seed}").split()) == sorted(generate_page(seed)[1])


@pytest.mark.parametrize("seed", [0, 1])
def test_pymupdf4llm_reads_no_hidden_glyph(pymupdf4llm_output, seed):
    text = read_block_text(pymupdf4llm_output, f"hidden-{seed}")
    assert not set(text) & set(HIDDEN_LETTERS)
    assert all(word in text for word in generate_page(seed)[1])


@pytest.mark.parametrize("seed", SEEDS)
def test_only_struck_words_are_marked(pdftext_output, seed):
    markdown = re.sub("</?s>", "~~", read_markdown(pdftext_output, f"contract-{seed}"))
    markdown = re.sub("</?(?:b|i|code)>|[*`]", "", markdown)
    assert [sentence for sentence in generate_contract(seed)[1] if sentence not in markdown] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_form_options_have_checked_or_unchecked_state(pdftext_output, seed):
    text = " ".join(read_block_text(pdftext_output, f"form-{seed}").replace("`", "").split())
    assert [question for question in generate_form(seed)[1] if question not in text] == []


def test_only_selected_radio_widget_is_marked(pdftext_output):
    assert "[ ] Yes [x] No [ ] Unknown" in " ".join(read_block_text(pdftext_output, "radio").split())


def test_pymupdf4llm_rasterizes_page_with_unfilterable_hidden_text():
    """The content filter does not process annotations."""
    page = create_page()
    page.add_freetext_annot((72, 300, 300, 330), SECRET, text_color=WHITE)
    document = pymupdf.open(stream=page.parent.tobytes())
    assert SECRET in document[0].get_text()
    result = remove_hidden_text(document)
    [raster] = result
    assert (raster.get_text(), raster.rect) == ("", page.rect)
    [(xref, _, width, *_)] = raster.get_images()
    expected = page.get_pixmap(matrix=pymupdf.Matrix(1, 1) * (width / page.rect.width)).pil_image().reduce(20)
    actual = pymupdf.Pixmap(result, xref).pil_image().reduce(20)
    assert ImageChops.difference(actual, expected).convert("L").getextrema()[1] < 16
    assert actual.convert("L").getextrema()[0] < 220


def test_decorative_shapes_are_not_check_boxes_or_strikethrough(pdftext_output):
    assert not re.search(r"\[[ x]\]|~~|<s>", read_markdown(pdftext_output, "decorations"))


def test_table_cells_retain_strikethrough_and_check_boxes(pdftext_output):
    cells = re.findall(r"<td>(.*?)</td>", read_markdown(pdftext_output, "table"))
    assert cells == ["Berth", "<s>900</s>", "[ ]", "Power", "120", "[x]", "Water", "45", "[ ]"]
