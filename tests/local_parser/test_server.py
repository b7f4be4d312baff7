"""Test the `local` parser's server as a subprocess in its own environment."""

import base64
import io
import json
import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import openai
import psutil
import pytest
from PIL import Image, ImageDraw

from parseproof.parsers.nemotron.grammar import decode
from parseproof.parsers.nemotron.tokens import DETECTION_PROMPT, PARSE_PROMPT
from parseproof.planning.config import load_config
from parseproof.planning.programs import get_program_settings
from parseproof.provenance.code import PACKAGE_DIRECTORY
from tests.support.workflow import ensure_stage_python

pytestmark = pytest.mark.workflow

ENVIRONMENT = os.environ | {"PYTHONPATH": str(PACKAGE_DIRECTORY.parent)}
PROSE = [
    "The survey covered three orchards in the valley, and each of them was",
    "visited twice during the harvest. The table below gives the results.",
]
TABLE = [
    ["Orchard", "Trees", "Yield", "Share"],
    ["North", "120", "4.5", "31%"],
    ["South", "95", "3.8", "26%"],
    ["River", "143", "6.1", "43%"],
    ["Total", "358", "14.4", "100%"],
]


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    path = tmp_path_factory.mktemp("local") / "runtime.json"
    settings = json.dumps(get_program_settings(load_config()["models"]["local"]))
    step = f'{{"call": "parseproof.serving.program:describe_program", "modules": [], "settings": {settings}}}'
    files = json.dumps({"inputs": {}, "outputs": {"runtime": str(path), "receipt": f"{path}.receipt"}})
    command = [ensure_stage_python("local"), "-m", "parseproof.execution.step", step, files, "--log", f"{path}.log"]
    subprocess.run(command, env=ENVIRONMENT, check=True)
    return json.loads(path.read_text())


@contextmanager
def launch_server(runtime):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [argument.format(port=port, workers=2) for argument in runtime["launch"]["command"]]
    with psutil.Popen(command, env=ENVIRONMENT | runtime["launch"]["env"]) as process:
        try:
            while not process.net_connections():
                assert process.poll() is None
                time.sleep(0.05)
            process.client = openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="none", max_retries=0)
            yield process
        finally:
            if process.poll() is None:
                process.terminate()


@pytest.fixture(scope="module")
def server(runtime):
    with launch_server(runtime) as process:
        yield process


def list_workers(server):
    return server.children()


def encode_data_url(image):
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def send_request(server, url, prompt=PARSE_PROMPT, model="local", **options):
    content = [{"type": "text", "text": prompt}, {"type": "image_url", "image_url": {"url": url}}]
    return server.client.chat.completions.create(
        model=model, messages=[{"role": "user", "content": content}], extra_body={"top_k": 50}, **options
    )


def parse_image(server, image, prompt=PARSE_PROMPT):
    return decode(send_request(server, encode_data_url(image), prompt).choices[0].message.content).elements


def make_word_image(text, size=(160, 48), mode="RGB", background="white"):
    image = Image.new(mode, size, background)
    ImageDraw.Draw(image).text((10, 8), text, fill="black", font_size=24)
    return image


@pytest.fixture(scope="module")
def page():
    image = Image.new("RGB", (1275, 1650), "white")
    draw = ImageDraw.Draw(image)
    for row_index, text in enumerate(PROSE):
        draw.text((200, 300 + 30 * row_index), text, fill="black", font_size=24)
    for row_index, row in enumerate(TABLE):
        for column, text in enumerate(row):
            draw.text((215 + 200 * column, 460 + 44 * row_index), text, fill="black", font_size=22)
            draw.rectangle(
                (200 + 200 * column, 450 + 44 * row_index, 400 + 200 * column, 494 + 44 * row_index), outline=0
            )
    return image


@pytest.mark.long
def test_largest_benchmark_page_is_parsed(server):
    image = Image.new("L", (10142, 14342), "white")
    image.paste(make_word_image("Enormous", mode="L").resize((3200, 960)), (1000, 2000))
    assert "Enormous" in str(parse_image(server, image))


def test_identity_has_revision_and_packages_but_no_path(runtime):
    assert runtime["identity"]["packages"]["rapidocr"] == runtime["software"]["rapidocr"]
    assert runtime["identity"]["code"] == 1
    assert "/" not in json.dumps(runtime["identity"])


def test_server_listens_on_loopback_and_lists_its_model(server):
    assert {connection.laddr.ip for connection in server.net_connections()} == {"127.0.0.1"}
    assert [model.id for model in server.client.models.list()] == ["local"]


def test_page_yields_paragraph_and_table(server, page):
    paragraph, table = parse_image(server, page)
    assert (paragraph.label, paragraph.text) == ("Text", " ".join(PROSE))
    assert table.label == "Table"
    assert "\\thead{Orchard} & \\thead{Trees}" in table.text
    assert "River & 143 & 6.1 & 43\\%\\\\" in table.text
    assert table.box == pytest.approx((215 / 1275, 462 / 1650, 872 / 1275, 660 / 1650), abs=0.015)
    assert parse_image(server, page.crop((170, 430, 1030, 690)))[0].text == table.text


def test_detection_gives_boxes_without_text(server, page):
    assert [(block.label, block.text) for block in parse_image(server, page, DETECTION_PROMPT)] == [
        ("Text", ""),
        ("Table", ""),
    ]


@pytest.mark.parametrize("size", [(1, 1), (8, 8), (300, 400), (20000, 2)])
def test_blank_image_yields_empty_response(server, size):
    assert parse_image(server, Image.new("L", size, 255)) == ()


@pytest.mark.parametrize(
    "image",
    [
        make_word_image("Harvest"),
        make_word_image("Harvest", mode="RGBA", background=0),
        make_word_image("Harvest").rotate(90, expand=True),
    ],
    ids=["horizontal", "transparent", "rotated"],
)
def test_tiny_crop_is_parsed(server, image):
    assert [block.text for block in parse_image(server, image)] == ["Harvest"]


def test_isolated_words_are_detected(server):
    image = Image.new("RGB", (1275, 1650), "white")
    image.paste(make_word_image("Harvest"), (100, 300))
    image.paste(make_word_image("Orchard"), (1000, 1300))
    blocks = parse_image(server, image)
    assert " ".join(block.text for block in blocks) == "Harvest Orchard"
    assert blocks[-1].box[2:] == pytest.approx((1100 / 1275, 1335 / 1650), abs=0.01)


def test_streamed_response_equals_unstreamed(server):
    url = encode_data_url(make_word_image("Harvest"))
    (chunk,) = send_request(server, url, stream=True)
    assert chunk.choices[0].delta.content == send_request(server, url).choices[0].message.content


@pytest.mark.parametrize(
    ("overrides", "status", "message"),
    [
        ({"model": "nemotron"}, 404, "does not exist"),
        ({"prompt": "Describe this."}, 400, "does not support this prompt"),
        ({"url": "data:image/png;base64,!!"}, 400, "Failed to load image"),
        ({"url": "data:image/png;base64,AAAA"}, 400, "Failed to load image"),
        ({"url": encode_data_url(make_word_image("Harvest"))[:402]}, 400, "Failed to load image"),
        ({"url": encode_data_url(Image.new("1", (13000, 13000)))}, 400, "160 megapixels"),
        ({"url": "page.png"}, 400, "exactly one `image_url`"),
    ],
)
def test_invalid_request_returns_vllm_style_error(server, overrides, status, message):
    with pytest.raises(openai.APIStatusError) as raised:
        send_request(server, **{"url": encode_data_url(make_word_image("Harvest"))} | overrides)
    assert raised.value.status_code == raised.value.body["code"] == status
    assert message in raised.value.body["message"]


def test_responses_are_independent_of_worker_and_order(server):
    images = [make_word_image(text) for text in ("Apples", "Pears", "Plums")]
    sequential = [parse_image(server, image) for image in images]
    with ThreadPoolExecutor(12) as threads:
        assert list(threads.map(lambda image: parse_image(server, image), images[::-1] * 4)) == sequential[::-1] * 4
    assert len(list_workers(server)) <= 2


def test_workers_start_on_demand_restart_and_exit_with_server(runtime):
    image = make_word_image("Harvest")
    with launch_server(runtime) as server:
        assert not list_workers(server)
        with ThreadPoolExecutor(1) as threads:
            pending_request = threads.submit(parse_image, server, image)
            while not list_workers(server):
                time.sleep(0.01)
            list_workers(server)[0].kill()
            with pytest.raises(openai.InternalServerError):
                pending_request.result()
        assert parse_image(server, image) == parse_image(server, image) != ()
        (worker,) = list_workers(server)
        server.terminate()
        assert server.wait() == 0
    assert not worker.is_running()
