"""Builds score directories from synthetic page scores with the real `write_score` step."""

import io

from PIL import Image

from parseproof.analysis.summary import write_score
from parseproof.formats.pages import PageImage
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import Measure, OfficialResult, PageScore, ScorerIdentity, Scoring
from parseproof.scoring.aggregate import compute_overall
from parseproof.storage import write_json, write_rows
from parseproof.storage.hashes import hash_bytes

SCORER = ScorerIdentity(name="ruler", version="1", origin="parseproof", sha256="5" * 64)


def make_page(key, earned, category="text", document=None, status="scored", **fields):
    measures = [] if earned is None else [Measure(category=category, term=(category,), earned=earned)]
    return PageScore(key=key, source=f"{key}.pdf", document=document or key, status=status, measures=measures, **fields)


def make_pages(scores, **fields):
    return [make_page(f"p{index:04}", earned, **fields) for index, earned in enumerate(scores)]


def make_score(directory, page_scores, predictions=None, scoring=None, **settings):
    """Write `directory`/score and return its path."""
    official = OfficialResult(overall=compute_overall(page for page in page_scores if page.status == "scored"))
    scoring_fields = {
        "scorer": SCORER,
        "engine": "official",
        "options": {},
        "annotations_sha256": "a" * 64,
        "official": official,
    }
    write_json(directory / "scoring.json", Scoring(**scoring_fields | (scoring or {})))
    write_rows(directory / "page_scores.jsonl", page_scores)
    if predictions is None:
        predictions = [Prediction(key=page.key, markdown=f"Text of {page.key}") for page in page_scores]
    write_rows(directory / "predictions.jsonl.gz", predictions)
    default_settings = {
        "benchmark": "bench",
        "title": "Bench",
        "model": "mine",
        "mode": "single",
        "selection": {},
        "notes": [],
    }
    inputs = (directory / name for name in ("page_scores.jsonl", "scoring.json", "predictions.jsonl.gz"))
    write_score(*inputs, directory / "score", **default_settings | settings)
    return directory / "score"


def make_manifest(directory, keys, size=(1200, 1600), mode="RGB", color="white"):
    """Write a manifest in which every page has the same single-color image."""
    Image.new(mode, size, color).save(image := io.BytesIO(), "JPEG" if mode == "RGB" else "PNG")
    data = image.getvalue()
    directory.mkdir(parents=True)
    (directory / "images.tar").write_bytes(data)
    location = {"archive": "images.tar", "offset": 0, "length": len(data), "media_type": "image/jpeg"}
    rows = [PageImage(key=key, width=size[0], height=size[1], sha256=hash_bytes(data), **location) for key in keys]
    write_rows(directory / "manifest.jsonl", rows)
    return directory / "manifest.jsonl"
