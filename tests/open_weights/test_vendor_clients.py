"""Compare requests and Markdown with those of the vendors' clients, using the same scripted server."""

import io
import json
from random import Random

import pytest
from chandra.input import load_image, load_pdf_images
from chandra.model.schema import BatchInputItem
from chandra.model.util import detect_repeat_token, scale_to_fit
from chandra.model.vllm import generate_vllm
from chandra.output import parse_layout, parse_markdown
from mineru_vl_utils import MinerUClient
from mineru_vl_utils.post_process import json2md, table_image_processor
from PIL import Image, ImageChops

from parseproof.formats.pages import Rendering
from parseproof.pages.reader import render_page_image
from parseproof.pages.sizes import round_size
from parseproof.parsers.chandra.parser import has_trailing_loop
from parseproof.planning.parsers import read_parser
from tests.inference.run import InferenceRun, generate_page_image
from tests.open_weights.normalization import normalize_markdown
from tests.open_weights.pages import build_div, build_mineru_layout, generate_phrase
from tests.pages.files import write_pdf
from tests.postprocess.replies import build_prediction
from tests.support.server import ScriptedServer

CHANDRA_RENDERING = Rendering(**read_parser("chandra")["rendering"])


def serialize_request(request):
    """Serialize `request`, replacing the image file with its format, size and pixel hash."""
    body, image = json.loads(json.dumps(request.body)), Image.open(io.BytesIO(request.image))
    body["messages"][-1]["content"][0]["image_url"]["url"] = [image.format, image.size, hash(image.tobytes())]
    return json.dumps(body | {"model": None}, sort_keys=True)


def run_inference(directory, server, protocol, **entry):
    run = InferenceRun(directory, server.url, images=1, protocol=protocol, **entry)
    run.run_inference("single", check_page=False)
    requests, server.requests = server.requests, []
    return requests, run.read_exported_rows("single", "direct")[0]


def generate_inline_html(rng):
    templates = ["{}", "<b>{}</b>", "<i>{}</i>", "<del>{}</del>", "a<sup>{}</sup>", "<code>{}</code>", "{}<br/>x"]
    templates += ["<math>x_1 \\lt {}</math>", "$5 * a_b &amp; {}", '<a href="#">{}</a>', "<span>{}</span>"]
    return " ".join(rng.choice(templates).format(generate_phrase(rng, 1, 3)) for _ in range(rng.randint(1, 4)))


def generate_list(rng, depth=0):
    tag = rng.choice(["ul", "ol"])
    nested = (generate_list(rng, depth + 1) if depth < 2 and rng.random() < 0.3 else "" for _ in range(3))
    return f"<{tag}>{''.join(f'<li>{generate_inline_html(rng)}{inner}</li>' for inner in nested)}</{tag}>"


def generate_chandra_block(rng):
    level, words = rng.randint(1, 5), generate_phrase(rng, 1, 3)
    rows = f'<tr><th colspan="2">{words}</th></tr><tr><td><b>1</b> &lt; 2</td><td><math>x^2</math></td></tr>'
    table = f'<table border="1"><tbody>{rows}</tbody></table>'
    label, html = rng.choice(
        [
            (rng.choice(["Text", "Footnote", "Caption", "Page-Header", "Form"]), f"<p>{generate_inline_html(rng)}</p>"),
            ("Text", generate_inline_html(rng)),
            ("Section-Header", f"<h{level}>{words}</h{level}>"),
            ("List-Group", generate_list(rng)),
            ("Table", table),
            ("Complex-Block", f"<h3>{words}</h3><p>{generate_inline_html(rng)}</p>{generate_list(rng)}{table}"),
            ("Equation-Block", f'<math display="block">\\frac{{a}}{{{words}}}</math>'),
            ("Code-Block", f"<pre>if a &lt; b:\n    {words}</pre>"),
            ("Image", f'<img alt="{words}"/>{generate_inline_html(rng)}'),
            ("Blank-Page", ""),
        ]
    )
    left, top = rng.randrange(500), rng.randrange(500)
    return build_div(label, html, (left, top, left + rng.randrange(500), top + rng.randrange(500)))


@pytest.mark.parametrize("seed", range(3))
def test_chandra_markdown_and_boxes_match_vendor(seed):
    rng, image = Random(seed), Image.new("1", (1000, 1000))
    for _ in range(15):
        reply = "".join(generate_chandra_block(rng) for _ in range(8))
        for conventions, include_headers_footers in (("parsebench", True), ("olmocr", False)):
            actual = build_prediction(reply, conventions, "chandra")
            assert normalize_markdown(actual.markdown) == normalize_markdown(
                parse_markdown(reply, include_headers_footers=include_headers_footers)
            ), reply
        boxes = [[round(edge * 1000) for edge in block.box] for block in actual.blocks]
        assert boxes == [block.bbox for block in parse_layout(reply, image)]


def test_chandra_loop_detection_matches_vendor():
    rng, results = Random(0), set()
    for _ in range(400):
        unit = "".join(rng.choices("abc<> ", k=rng.choice([1, 2, 3, 7, 13, 249, 251])))
        text = generate_phrase(rng, 0, 9) + unit * rng.randint(0, 18) + "xyzwv"[: rng.choice([0, 1])] * 50
        results.add(
            reference := detect_repeat_token(text) or (len(text) > 50 and detect_repeat_token(text, cut_from_end=50))
        )
        assert has_trailing_loop(text) == reference, text
    assert results == {True, False}


def test_chandra_requests_and_retries_match_vendor(tmp_path):
    with ScriptedServer(lambda _: build_div("Text", "a") + "loop " * 20) as server:
        actual, _ = run_inference(tmp_path, server, "chandra", rendering={"least_picture_side": 0})
        item = BatchInputItem(image=Image.open(io.BytesIO(generate_page_image(0))), prompt_type="ocr_layout")
        generate_vllm([item], vllm_api_base=server.url)
    assert len(actual) == 7
    assert list(map(serialize_request, actual)) == list(map(serialize_request, server.requests))


class FakeImage:
    """A fake image that records its size without resizing any pixels."""

    def __init__(self, size):
        self.size = size

    def resize(self, size, resample):
        return FakeImage(size)


def test_chandra_image_sizes_match_vendor():
    rng = Random(0)
    for _ in range(3000):
        size = [round(10 ** rng.uniform(1, 4.3)) for _ in "xy"]
        assert round_size(*size, CHANDRA_RENDERING) == tuple(scale_to_fit(FakeImage(size)).size), size


def test_chandra_pixels_match_vendor(tmp_path):
    pdf, picture = write_pdf(tmp_path / "a.pdf", "Tin and lead", size=(300, 400)), tmp_path / "a.jpg"
    picture.write_bytes(generate_page_image(0))
    for path, reference in ((pdf, load_pdf_images(str(pdf), [0])[0]), (picture, load_image(str(picture)))):
        actual = Image.open(io.BytesIO(render_page_image(path, 1, CHANDRA_RENDERING).data))
        assert actual.size == scale_to_fit(reference).size
        assert ImageChops.difference(actual, scale_to_fit(reference)).getbbox() is None


def make_mineru_script(seed):
    rng = Random(seed)
    labels = ["text", "text", "title", "table", "equation", "image", "chart", "list", "list_item", "header", "unknown"]
    boxes = [(rng.randrange(400), top, rng.randrange(500, 1000), top + rng.randint(2, 70)) for top in range(0, 700, 50)]
    lines = [
        build_mineru_layout(rng.choice(labels), box, rng.choice(["up", "up", "left", "down"]))
        + rng.choice(["", "txt_contd_tgt"])
        for box in boxes
    ]
    lines += [build_mineru_layout("table", (100, 800, 900, 990)), build_mineru_layout("image", (200, 820, 500, 950))]

    def script(request):
        words = generate_phrase(Random(f"{request.size}"), 2, 5)
        figure = "<|class_start|>natural_image<|class_end|><|caption_start|>{}<|caption_end|>"
        return {
            "\nLayout Detection:": "\n".join(lines),
            "\nTable Recognition:": f"<fcel>{words}<lcel><nl><fcel>1 < 2<ecel><nl><ucel><fcel>\\(x\\)<nl>",
            "\nFormula Recognition:": f"\\left( \\frac{{a}}{{{words}}}",
            "\nImage Analysis:": figure.format(words),
            "\nText Recognition:": words,
        }[request.prompt] + "<|im_end|>"

    return script


@pytest.mark.parametrize(("seed", "analysis"), [(0, True), (1, True), (2, False)])
def test_mineru_requests_blocks_and_markdown_match_vendor(tmp_path, monkeypatch, seed, analysis):
    with ScriptedServer(make_mineru_script(seed)) as server:
        actual, row = run_inference(tmp_path, server, "mineru", options={"image_analysis": analysis})
        monkeypatch.setattr(table_image_processor, "random", Random(0))
        client = MinerUClient("http-client", server_url=server.url, image_analysis=analysis, use_tqdm=False)
        reference = client.two_step_extract(Image.open(io.BytesIO(generate_page_image(0))))
    assert len(actual) > 8
    assert set(map(serialize_request, actual)) == set(
        map(serialize_request, server.requests)
    )  # parseproof sends identical requests once
    assert json.loads(row["raw_out"]) == reference
    assert normalize_markdown(build_prediction(row["raw_out"], protocol="mineru").markdown) == normalize_markdown(
        json2md(reference)
    )
