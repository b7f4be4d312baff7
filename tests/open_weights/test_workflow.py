"""Run all seven built-in model entries, from page to score, against one scripted server."""

import io
import json
import os

import pytest
from PIL import Image

from parseproof.environments.pins import parse_pins
from parseproof.inference.check_page import CHECK_PAGE_LINES
from parseproof.planning.parsers import read_parser
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from tests.open_weights.pages import PROTOCOLS, GeneratedBlock, build_mineru_layout, build_response
from tests.pages.files import write_pdf
from tests.support.server import ScriptedServer
from tests.support.workflow import ENVIRONMENT, ensure_stage_python, parseproof

BLOCK = GeneratedBlock("Text", (100, 100, 900, 300), " ".join(CHECK_PAGE_LINES))
THINKING_OFF = {"chat_template_kwargs": {"enable_thinking": False}}
# For a page of 612 by 792 points: the image's size, the prompt's start and length, and the other fields.
EXPECTED_REQUESTS = {
    "chandra": ((1624, 2100), "OCR this image", 2161, {"temperature": 0, "top_p": 0.1, "max_tokens": 12384}),
    "dots": ((1700, 2200), "<|img|>", 917, {"temperature": 0.1, "top_p": 1, "max_completion_tokens": 32768}),
    "infinity": ((2560, 3296), "\n- Extract", 838, {"temperature": 0, "top_p": 1, "max_tokens": 32768, **THINKING_OFF}),
    "lightonocr": ((1964, 2541), "grounding", 9, {"temperature": 0.1, "top_p": 1, "max_tokens": 12288, **THINKING_OFF}),
    "deepseek": (
        (1224, 1584),
        "<|grounding|>Convert",
        46,
        {
            "temperature": 0,
            "skip_special_tokens": False,
            "vllm_xargs": {"ngram_size": 40, "window_size": 90, "whitelist_token_ids": [128821, 128822]},
        },
    ),
    "olmocr": ((996, 1288), "Attached is", 557, {"temperature": 0.1, "max_tokens": 8000}),
}


def build_model_response(request):
    protocol = request.http.path.split("/")[1]
    if protocol == "mineru":
        return build_mineru_layout("text", BLOCK.box) if "Layout" in request.prompt else BLOCK.text
    return build_response(protocol, [BLOCK])


def run_workflow(directory, target):
    """Build `target` for every model, and return the requests by model."""
    (directory / "pdftoppm").symlink_to(ensure_stage_python("olmocr").with_name("pdftoppm"))
    (directory / "mine").mkdir()
    write_pdf(directory / "mine/notice.pdf", CHECK_PAGE_LINES[0], size=(612, 792))
    (directory / "mine/notice.md").write_text(BLOCK.text)
    with ScriptedServer(build_model_response, reads_check_page=False) as server:
        entry = {"served_name": server.name, "revision": "1"}
        models = {name: entry | {"endpoint": server.url.replace("/v1", f"/{name}/v1")} for name in PROTOCOLS}
        arguments = ["run", *(f"results/mine/{name}/{target}" for name in PROTOCOLS), "--benchmark", "./mine"]
        path = {"PATH": f"{ENVIRONMENT['PATH']}{os.pathsep}{directory}"}
        parseproof(*arguments, cwd=directory, config={"models": models}, env=path)
    return {
        name: [request for request in server.requests if request.http.path.startswith(f"/{name}/")]
        for name in PROTOCOLS
    }


@pytest.mark.workflow
def test_requests_match_vendor_settings(tmp_path):
    requests = run_workflow(tmp_path, "shards/single/0-of-1.jsonl.gz")
    for name, (size, start, length, fields) in EXPECTED_REQUESTS.items():
        _check_page, request = requests[name]
        [message] = request.body["messages"]
        assert (request.size, Image.open(io.BytesIO(request.image)).format) == (size, "PNG")
        assert (request.prompt[: len(start)], len(request.prompt)) == (start, length)
        assert message["content"][0]["type"] == ("text" if name == "olmocr" else "image_url")
        assert request.body == {"model": "scripted", "messages": [message], **fields}
    assert [request.size for request in requests["mineru"][2:]] == [(1036, 1036), (1360, 440)]


@pytest.mark.workflow
@pytest.mark.long
def test_each_model_gets_full_score(tmp_path):
    run_workflow(tmp_path, "single/score")
    results = tmp_path / "results/mine"
    summaries = [json.loads((results / name / "single/score/summary.json").read_text()) for name in PROTOCOLS]
    assert [summary["pages"]["scored"] for summary in summaries] == [1] * 7
    assert [summary["overall"] for summary in summaries] == [100] * 7


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_parser_environments_are_locked_with_required_packages(protocol):
    def read_versions(name):
        return parse_pins((WORKFLOW_DIRECTORY / f"envs/{name}.yaml").read_text()).pypi_versions

    parser = read_parser(protocol)
    if parser["environment"] != "client":
        assert read_versions("documents").items() <= read_versions(parser["environment"]).items()
    for entry in parser["models"].values():
        name = entry["server"]["environment"]
        assert read_versions(name)["vllm"].startswith(name.split("-")[1] + ".")
