"""config/reference.yaml from end to end, as a simulation: the pages are generated, and the server is scripted."""

import json
import os
import shutil
from pathlib import Path

import pytest

from benchmarks.parsebench_set import OFFICIAL_COUNTS, write_dataset
from parseproof.planning.config import load_config
from parseproof.storage.hashes import hash_bytes
from tests.parsebench.checkout import REVISIONS, get_clone, make_checkout
from tests.support.hub import Hub, read_tree
from tests.support.workflow import create_environments_directory, parseproof
from tests.vllm.fakes import H100, build_gpu_probe, build_model_files, write_fake_vllm_wheels

PUBLISHED_SCORES = {"single": 72.72, "double": 74.88, "triple": 75.14, "triple-union": 75.20}
IS_FULL_RUN = bool(os.environ.get("FULL_REFERENCE"))
MODES = list(PUBLISHED_SCORES) if IS_FULL_RUN else ["triple"]
CONFIG_FILES = ["config/reference.yaml"] if IS_FULL_RUN else ["config/reference.yaml", "config/smoke.yaml"]

pytestmark = [pytest.mark.workflow, pytest.mark.timeout(3600)]
SCORERS = [
    "substitute",
    pytest.param("pinned", marks=pytest.mark.parsebench),
]


@pytest.fixture(scope="module", params=SCORERS)
def scorer_overrides(request, tmp_path_factory):
    """The pinned commit needs only another `repo`, so its `revision` stays that of config/reference.yaml."""
    if request.param == "pinned":
        return {"repo": get_clone()}
    repository = tmp_path_factory.mktemp("scorer")
    return {"repo": str(repository), "revision": make_checkout(repository, 241)}


@pytest.fixture(scope="module")
def run_directory(tmp_path_factory, scorer_overrides):
    """Run the workflow. The hub has 2,078 pages, and FULL_REFERENCE=1 parses all of them in every mode."""
    root = tmp_path_factory.mktemp("reference")
    write_dataset(root / "set")
    weights = build_model_files(root / "wheels")
    overrides = {
        "benchmarks": {"parsebench": {"scorer": scorer_overrides}},
        "models": {
            "nemotron": {
                "weights": {"sha256": {"model.safetensors": hash_bytes(weights["model.safetensors"])}},
                "server": {
                    "environment": "core",
                    "versions": {"python": None},  # the `core` lock has a newer Python than vLLM's
                    "requirements": str(write_fake_vllm_wheels(root / "wheels")),
                    "gpu_probe": build_gpu_probe(H100),
                },
            }
        },
    }
    default_config = load_config()
    dataset, model = default_config["benchmarks"]["parsebench"], default_config["models"]["nemotron"]["weights"]
    with Hub() as hub:
        hub.add("dataset", dataset["repo"], dataset["revision"], read_tree(root / "set"))
        hub.add("model", model["repo"], model["revision"], weights | {"reference/run.py": b"", "plugin.whl": b""})
        arguments = ["run", *(f"results/{mode}/score" for mode in MODES), "--configfile", *CONFIG_FILES]
        environment = hub.get_variables(root / "huggingface") | {"CUDA_VISIBLE_DEVICES": "0"}
        create_environments_directory(root / ".snakemake/conda")
        parseproof(*arguments, cwd=root, config=overrides, conda=IS_FULL_RUN, env=environment)
    yield root
    vllm_environment = Path(
        read_json_file(root / "resources/models/nemotron/runtime.json")["launch"]["python"]
    ).parents[1]
    shutil.rmtree(vllm_environment)
    vllm_environment.with_suffix(".lock").unlink()


def read_json_file(path):
    return json.loads(path.read_bytes())


@pytest.mark.parametrize("mode", MODES)
def test_all_pages_are_scored_and_published_score_is_separate(run_directory, mode):
    summary = read_json_file(run_directory / "results" / mode / "score/summary.json")
    page_count = 2078 if IS_FULL_RUN else 7
    assert (summary["model"], summary["benchmark"], summary["partial"]) == ("nemotron", "parsebench", not IS_FULL_RUN)
    assert (summary["pages"]["total"], summary["pages"]["scored"]) == (page_count, page_count)
    assert summary["expected"]["overall"] == PUBLISHED_SCORES[mode] != pytest.approx(summary["overall"], abs=1)
    if IS_FULL_RUN:
        assert {name: category["count"] for name, category in summary["categories"].items()} == OFFICIAL_COUNTS


def test_summary_identifies_the_fetched_scorer(run_directory, scorer_overrides):
    scorer = read_json_file(run_directory / "results/triple/score/summary.json")["scorer"]
    expected_commit = scorer_overrides.get("revision", REVISIONS["9af4102e"])
    assert (scorer["origin"], scorer["version"]) == (scorer_overrides["repo"], expected_commit)


def test_summary_lists_differences_from_reference(run_directory, scorer_overrides):
    summary = read_json_file(run_directory / "results/triple/score/summary.json")
    assert {difference.partition(":")[0] for difference in summary["differences"]} - {"keys"} == {
        *(f"benchmark.scorer.{key}" for key in scorer_overrides),
        "model.server.environment",
        "model.server.gpu_probe",
        "model.server.requirements",
        "model.server.versions.python",
        "model.weights.sha256.model.safetensors",
    }
    assert any("not the reference" in note for note in summary["notes"])


def test_one_server_runs_all_modes_and_receipt_records_gpu(run_directory):
    [receipt] = run_directory.glob("results/*/nemotron/shards/*/*.receipt.json")
    stats = json.dumps(read_json_file(receipt)["facts"])
    assert all(text in stats for text in ("NVIDIA H100 80GB HBM3", "--attention-config", "nemotron-parse"))
    assert read_json_file(run_directory / "results/contract.json")["software"]["vllm"] == "0.26.0"
    assert (
        read_tree(run_directory / "resources/models/nemotron/weights").keys()
        == build_model_files(run_directory / "wheels").keys()
    )
