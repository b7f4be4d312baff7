"""Generated leaderboard files and published predictions, in upstream's formats."""

from collections import defaultdict
from random import Random

import msgspec
import yaml

from benchmarks.parsebench_set import generate_noisy_prediction
from tests.parsebench.checkout import run_git

DATASET_COMMIT, RESULTS_COMMIT = "d" * 40, "e" * 40
RESULTS_REPO = "example/results"
_HEADER = "Provider,Overall,Tables,Charts,Content_Faithfulness,Semantic_Formatting,Visual_Grounding,Cost_Per_Page"


def commit_leaderboard(root, scorer_commit, rows):
    """Commit a leaderboard whose `rows` are (name, pipeline, status, score, cents), and return the commit."""
    lines = [",".join([name, *[str(score)] * 6, str(cents)]) for name, _, _, score, cents in rows]
    entries = [
        {"provider": name, "status": status, "pipeline": pipeline, "results_revision": RESULTS_COMMIT}
        for name, pipeline, status, _, _ in rows
    ]
    header = {"results_repo": RESULTS_REPO, "data_revision": DATASET_COMMIT, "scored_with": scorer_commit}
    (root / "leaderboard").mkdir(exist_ok=True)
    (root / "leaderboard.csv").write_text("\n".join([_HEADER, *lines, ""]))
    (root / "leaderboard/results.yaml").write_text(yaml.safe_dump(header | {"rows": entries}))
    run_git(root, "add", "leaderboard", "leaderboard.csv")
    run_git(root, "commit", "--quiet", "--message=Add the leaderboard")
    return run_git(root, "rev-parse", "HEAD")


def generate_prediction(source, sample_page, error_rate):
    prediction = generate_noisy_prediction("", sample_page.elements, Random(source), error_rate)
    return msgspec.structs.replace(prediction, image_size=(875, 1240))


def pack_records(pipeline, records):
    """Return the repository files of `records`, which are (file stem, record) pairs, without raw responses."""
    files = defaultdict(bytes)
    for stem, record in records:
        fields = {name: value for name, value in record.items() if name != "raw_output"}
        files[f"results/{pipeline}/{stem}.jsonl"] += msgspec.json.encode(fields) + b"\n"
    return dict(files)
