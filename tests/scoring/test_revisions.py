"""Golden tests: a scorer's results may change only when its `REVISION` is incremented."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest
from msgspec import structs

from parseproof import suites
from parseproof.document.block import Block
from parseproof.environments.build import read_packaged_pins
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import ScorerIdentity
from parseproof.planning.config import read_suite
from parseproof.planning.config_files import get_defaults
from parseproof.sample.pages import build_sample_pages
from parseproof.scoring.identity import get_comparable_identity
from parseproof.suites import load_suite_module

GOLDEN = Path(__file__).parent / "golden"
# The scorers' identities as version 0.2.0 stored them.
LEGACY_IDENTITIES = {
    "olmocr": ("olmOCR-Bench", "1 (KaTeX 0.16.21)", "e34b3d193997246a9e29b798eefe5810a8caebd951a6b7dde50619462a120f2e"),
    "omnidocbench": (
        "EvalScope legacy OmniDocBench",
        "1.14.1",
        "7bbe9cb74b18f8dc84075843d7114fb9f5b39992c47bde3c631da029736a4a5e",
    ),
    "parsebench": ("parse-bench", "1.0.4", "f3a3de8a04061dcf99899c796bd591b041c50474270b5eebf15e2b499600ab57"),
    "pulsebench": ("T-LAG", "594fbd0", "ce827af5a01a802efad58d6424f77265e7299fa72e18ad5751bf2cc0655dabf2"),
}
GOLDEN_SUITES = [*LEGACY_IDENTITIES, "truth", "omni_parse_bench"]


def build_default_scorer(suite):
    return load_suite_module(suite, "scorer").make_scorer(
        get_defaults(read_suite(suite).get("options", {})), "official", None
    )


def get_ground_truth_elements(page, number):
    for sample in build_sample_pages():
        if any(word in page.source.lower() for word in [sample.name, sample.name.split("-")[0] + " "]):
            return sample.elements
    return [[element] for sample in build_sample_pages() for element in sample.elements if element.table][number]


def generate_noisy_prediction(key, elements):
    """Return a prediction with elements dropped, misspelled, moved, mislabelled and duplicated."""
    rng, parts = random.Random(key), []
    for element in elements:
        texts = [element.markdown, element.table.html if element.table else element.text]
        if rng.random() < 0.5:
            texts = [re.sub(r"(?<=[ >])\d|(?<= )the ", "", text, count=3) for text in texts]
        label = rng.choice([element.label] * 6 + ["Text", "Table", "Figure", "Unheard-of"])
        copy_count = rng.choice([1] * 6 + [0, 2]) if len(elements) > 1 else 1
        parts += [(len(parts) + rng.choice([0, 0, 0, 3]), texts[0], Block(label, element.box, texts[1]))] * copy_count
    parts.sort(key=lambda part: part[0])
    return Prediction(key=key, markdown="\n\n".join(part[1] for part in parts), blocks=[part[2] for part in parts])


def get_measure_name(measure):
    """The `truth` suite pools its categories in one term, which therefore does not distinguish them."""
    return measure.category if measure.term in ((), ("overall",)) else "/".join(measure.term)


def score_sample(suite, scorer, root):
    root.mkdir()
    load_suite_module(suite, "sample").write_sample(root)
    pages = [page for page in load_suite_module(suite, "pages").list_pages(root) if not page.part_of]
    rules = load_suite_module(suite, "scorer").load_rules(root, pages)
    return {
        f"{page.source} {get_measure_name(measure)}": [round(measure.earned, 9), measure.possible]
        for number, page in enumerate(pages)
        for measure in scorer.score(
            rules[page.key], generate_noisy_prediction(page.key, get_ground_truth_elements(page, number))
        ).measures
    }


@pytest.mark.parametrize("suite", GOLDEN_SUITES)
def test_sample_scores_match_golden_file_of_revision(suite, tmp_path):
    """Never edit a file under golden/. When scores must change, increment REVISION and add a new file."""
    if suite == "olmocr" and not shutil.which("chromium"):
        pytest.skip("the maths tests need chromium on PATH")
    scorer = build_default_scorer(suite)
    scores = score_sample(suite, scorer, tmp_path / "sample")
    if suite == "olmocr":
        scorer.typesetter.close()
    golden = GOLDEN / f"{suite}-{scorer.identity.revision}.json"
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(value)}" for name, value in scores.items())
    (tmp_path / golden.name).write_text(f"{{\n{lines}\n}}\n")
    assert golden.exists(), f"check {tmp_path / golden.name}, and copy it into {GOLDEN}"
    assert scores == json.loads(golden.read_text())
    assert sum(0 < earned < possible for earned, possible in scores.values()) >= 3


@pytest.mark.parametrize("suite", LEGACY_IDENTITIES)
def test_version_0_2_identity_is_comparable_with_locked_environment(suite, monkeypatch):
    monkeypatch.setattr(suites, "version", read_packaged_pins(suite).pypi_versions.__getitem__)
    name, version, sha256 = LEGACY_IDENTITIES[suite]
    stored, current = (
        ScorerIdentity(name=name, version=version, origin="", sha256=sha256),
        build_default_scorer(suite).identity,
    )
    if suite == "parsebench":  # revision 2 passes the image size and rotations, which can change a layout score
        assert get_comparable_identity(stored) != get_comparable_identity(current)
        current = structs.replace(current, revision=1)
    assert get_comparable_identity(stored) == get_comparable_identity(current)
    for change in ({"revision": 2}, {"libraries": current.libraries | {"rapidfuzz": "4.1.0"}}):
        assert get_comparable_identity(stored) != get_comparable_identity(structs.replace(current, **change))


def test_modified_version_0_2_score_is_not_comparable():
    edited = ScorerIdentity(name="T-LAG", version="594fbd0", origin="parseproof", sha256="0" * 64)
    assert get_comparable_identity(edited)["revision"] is None
