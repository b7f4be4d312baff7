"""A one-page file contains no content of the document's other pages."""

import asyncio
import pickle
import random

import pymupdf
import pytest

from parseproof.formats.replies import CachedResponse, Runtime
from parseproof.inference.cache import ResponseCache
from parseproof.inference.requests import ClientConfig
from parseproof.inference.runner import InferenceRunner
from parseproof.pages.pdfs import PdfFile
from parseproof.storage.hashes import hash_bytes, hash_value
from tests.inference.run import DEFAULT_CLIENT_CONFIG

PAGE_COUNT = 3


def add_object(document, source, stream=None):
    document.update_object(xref := document.get_new_xref(), source)
    if stream:
        document.update_stream(xref, stream.encode())
    return f"{xref} 0 R"


def write_shared_resources(path, seed):
    """Write a PDF whose pages share one `/Resources` dictionary.

    Each page draws one secret image, through a random chain of forms, patterns, soft masks and Type 3 glyphs.
    """
    rng, document = random.Random(seed), pymupdf.open()
    resources = add_object(document, "<<>>")
    categories = {"XObject": "", "Pattern": "", "ExtGState": "", "Font": ""}
    for index in range(PAGE_COUNT):
        image = "<</Subtype/Image/Width 7/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8>>"
        categories["XObject"] += f"/Im#20#e9{index} {add_object(document, image, f'secret{index}')}"
        content = f"q 50 0 0 50 0 0 cm /I#6d#20#E9{index} Do Q"
        for depth in range(rng.randrange(3)):
            name, resources_entry = f"/R{index}{depth}", rng.choice([f"/Resources {resources}", "/Resources<<>>", ""])
            form = f"<</Subtype/Form/BBox[0 0 50 50]/Group<</S/Transparency/CS/DeviceGray>>{resources_entry}>>"
            kind = rng.choice(list(categories))
            if kind == "XObject":
                value, content = add_object(document, form, content), f"{name} Do"
            elif kind == "Pattern":
                pattern = "<</PatternType 1/PaintType 1/TilingType 1/BBox[0 0 50 50]/XStep 50/YStep 50"
                value = add_object(document, f"{pattern}/Resources {resources}>>", content)
                content = f"/Pattern cs {name} scn 0 0 50 50 re f"
            elif kind == "ExtGState":
                value = f"<</SMask<</S/Luminosity/G {add_object(document, form, content)}>>>>"
                content = f"{name} gs 0 0 50 50 re f"
            else:
                glyph = add_object(document, "<<>>", f"50 0 d0 {content}")
                font = "/Type/Font/Subtype/Type3/FontBBox[0 0 50 50]/FontMatrix[1 0 0 1 0 0]/FirstChar 97/LastChar 97"
                font += f"/Widths[50]/Encoding<</Differences[97/a]>>/CharProcs<</a {glyph}>>/Resources {resources}"
                value, content = add_object(document, f"<<{font}>>"), f"BT {name} 1 Tf (a) Tj ET"
            categories[kind] += f"{name} {value}"
        page = document.new_page(width=50, height=50)
        document.xref_set_key(page.xref, "Resources", resources)
        document.xref_set_key(page.xref, "Contents", add_object(document, "<<>>", content))
    entries = "".join(f"/{kind}<<{names}>>" for kind, names in categories.items())
    document.update_object(int(resources.split()[0]), f"<<{entries}>>")
    document.save(path)
    return path


def find_secrets(data):
    """Return the indices of the pages whose secret string is in the PDF `data`."""
    expanded = pymupdf.open(stream=data).tobytes(expand=255)
    return [index for index in range(PAGE_COUNT) if f"secret{index}".encode() in expanded]


def copy_page(path, index):
    """Return the file that version 0.3.0 passed to a program."""
    with pymupdf.open() as copy:
        copy.insert_pdf(pymupdf.open(path), from_page=index, to_page=index)
        return copy.tobytes(garbage=1, no_new_id=True)


@pytest.mark.parametrize("seed", range(20))
def test_extracted_page_omits_other_pages_resources_and_renders_equally(tmp_path, seed):
    path = write_shared_resources(tmp_path / "shared.pdf", seed)
    for index, page in enumerate(pymupdf.open(path)):
        data, _ = PdfFile(path).extract_page(index + 1)
        assert find_secrets(copy_page(path, index)) == list(range(PAGE_COUNT))
        assert find_secrets(data) == [index]
        assert pymupdf.open(stream=data)[0].get_pixmap().samples == page.get_pixmap().samples


@pytest.mark.parametrize("method", [PdfFile.extract_page, PdfFile.flatten_form])
def test_extracted_page_omits_other_pages_form_values(tmp_path, method):
    document = pymupdf.open()
    parent, widgets = add_object(document, "<<>>"), []
    for index in range(PAGE_COUNT):
        page = document.new_page()
        widget = f"/Subtype/Widget/FT/Tx/T(f{index})/V(secret{index})/Rect[9 9 200 40]/DA(/Helv 9 Tf)/F 4"
        widgets.append(add_object(document, f"<<{widget}/Parent {parent}/P {page.xref} 0 R>>"))
        document.xref_set_key(page.xref, "Annots", f"[{widgets[-1]}]")
        document.xref_set_key(page.xref, "Contents", add_object(document, "<<>>", f"% secret{index}\n"))
    document.update_object(int(parent.split()[0]), f"<</T(form)/Kids[{' '.join(widgets)}]>>")
    xfa = add_object(document, "<<>>", "secret0 secret1 secret2")
    document.xref_set_key(document.pdf_catalog(), "AcroForm", f"<</Fields[{parent}]/XFA {xfa}>>")
    document.save(path := tmp_path / "form.pdf")
    source = PdfFile(path)
    for index in range(PAGE_COUNT):
        data, _ = method(source, index + 1)
        assert find_secrets(data) == [index]
        assert pymupdf.open(stream=data)[0].get_text().strip() == f"secret{index}"


def test_response_cached_for_the_unpruned_file_is_reused(tmp_path):
    path, runtime = write_shared_resources(tmp_path / "shared.pdf", 0), Runtime(identity={"revision": "1"})
    request = hash_value(["library:fetch", ["name"], hash_bytes(copy_page(path, 1)), ".pdf"])
    cached = CachedResponse(
        cache_key=request, content="A", finish_reason="stop", prompt_tokens=0, completion_tokens=0, seconds=1
    )
    ResponseCache(tmp_path / "journal", runtime.identity, "hosted").add(cached)
    file = pickle.loads(pickle.dumps(PdfFile(path).extract_page(2)))  # as a worker returns it
    runner = InferenceRunner(
        "hosted", runtime, ClientConfig(**DEFAULT_CLIENT_CONFIG), tmp_path, tmp_path / "job.log", 1
    )
    assert asyncio.run(runner.run_program(None, "library:fetch", file, ("name",), True)) == cached
