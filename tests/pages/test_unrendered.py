"""Content of a PDF that a renderer omits or replaces with a placeholder."""

import io

import pymupdf
import pytest
from PIL import Image

from parseproof.convert.page_loader import extract_page_file
from parseproof.errors import UserError
from parseproof.formats.pages import Rendering
from parseproof.pages.reader import open_document, render_page_image
from parseproof.pages.text_layer import extract_text_lines
from tests.pages.files import PROSE, make_marked_image, write_file, write_pdf


@pytest.fixture
def pdf_editor(tmp_path):
    """Return a function that applies `change` to a one-page PDF, and returns the path of the result."""

    def write_edited_pdf(change):
        with pymupdf.open(write_pdf(tmp_path / "plain.pdf", "Cover")) as document:
            change(document)
            return write_file(tmp_path / "edited.pdf", document.tobytes())

    return write_edited_pdf


def set_catalog_key(document, key, value):
    document.xref_set_key(document.pdf_catalog(), key, value)


def list_issues(path):
    document = open_document(path)
    return [
        (issue.cause, issue.is_data_loss)
        for issue in [*document.find_unrendered_content(), *document.reveal_form_values(1)]
    ]


def make_portfolio(document):
    document.embfile_add("budget.xlsx", b"PK")
    set_catalog_key(document, "Collection", "<</Type/Collection>>")


def add_encrypted_payload(document):
    set_catalog_key(document, "AF", "[<</Type/Filespec/F(payload)/AFRelationship/EncryptedPayload>>]")


@pytest.mark.parametrize(
    ("change", "expected_text", "expected_loss"),
    [
        (make_portfolio, "budget.xlsx", True),
        (add_encrypted_payload, "encrypted", True),
        (lambda document: document.embfile_add("minutes", b"%PDF-1.7"), "minutes", True),
        (lambda document: document.embfile_add("invoice.xml", b"<a/>"), "invoice.xml", False),
        (lambda document: document[0].add_file_annot((9, 9), b"scan", "receipt.jpg"), "receipt.jpg", True),
        (lambda document: set_catalog_key(document, "AcroForm", "<</XFA[]/Fields[]>>"), "XFA", True),
        (lambda document: document[0].add_text_annot((9, 9), "Is this right?"), "comments", False),
    ],
)
def test_unrendered_content_is_reported(pdf_editor, change, expected_text, expected_loss):
    [(cause, is_data_loss)] = list_issues(pdf_editor(change))
    assert (expected_text in cause, is_data_loss) == (True, expected_loss)


def test_rendered_annotations_are_not_reported(pdf_editor):
    def add_annotations(document):
        document[0].add_freetext_annot((20, 100, 200, 130), "Approved")
        document[0].add_highlight_annot((20, 20, 60, 40))

    assert list_issues(pdf_editor(add_annotations)) == []


def test_certificate_encrypted_pdf_raises(pdf_editor):
    path = pdf_editor(lambda document: None)
    write_file(path, path.read_bytes().replace(b"/Root", b"/Encrypt<</Filter/Adobe.PubSec/V 4>>/Root"))
    with pytest.raises(UserError, match="certificate"):
        open_document(path)


@pytest.mark.parametrize("engine", ["mupdf", "pdfium"])
@pytest.mark.parametrize(
    ("kind", "corrupt"), [("JPEG", lambda data: bytes(9) + data[9:]), ("JPEG2000", lambda data: data[:99])]
)
def test_undecodable_image_is_reported_on_every_rendering(pdf_editor, engine, kind, corrupt):
    def add_scan(document):
        make_marked_image().save(scan := io.BytesIO(), kind)
        number = document[0].insert_image((0, 100, 300, 300), stream=scan.getvalue())
        decoder = document.xref_get_key(number, "Filter")[1]
        document.update_stream(number, corrupt(scan.getvalue()), compress=False)
        document.xref_set_key(number, "Filter", decoder)

    path = pdf_editor(add_scan)
    assert all(render_page_image(path, 1, Rendering(engine=engine)).damage for _ in range(2))
    assert open_document(path).find_damage(1)
    assert render_page_image(path.with_name("plain.pdf"), 1, Rendering(engine=engine)).damage is None


def test_missing_image_is_reported_as_damage(pdf_editor):
    def reference_missing_image(document):
        contents = document[0].get_contents()[0]
        document.update_stream(contents, document.xref_stream(contents) + b" /Scan Do")

    assert "Scan" in render_page_image(pdf_editor(reference_missing_image), 1, Rendering()).damage


def make_field_adder(value, appearance=None, is_stale=False):
    def add_field(document):
        field = document.get_new_xref()
        appearance_entry = ""
        if appearance is not None:
            appearance_xref = document.get_new_xref()
            font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
            document.update_object(appearance_xref, f"<</Subtype/Form/BBox[0 0 200 20]/Resources{font}>>")
            document.update_stream(appearance_xref, f"BT /F 11 Tf 2 6 Td ({appearance}) Tj ET".encode())
            appearance_entry = f"/AP<</N {appearance_xref} 0 R>>"
        text = pymupdf.get_pdf_str(value)
        document.update_object(
            field, f"<</Subtype/Widget/FT/Tx/T(a)/F 4/DA(/Helv 11 Tf)/Rect[50 200 250 220]/V{text}{appearance_entry}>>"
        )
        document.xref_set_key(document[0].xref, "Annots", f"[{field} 0 R]")
        set_catalog_key(document, "AcroForm", f"<</Fields[{field} 0 R]/NeedAppearances {str(is_stale).lower()}>>")

    return add_field


LONG_VALUE = "Flat 3, The Old Customs House, 17 Harbour Parade, Northwick"


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        (make_field_adder("Kingfisher", ""), "Kingfisher"),
        (make_field_adder("New", "Old", is_stale=True), "New"),
        (make_field_adder(LONG_VALUE, LONG_VALUE), LONG_VALUE),
        (make_field_adder("0.25", "25 %"), "25 %"),
        (make_field_adder("<b>Gdańsk"), "<b>Gdańsk"),
    ],
)
def test_field_value_is_rendered(pdf_editor, field, expected):
    path = pdf_editor(field)
    assert list_issues(path) == []
    lines = extract_text_lines(open_document(path).render_page(1, Rendering()).display_list)
    assert " ".join(line.text for line in lines).replace("ﬁ", "fi").split() == ["Cover", *expected.split()]
    file = extract_page_file(path, 1)[1][0]  # the file for a library, which does not read fields
    with pymupdf.open(stream=file) as flattened:
        assert not flattened[0].first_widget
        assert flattened[0].get_text().replace("ﬁ", "fi").split() == ["Cover", *expected.split()]


def test_non_western_field_value_is_not_clipped(pdf_editor):
    def measure_ink_height(value):
        path = pdf_editor(make_field_adder(value))
        open_document(path).reveal_form_values(1)
        image = Image.open(io.BytesIO(render_page_image(path, 1, Rendering(format="png")).data))
        _, top, _, bottom = image.convert("L").crop((0, 300, 600, 500)).point(lambda level: level < 128).getbbox()
        return bottom - top

    assert measure_ink_height("Gdyńsk") == pytest.approx(measure_ink_height("Gdynsk"), abs=1)


def test_overlong_field_value_is_reported_as_data_loss(pdf_editor):
    assert [is_data_loss for _, is_data_loss in list_issues(pdf_editor(make_field_adder(PROSE * 3, PROSE * 3)))] == [
        True
    ]


@pytest.mark.parametrize(("points", "dpi", "width"), [(3, 600, 1200), (5, 300, 600), (10, 300, 300), (5, 150, 300)])
def test_scan_with_small_text_keeps_its_resolution(tmp_path, points, dpi, width):
    with pymupdf.open() as typeset, pymupdf.open() as scanned:
        typeset.new_page(width=144, height=200).insert_textbox((5, 5, 140, 195), PROSE[:250], fontsize=points)
        scanned.new_page(width=144, height=200).insert_image((0, 0, 144, 200), pixmap=typeset[0].get_pixmap(dpi=dpi))
        path = write_file(tmp_path / "scan.pdf", scanned.tobytes())
    assert render_page_image(path, 1, Rendering(fine_scans=True)).width == width
    assert render_page_image(path, 1, Rendering(fine_scans=True, max_pixels=200_000)).width <= 380
    assert render_page_image(path, 1, Rendering()).width == 300
