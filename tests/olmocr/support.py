import json

from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import PageScore
from parseproof.suites.olmocr.pages import list_pages
from parseproof.suites.olmocr.saved import read_saved
from parseproof.suites.olmocr.scorer import load_rules


def make_rule(kind, **fields):
    return {"pdf": "a.pdf", "page": 1, "id": "one", "type": kind, **fields}


def is_passing(scorer, test, markdown):
    (measure,) = scorer.score({"tests": [test]}, Prediction(key="a", markdown=markdown)).measures
    return measure.earned == 1


def write_files(root, files):
    """Write `files` under `root`: strings verbatim, and lists as JSON Lines."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else "".join(json.dumps(row) + "\n" for row in content)
        (root / name).write_bytes(text.encode())
    return root


def score_directory(scorer, dataset_directory, prediction_directory):
    pages = {page.key: page for page in list_pages(dataset_directory)}
    rules = load_rules(dataset_directory, list(pages.values()))
    scores = []
    for prediction in read_saved(prediction_directory, list(pages.values()))[0]:
        page, verdict = pages[prediction.key], scorer.score(rules[prediction.key], prediction)
        page_fields = {"key": page.key, "source": page.source, "page": page.page, "document": page.document}
        scores.append(PageScore(**page_fields, status="scored", measures=verdict.measures, metrics=verdict.metrics))
    return scores
