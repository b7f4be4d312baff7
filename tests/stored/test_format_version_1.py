"""Records of format version 1 are read without loss. Never regenerate the stored files; add new ones instead."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from docs.generate import find_record_types
from tests.inference.run import InferenceRun
from tests.support.server import ScriptedServer

DIRECTORY = Path(__file__).parent
# Intermediate files that `convert` 0.2 passed between its jobs. They contain no response or result, and `convert`
# derives the same data from the input documents, so they have no reader.
REMOVED_FORMATS = ("SourceDocument", "TextLayer")
ROWS = [
    row
    for row in map(json.loads, (DIRECTORY / "version-1.jsonl").read_text().splitlines())
    if row["format"] not in REMOVED_FORMATS
]


def contains_fields(actual, expected):
    if isinstance(expected, dict):
        return all(key in actual and contains_fields(actual[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(contains_fields, actual, expected, strict=True))
    return actual == expected


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["format"])
def test_version_1_record_round_trips(row):
    record = msgspec.json.decode(json.dumps(row["value"]), type=find_record_types()[row["format"]])
    assert contains_fields(json.loads(msgspec.json.encode(record)), row["value"])


def test_version_1_journal_is_reused(tmp_path):
    with ScriptedServer() as server:
        run = InferenceRun(tmp_path, server.url, images=[b"a page"])
        (journal := tmp_path / "sample/scripted/journal").mkdir(parents=True)
        shutil.copy(DIRECTORY / "journal-1.jsonl", journal / f"{run.digests[0][:2]}.jsonl")
        run.run_inference("single")
    assert server.request_count == 0
    assert run.read_exported_rows("single", "direct")[0]["raw_out"] == "Stored by the first version."
