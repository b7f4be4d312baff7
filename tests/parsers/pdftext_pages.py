"""Draw the PDF pages that test_pdftext.py converts. Each of `PAGE_DRAWERS` fills one empty page."""

import textwrap

import pymupdf

PROSE = "The ferry leaves the harbour at noon, and it returns when the tide has turned. "
SENTENCE = "The ferry leaves at noon" + " and it returns to the harbour when the tide has turned" * 11 + "."
# The (term, definition) pairs of a definition list.
AUTHORS = [
    ("tides", "The harbour office"),
    ("fares", "The ticket office"),
    ("berths", "The pilots"),
    ("maps", "The crew"),
]
CODE_LISTING = "def total(orders):\n    for order in orders:\n        weight += order.kg\n\n    return weight"
ASCII_TABLE = "\n".join(["+" + "-" * 30 + "+" + "-" * 30 + "+", f"| {'Leith':29}| {'12 berths':29}|"] * 6)
# The (title, page number) pairs of a table of contents.
CONTENTS = [("Harbours", 1), ("Ferries and barges", 4), ("Tides", 4), ("Fares", 17), ("Index", 30)]


def draw_body(page, top=100):
    page.insert_textbox((72, top, 520, top + 120), PROSE * 6)


def draw_styles(page):
    html = "The fee is $ 141 for 10<sup>2</sup> m of H<sub>2</sub>O. <b>Never</b> run <code>make clean</code> there. "
    page.insert_htmlbox((72, 100, 520, 300), html + PROSE * 2 + '<a href="https://example.org/fares">See fares</a>')


def draw_columns(page):
    page.insert_text((72, 40), "Harbour Gazette, Volume 12", fontsize=8)
    for left, word in ((310, "Right"), (72, "Left")):
        page.insert_textbox((left, 100, left + 215, 700), f"{word} column. " + PROSE * 12)
    page.insert_text((290, 810), "17", fontsize=9)


def draw_code_listing(page):
    draw_body(page)
    page.insert_text((90, 240), CODE_LISTING, fontname="cour")
    draw_body(page, 340)


def draw_ascii_tables(page):
    """Fill most of the page with code blocks, with a sentence after each."""
    for top in (90, 300, 510):
        page.insert_text((72, top), ASCII_TABLE, fontname="cour", fontsize=9)
        page.insert_text((72, top + 170), f"The grid at {top} is what the tool prints for the berths.")


def draw_changelog(page):
    page.insert_text((72, 85), "0.1.0 (2020-12-07)", fontname="hebo", fontsize=16)
    page.insert_text((90, 110), "- Initial release.", fontsize=9)
    draw_body(page, 160)
    draw_body(page, 300)


def draw_contents(page):
    for row, (title, number) in enumerate(CONTENTS):
        page.insert_text((72, 100 + 16 * row), f"{title} " + ". " * 50)
        page.insert_text((500, 100 + 16 * row), str(number))


def draw_underscore(page):
    """Draw an underscore as a short rule between two words, as TeX does."""
    draw_body(page)
    page.insert_text((72, 300), "Call decode")
    end = 72 + pymupdf.get_text_length("Call decode")
    page.draw_line((end + 0.6, 300), (end + 4, 300), width=0.4)
    page.insert_text((end + 4, 300), "simple for a short job.")
    space = end + 4 + pymupdf.get_text_length("simple")
    page.draw_line((space, 301.2), (space + 3, 301.2), width=0.4)  # an underline


def draw_numbered_code(page):
    draw_body(page)
    for row, line in enumerate(["if (a) {", "  b();", "}"]):
        page.insert_text((72, 240 + 13 * row), str(101 + row), fontsize=7)
        page.insert_text((100, 240 + 13 * row), line, fontname="cour")
    draw_body(page, 340)


def draw_wrapped_url(page):
    page.insert_text((72, 100), [PROSE, "The fares of the ferry and of the barge are at https://example.org/", "fares"])
    page.insert_text((72, 145), PROSE)
    for rect in (*page.search_for("https://example.org/"), page.search_for("fares")[-1]):
        page.insert_link({"kind": pymupdf.LINK_URI, "from": rect, "uri": "https://example.org/fares"})


def draw_column_break(page):
    page.insert_textbox((72, 100, 287, 700), PROSE * 12 + "A cancelled crossing is refun-")
    page.insert_textbox((310, 100, 525, 700), "ded in full. " + PROSE * 12)


def add_margin_text(page, get_margin_text):
    """Draw `SENTENCE` as a paragraph, and `get_margin_text(row_index)` in small print to the left of each row."""
    for index, row in enumerate(textwrap.wrap(SENTENCE, 66)):
        y, margin_text = 100 + 14 * index, get_margin_text(index)
        page.insert_text((142 - pymupdf.get_text_length(margin_text, fontsize=8), y), margin_text, fontsize=8)
        page.insert_text((150, y), row)


def draw_side_note(page):
    add_margin_text(page, lambda index: {2: "Amended by", 3: "Act of 1998"}.get(index, ""))


def draw_line_numbers(page):
    add_margin_text(page, lambda index: str(index + 7))


def draw_rotated_stamp(page):
    add_margin_text(page, lambda index: "")
    page.insert_text((144, 190), "Received in May", rotate=90, fontsize=9)


def draw_commented_code(page):
    page.insert_text((72, 100), [PROSE, PROSE, "Here is an example"])
    for index, (code, comment) in enumerate([("> ##", "the fare for two adults and a car"), ("> fare(2)", "")]):
        page.insert_text((100, 146 + 14 * index), code, fontname="cour")
        page.insert_text((133, 146 + 14 * index), comment, fontname="tiro")
    draw_body(page, 200)


def draw_definitions(page):
    draw_body(page)
    for index, (term, author) in enumerate(AUTHORS):
        y, url = 230 + 32 * index, f"https://example.org/{term}"
        writer = pymupdf.TextWriter(page.rect)
        _, end = writer.append((100, y), term, pymupdf.Font("hebo"))
        _, end = writer.append(end, f" ({url})", pymupdf.Font("helv"))
        writer.append(end, ":", pymupdf.Font("helv"))
        writer.append((157, y + 13), author, pymupdf.Font("helv"))
        writer.write_text(page)
        page.insert_link({"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(100, y - 9, end.x, y + 2), "uri": url})


def add_table(page, rows, fonts):
    """Draw `rows` with rules. `fonts` has the font name of each column."""
    draw_body(page)
    for row_index, row in enumerate(rows):
        for column_index, cell in enumerate(row):
            rect = pymupdf.Rect(0, 0, 150, 32) + (72 + 150 * column_index, 230 + 32 * row_index) * 2
            page.draw_rect(rect, width=0.5)
            page.insert_text((rect.x0 + 4, rect.y0 + 13), cell, fontname=fonts[column_index], fontsize=10)
    draw_body(page, 460)


def draw_headerless_table(page):
    types = ["symbol", "closure", "promise", "builtin", "logical", "integer"]
    add_table(
        page, [(name, f"a value of type {name}", "since release one") for name in types], ["cour", "tiro", "tiro"]
    )


def draw_wrapped_cell(page):
    rows = [(f"http://example.org/debian-\nsecurity/{index}", "stable", str(index * 17)) for index in range(5)]
    add_table(page, [("Archive", "Suite", "Packages"), *rows], ["helv"] * 3)


def draw_hidden_text(page):
    draw_body(page)
    page.insert_text((72, 300), "Secret by its mode", render_mode=3)
    page.insert_text((72, 330), "Secret by its colour", color=(1, 1, 1))
    page.insert_text((72, 360), "Secret under a box")
    page.draw_rect((60, 345, 300, 370), fill=(0, 0, 0))
    page.draw_rect((60, 400, 300, 425), fill=(0, 0, 0))
    page.insert_text((72, 416), "White on black is shown", color=(1, 1, 1))


def draw_sideways(page):
    page.insert_textbox((100, 100, 300, 700), "Turned page. " + PROSE * 5, rotate=90)
    page.insert_text((5, 830), "Cropped away")
    page.set_cropbox((50, 20, 500, 800))


def draw_hebrew(page):
    page.insert_htmlbox((72, 100, 520, 200), "<p dir=rtl>שלום עולם 125 יפה מאוד</p>")


def draw_vertical(page):
    for left, column in ((400, "一番目に窓を開けます"), (376, "最後に鍵をかけます")):
        for index, character in enumerate(column):
            page.insert_text((left, 100 + 15 * index), character, fontname="japan", fontsize=14)


def render_html(html):
    """Return a PNG image of `html`."""
    with pymupdf.open() as document:
        page = document.new_page(width=300, height=70)
        page.insert_htmlbox((10, 10, 290, 70), html)
        return page.get_pixmap(dpi=150).tobytes("png")


def draw_scan(page):
    """Draw a scan over a text layer that does not match it."""
    page.set_mediabox((0, 0, 300, 140))
    page.insert_text((10, 70), "The barge sails at seven and carries no cars at all")
    page.insert_image((0, 0, 300, 140), stream=render_html("The ferry leaves at nine and carries forty cars."))


def draw_stamped_scan(page):
    """Draw a scan, and a line of real text that OCR would misread."""
    page.set_mediabox((0, 0, 300, 200))
    page.insert_image((0, 80, 300, 150), stream=render_html("The ferry leaves at nine and carries forty cars. " * 2))
    page.insert_text((10, 70), "Exhibit Il1O0 of the clerk")


def draw_garbled(page):
    """Draw text whose font maps each lowercase letter to the wrong Unicode character."""
    page.set_mediabox((0, 0, 300, 100))
    page.insert_textbox((10, 10, 290, 90), PROSE * 2)
    document, cmap_xref = page.parent, page.parent.get_new_xref()
    document.update_object(cmap_xref, "<<>>")
    ranges = b"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <61> <7a> <0044> endbfrange"
    document.update_stream(cmap_xref, b"begincmap %b endcmap" % ranges)
    document.xref_set_key(page.get_fonts()[0][0], "ToUnicode", f"{cmap_xref} 0 R")


PAGE_DRAWERS = (
    draw_styles,
    draw_columns,
    draw_code_listing,
    draw_ascii_tables,
    draw_changelog,
    draw_contents,
    draw_underscore,
    draw_numbered_code,
    draw_wrapped_url,
    draw_column_break,
    draw_side_note,
    draw_line_numbers,
    draw_rotated_stamp,
    draw_commented_code,
    draw_definitions,
    draw_headerless_table,
    draw_wrapped_cell,
    draw_hidden_text,
    draw_sideways,
    draw_hebrew,
    draw_vertical,
    draw_scan,
    draw_stamped_scan,
    draw_garbled,
)
