"""Decode responses of the real models, recorded by third parties."""

import json
import re
from collections import Counter
from html import unescape

import pytest

from tests.open_weights.normalization import normalize_markdown
from tests.postprocess.replies import build_prediction

DIRECTORY_BY_PROTOCOL = {
    "chandra": "chandra-2",
    "dots": "dots",
    "infinity": "infinity-parser2",
    "lightonocr": "lightonocr-3",
    "deepseek": "deepseek-ocr",
    "olmocr": "olmocr-2",
    "mineru": "mineru",
}
# Protocol syntax that is not page text. Like Chandra's client, parseproof drops a picture's description in a header.
SYNTAX_PATTERN_BY_PROTOCOL = {
    "chandra": r'<img alt="GPO logo"[^>]*>|<img alt="|" data-bbox="[^>]*>',
    "lightonocr": r"!\[\w+\]\([\d,]+\)",
    "deepseek": r"<\|ref\|>.*?<\|/det\|>|<｜end▁of▁sentence｜>",
    "olmocr": r"(?s)\A---.*?---",
}


def read_recordings(directory, protocol):
    """Yield each response with its image size and the vendor's Markdown, or None where those were not recorded."""
    for path in sorted(directory.glob("*.raw.txt")):
        vendor_path = path.with_name(path.name.replace(".raw.", ".vendor_markdown."))
        pages = [
            re.split(r"<--- Page Split --->", file.read_text()) if file.exists() else [None]
            for file in (path, vendor_path)
        ]
        for raw, text in zip(*pages, strict=True):
            if raw.strip():
                # Remove a shell command that was pasted into one recording.
                yield raw, None, text and re.sub(r"python run_dpsk.*", "", text)
    raw = json.loads(next(directory.glob("opb_*.json")).read_text())["raw"]
    if protocol == "olmocr":  # only the client's result was saved
        fields = "".join(f"{key}: {value}\n" for key, value in list(raw.items())[:5])
        yield f"---\n{fields}---\n{raw['natural_text']}", None, raw["natural_text"]
    elif protocol == "mineru":
        yield json.dumps(raw["blocks"]), None, raw["markdown"]
    else:
        response = raw["completion"]["choices"][0]["message"]["content"] if "completion" in raw else raw["raw"]
        by_block = "\n\n".join(block["markdown"] for block in raw["blocks"]) if protocol == "chandra" else None
        yield response, raw.get("image_size"), raw.get("markdown", by_block)


def count_words(text):
    return Counter(re.findall(r"[^\W_]+", unescape(re.sub(r"</?[a-z][^<>]*>", " ", text))))


def count_response_words(protocol, response):
    if protocol in SYNTAX_PATTERN_BY_PROTOCOL:
        return count_words(re.sub(SYNTAX_PATTERN_BY_PROTOCOL[protocol], " ", response))
    strings = re.findall(r'"(?:text|content)": ("(?:[^"\\]|\\.)*")', response)  # one of the lists is not closed
    return count_words(" ".join(map(json.loads, strings)))


@pytest.mark.parametrize("protocol", DIRECTORY_BY_PROTOCOL)
def test_recorded_response_loses_no_word_and_matches_vendor_markdown(shared, protocol):
    compared_count = 0
    for response, size, reference in read_recordings(
        shared / "data/parsers" / DIRECTORY_BY_PROTOCOL[protocol], protocol
    ):
        actual = build_prediction(response, "parsebench", protocol, image_size=size)
        assert actual.blocks
        assert count_response_words(protocol, response) - count_words(actual.markdown) == Counter()
        if reference is not None:
            assert normalize_markdown(actual.markdown) == normalize_markdown(reference)
            compared_count += 1
    assert compared_count or protocol == "lightonocr"  # no vendor Markdown was recorded for it
