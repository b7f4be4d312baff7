import io
import json

import msgspec
import pymupdf
import pytest
from PIL import Image

from parseproof.document.loops import ends_in_loop
from parseproof.formats.pages import Inspection
from parseproof.formats.replies import Reply
from parseproof.inference.repairs import MAX_PART_REQUESTS, _has_misplaced_boxes
from parseproof.pages.views import View
from parseproof.parsers import load_parser
from parseproof.parsers.doctags import grammar
from parseproof.postprocess.page import render_page
from tests.inference.run import InferenceRun
from tests.postprocess.fragments import CONVENTIONS
from tests.support.server import ScriptedServer, build_completion, format_block, format_tabular

ALL_REPAIRS = {"blank": True, "rotation": True, "loops": True, "truncation": True}
LOOPING_RESPONSE = "<x_0.1><y_0.1>" + "7.2 " * 900
VALID_RESPONSE = format_block("Text", (0, 0, 1, 1), "Read at last.")
IDENTICAL_ROWS_TABLE = format_block("Table", (0, 0, 1, 1), format_tabular(*[["0", "0", "0"]] * 60))


def infer_page(tmp_path, script, repairs, inspection=None, mode="single", **entry):
    with ScriptedServer(script) as server:
        run = InferenceRun(tmp_path, server.url, images=1, repairs=repairs, **entry)
        run.run_inference(mode, inspections=inspection and [Inspection(key="page_000", **inspection)])
    return run.read_exported_rows(mode, "direct")[0], server.requests


def build_prediction(row, protocol):
    return render_page(msgspec.convert(row, Reply), [], load_parser(protocol), CONVENTIONS["convert"])


def detect_ink_in_halves(request):
    """Return whether the upper and the lower part of the request's image have dark pixels."""
    image = Image.open(io.BytesIO(request.image)).convert("L")
    return tuple(image.crop((0, top, 400, top + 200)).getextrema()[0] < 128 for top in (0, 300))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LOOPING_RESPONSE, True),
        (
            "".join(format_block("Text", (0.1, row / 100, 0.9, 1), "The same sentence again.") for row in range(40)),
            True,
        ),
        (IDENTICAL_ROWS_TABLE, False),
        (" ".join(map(str, range(3000))), False),
        ("Contents " + "." * 80, False),
        ("", False),
    ],
)
def test_ends_in_loop_detects_only_repeated_text(text, expected):
    assert ends_in_loop(text) == expected


def test_disabled_repairs_leave_response_unchanged(tmp_path):
    row, requests = infer_page(
        tmp_path, lambda _: build_completion(LOOPING_RESPONSE, "length"), {}, {"blank": True, "rotation": 90}
    )
    assert (row["raw_out"], row["repairs"], len(requests)) == (LOOPING_RESPONSE, [], 1)
    assert "repetition_detection" not in requests[0].body


def test_blank_page_is_not_sent(tmp_path):
    row, requests = infer_page(tmp_path, None, ALL_REPAIRS, {"blank": True}, mode="triple")
    assert (row["raw_out"], row["repairs"], requests) == ("", ["blank"], [])


def test_rotated_page_is_sent_upright(tmp_path):
    row, (request,) = infer_page(tmp_path, lambda _: VALID_RESPONSE, ALL_REPAIRS, {"rotation": 90})
    assert (row["rotation"], row["repairs"], request.size) == (90, ["rotation"], (500, 400))
    image = Image.open(io.BytesIO(request.image)).convert("L")  # the text was on the left, so it is now at the top
    assert image.crop((0, 0, 500, 200)).getextrema()[0] < 128 < image.crop((0, 250, 500, 400)).getextrema()[0]


def test_loop_is_stopped_early_and_retried(tmp_path):
    def script(request):
        return (
            VALID_RESPONSE
            if request.body["temperature"] > 0.6
            else build_completion(LOOPING_RESPONSE[:400], "repetition")
        )

    row, requests = infer_page(tmp_path, script, ALL_REPAIRS)
    assert (row["raw_out"], row["first_raw_out"], row["repairs"]) == (VALID_RESPONSE, LOOPING_RESPONSE[:400], ["loops"])
    assert [request.body["temperature"] for request in requests] == [0.2, 0.5, 0.8]
    assert all("repetition_detection" in request.body for request in requests)


def test_table_with_identical_rows_is_retained(tmp_path):
    def script(request):
        return (
            build_completion(IDENTICAL_ROWS_TABLE[:600], "repetition")
            if "repetition_detection" in request.body
            else IDENTICAL_ROWS_TABLE
        )

    row, requests = infer_page(tmp_path, script, ALL_REPAIRS)
    assert (row["raw_out"], row["finish_reason"]) == (IDENTICAL_ROWS_TABLE, "stop")
    assert [request.body["temperature"] for request in requests] == [0.2, 0.2]


def test_persistent_loop_has_bounded_requests_and_stays_truncated(tmp_path):
    row, requests = infer_page(tmp_path, lambda _: build_completion(LOOPING_RESPONSE, "length"), ALL_REPAIRS)
    assert len(requests) <= 3 + MAX_PART_REQUESTS
    assert (row["raw_out"], row["finish_reason"], row["repairs"]) == (
        LOOPING_RESPONSE,
        "length",
        ["loops", "truncation"],
    )


def test_truncated_page_is_completed_with_finished_regions_masked(tmp_path):
    first = format_block("Text", (0, 0, 1, 0.5), "Upper half.") + "\n\n<x_0.0><y_0.5>Lower ha"

    def script(request):
        upper, _ = detect_ink_in_halves(request)
        return build_completion(first, "length") if upper else format_block("Text", (0, 0.5, 1, 1), "Lower half.")

    row, requests = infer_page(tmp_path, script, ALL_REPAIRS)
    texts_and_tops = [(element.text, element.box.y1) for element in build_prediction(row, "nemotron").blocks]
    assert build_prediction(row, "nemotron").status == "ok"
    assert texts_and_tops == [("Upper half.", 0), ("Lower half.", 0.5)]
    assert (row["finish_reason"], row["first_raw_out"], len(requests)) == ("stop", first, 2)


def test_truncated_response_with_misplaced_boxes_is_read_in_halves(tmp_path):
    """The first box is in the blank margin, and the second is over text that the response never reached."""
    misplaced = (
        format_block("Text", (0.7, 0, 1, 0.1), "Upper")
        + format_block("Text", (0, 0.5, 1, 1), "half.")
        + "<x_0.0><y_0.5>Lo"
    )
    halves = {
        (True, False): format_block("Text", (0, 0, 1, 0.5), "Upper half."),
        (False, True): format_block("Text", (0, 0.5, 1, 1), "Lower half."),
    }
    row, _ = infer_page(
        tmp_path,
        lambda request: halves.get(detect_ink_in_halves(request)) or build_completion(misplaced, "length"),
        ALL_REPAIRS,
    )
    assert (build_prediction(row, "nemotron").markdown, row["finish_reason"]) == ("Upper half.\n\nLower half.", "stop")


@pytest.mark.parametrize(("finish_reason", "expected_status"), [("length", "ok"), ("stop", "partial")])
def test_text_invented_in_a_masked_region_is_dropped(tmp_path, finish_reason, expected_status):
    """If the text was real and its box misplaced, only a later request can recover it. Without one, it is flagged."""
    invented = "".join(
        format_block("Text", (0.1, index / 10, 0.3, index / 10 + 0.05), str(index)) for index in (1, 2, 3)
    )
    responses = iter(
        [
            build_completion(format_block("Text", (0, 0, 1, 0.5), "Top."), "length"),
            build_completion(invented + format_block("Text", (0, 0.5, 1, 0.7), "Middle."), finish_reason),
            format_block("Text", (0, 0.7, 1, 1), "Bottom."),
        ]
    )
    row, _ = infer_page(tmp_path, lambda _: next(responses), ALL_REPAIRS)
    prediction = build_prediction(row, "nemotron")
    assert prediction.markdown == "Top.\n\nMiddle." + "\n\nBottom." * (finish_reason == "length")
    assert (prediction.status, invented in prediction.raw_out) == (expected_status, True)


@pytest.mark.parametrize(("name", "is_misplaced"), [("earnings", True), ("olmo2-pg4", False), ("openstax", False)])
def test_misplaced_boxes_are_detected_in_recorded_responses(shared, name, is_misplaced):
    [pdf] = shared.glob(f"data/olmocr/sample_data/pdfs/{name}*.pdf")
    view = View.from_image(pymupdf.open(pdf)[0].get_pixmap(dpi=150).pil_image())
    recording = json.loads((shared / f"data/vllm/page_{name}.json").read_text())
    elements = grammar.decode(recording["response"]["choices"][0]["message"]["content"]).elements
    assert {_has_misplaced_boxes(view, elements[:count]) for count in range(1, len(elements))} == {is_misplaced}


def test_truncated_response_without_boxes_is_read_in_halves(tmp_path):
    def script(request):
        halves = {(True, False): "Upper half.", (False, True): "Lower half."}
        return halves.get(detect_ink_in_halves(request)) or build_completion("Upper ha", "length")

    row, requests = infer_page(tmp_path, script, ALL_REPAIRS, protocol="markdown")
    assert (build_prediction(row, "markdown").markdown, row["finish_reason"]) == ("Upper half.\n\nLower half.", "stop")
    assert "repetition_detection" not in requests[0].body
