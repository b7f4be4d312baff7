"""The uncorrected output of `convert`, used as ground truth, gives the same parser a full score."""

import json

import pymupdf
import pytest

from parseproof.document import elements
from parseproof.document.box import Box
from parseproof.document.page import Kind
from parseproof.formats.predictions import PAGE_BREAK, Prediction
from parseproof.planning.config import read_suite
from parseproof.planning.config_files import read_packaged_yaml
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.document import DocumentPage, write_document
from parseproof.postprocess.writer import MarkdownWriter
from parseproof.provenance.code import PACKAGE_DIRECTORY
from parseproof.suites.truth.scorer import TruthScorer
from tests.support.server import ScriptedServer
from tests.support.workflow import build_endpoint_config, parseproof

BOX = Box(0.1, 0.1, 0.9, 0.9)
PLAIN_TEXT = r"Fees of $5 or $6 [1] (see a_b_c, *x* and <y>) apply \(net\) when ships come into the"


def test_prompt_and_conventions_match_convert():
    converted, truth = read_packaged_yaml(PACKAGE_DIRECTORY / "convert/conventions.yaml"), read_suite("truth")
    for key in ("prompt", "image_first", "conventions"):
        assert converted[key] == truth[key]


def test_links_page_marks_labels_and_joins_do_not_lower_score():
    pages = [
        [elements.plain(Kind.PICTURE, BOX, "North pier"), elements.plain(Kind.TEXT, BOX, PLAIN_TEXT)],
        [elements.plain(Kind.TEXT, BOX, "harbour at night."), elements.formula(BOX, "a^2")],
    ]
    conventions = Conventions(**read_suite("truth")["conventions"])
    document_pages = [DocumentPage(1, pages[0], {0: "a.pdf.pictures/1.png"}), DocumentPage(2, pages[1])]
    truth = write_document(document_pages, conventions, page_marks=True)
    saved = PAGE_BREAK.join(map(MarkdownWriter(conventions).write_markdown, pages))
    assert "a.pdf.pictures" in truth
    verdict = TruthScorer().score(truth, Prediction(key="", markdown=saved))
    assert (verdict.failed_rules, {measure.earned for measure in verdict.measures}) == ([], {1})


@pytest.mark.workflow
@pytest.mark.long
def test_run_matches_conversion_heading_levels_and_header_removal(tmp_path):
    (tmp_path / "set").mkdir()
    with pymupdf.open() as document:
        for number in range(2):
            document.new_page(width=200, height=200).insert_text((20, 50), f"Works {number}")
        document.set_toc([[1, "Port", 1], [2, "Quay", 1], [3, "Works", 2]])
        document.save(tmp_path / "set/a.pdf")
    blocks = [(0.05, "Harbour news", "Text"), (0.3, "## Works", "Section-header"), (0.5, "All is well.", "Text")]
    response = "\n\n".join(f"<x_0.1><y_{y}>{text}<x_0.9><y_{y + 0.03:.2f}><class_{kind}>" for y, text, kind in blocks)
    with ScriptedServer(lambda _: response) as server:
        config = build_endpoint_config(server, repairs={"blank": False, "rotation": False})
        parseproof("convert", "set", "--output", "set", "--page-marks", cwd=tmp_path, config=config)
        output = parseproof("run", "--model", "scripted", "--benchmark", "./set", cwd=tmp_path, config=config).output
    truth = (tmp_path / "set/a.pdf.md").read_text()
    assert ("### Works" in truth, "Harbour news" in truth) == (True, False)
    (summary,) = tmp_path.glob("results/set/scripted/*/score/summary.json")
    assert json.loads(summary.read_text())["overall"] == 100
    assert "began as the output of `scripted`" in output
