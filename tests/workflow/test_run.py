"""One run of every mode against a scripted server, and what each kind of change then reruns."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from collections import Counter
from types import SimpleNamespace

import pytest

from parseproof.cli import main
from parseproof.formats.predictions import Prediction
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.storage import read_rows
from parseproof.storage.hashes import hash_tree
from tests.support.server import ScriptedServer, format_block, format_tabular
from tests.support.workflow import WITHOUT_CONDA, build_endpoint_config, parseproof

MODES = ("single", "double", "triple", "triple-union")
pytestmark = pytest.mark.workflow

TABLE_ROWS = [
    ["Item", "Count"],
    *([fruit, str(len(fruit))] for fruit in ("Apples", "Pears", "Figs", "Plums", "Cherries")),
]
CHART_TEMPLATE = '<chart type="bar">\ntitle: {}\n\n| Year | Value |\n| --- | --- |\n| 2024 | 7 |\n</chart>'
RUN_DIRECTORY = "results/sample/scripted"


def respond(request):
    """The detector finds the table and misses the chart. Each crop reads its region better than the page did."""
    if request.kind == "detection":
        return format_block("Table", (0.1, 0.1, 0.9, 0.2))
    if request.kind == "crop":
        width, height = request.size
        if width > 3 * height:
            return format_block("Table", (0.05, 0.1, 0.95, 0.9), format_tabular(*TABLE_ROWS))
        return format_block(
            "Chart", (0.05, 0.05, 0.95, 0.95), CHART_TEMPLATE.format("Read from the crop, with more words")
        )
    table_with_typo = format_block("Table", (0.1, 0.1, 0.9, 0.2), format_tabular(*TABLE_ROWS).replace("Figs", "Fogs"))
    return f"{table_with_typo}\n\n{format_block('Chart', (0.1, 0.4, 0.9, 0.9), CHART_TEMPLATE.format('Page'))}"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("a run")
    with ScriptedServer(respond) as server:
        config = build_endpoint_config(server)
        output = parseproof("run", "all", "--cores", "16", cwd=directory, config=config).output
        yield SimpleNamespace(
            directory=directory, server=server, config=config, output=output, request_count=server.request_count
        )


@pytest.fixture
def run_copy(run, tmp_path):
    return shutil.copytree(run.directory, tmp_path / "moved", symlinks=True)


def parse_planned_rules(output):
    return set(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE))


def read_markdown(run, mode):
    return next(read_rows(run.directory / "results" / mode / "predictions.jsonl.gz", Prediction)).markdown


def test_modes_share_one_job_and_repeat_no_request(run):
    request_counts = Counter((request.kind, request.digest) for request in run.server.requests[: run.request_count])
    assert set(request_counts.values()) == {1}
    assert len(list(run.directory.glob(f"{RUN_DIRECTORY}/shards/*/*.receipt.json"))) == 1
    assert "scripted on sample" in run.output
    assert "rule " not in run.output
    assert re.search(r"single +double +triple +triple-union", run.output)


def test_each_mode_has_its_own_markdown(run):
    single, double, triple, union = (read_markdown(run, mode) for mode in MODES)
    assert "Fogs" in single
    assert all("Figs" in text and "Fogs" not in text for text in (double, triple, union))
    from_crop = "<caption>Read from the crop"
    assert [from_crop in text for text in (single, double, triple, union)] == [False, True, False, True]


def test_run_writes_expected_files(run):
    summary = json.loads((run.directory / "results/triple/score/summary.json").read_text())
    assert list(summary)[:2] == ["benchmark", "model"]
    assert (summary["partial"], summary["pages"]["scored"]) == (False, summary["pages"]["total"])
    assert summary["duplicate_free"] is not None
    assert str((run.directory / "results/triple/score").readlink()) == "../sample/scripted/triple/score"
    assert len(list(run.directory.glob("resources/pages/sample/train/*.tar"))) == 5
    complete = json.loads((run.directory / "results/complete.json").read_text())
    assert {"contract.json", "triple/detection_predictions.jsonl.gz", "single/score/report.html"} < set(
        complete["outputs"]
    )
    assert '"source"' not in (run.directory / "resources/pages/sample/manifest.jsonl").read_text()


@pytest.mark.parametrize("target", ["all", pytest.param("results/double/score", marks=pytest.mark.long)])
def test_second_run_does_nothing(run, target):
    assert "Nothing to be done" in parseproof("run", target, cwd=run.directory, config=run.config).output


@pytest.mark.parametrize(
    ("edited_module", "upstream_rules"),
    [
        ("postprocess/charts.py", {"build_predictions"}),
        pytest.param("suites/parsebench/scorer.py", set(), marks=pytest.mark.long),
        (
            "inference/repairs.py",
            {"write_contract", "infer_shard", "export_pages", "export_mode", "build_predictions"},
        ),
    ],
)
def test_code_edit_reruns_only_downstream_rules(run, tmp_path, edited_module, upstream_rules):
    for name in ("scripts", "rules", "config", "envs"):
        shutil.copytree(WORKFLOW_DIRECTORY / name, tmp_path / name)
    shutil.copy(WORKFLOW_DIRECTORY / "Snakefile", tmp_path)
    with (tmp_path / "scripts/parseproof" / edited_module).open("a") as file:
        file.write("EDITED = True\n")
    command = [sys.executable, "-m", "snakemake", "-n", "results/single/score", "-s", tmp_path / "Snakefile"]
    (tmp_path / "config.json").write_text(json.dumps(run.config))
    command += ["--configfile", tmp_path / "config.json", *WITHOUT_CONDA]
    rules = parse_planned_rules(
        subprocess.run(command, cwd=run.directory, capture_output=True, text=True, check=True).stdout
    )
    assert rules - {"link_file", "link_score"} == {*upstream_rules, "score_pages", "write_score"}


def test_deleted_journal_reruns_inference(run, run_copy):
    """The responses came from a job that also covered other modes."""
    shutil.rmtree(run_copy / "results/journal")
    output = parseproof("run", "-n", "results/overview", "results/triple/score", cwd=run_copy, config=run.config).output
    assert output.count("rule infer_shard:") == 1


def test_changed_request_setting_reruns_inference(run):
    config = build_endpoint_config(run.server, passes={"page": {"sampling": {"temperature": 0.3}}})
    assert "infer_shard" in parse_planned_rules(
        parseproof("run", "-n", "results/single/score", cwd=run.directory, config=config).output
    )


@pytest.mark.long
def test_smoke_run_moves_links_and_preserves_full_run(run, run_copy):
    original_hashes = hash_tree(run_copy / RUN_DIRECTORY)
    parseproof("run", "results/single/score", "--config", "limit=1", "shards=2", cwd=run_copy, config=run.config)
    assert json.loads((run_copy / "results/single/score/summary.json").read_text())["partial"]
    assert not (run_copy / "results/triple/score").is_symlink()
    assert hash_tree(run_copy / RUN_DIRECTORY) == original_hashes


def test_verify_passes_after_run_is_moved(run_copy, capsys):
    assert (
        main(["verify", str(run_copy)])
        == main(["verify", str((run_copy / RUN_DIRECTORY).rename(run_copy.parent / "alone"))])
        == 0
    )
    assert "summaries: 4" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "corrupt_file", "message"),
    [
        ("direct.jsonl.gz", lambda path: path.write_bytes(b"other"), "direct.jsonl.gz has changed"),
        ("triple/crop_predictions.jsonl", lambda path: path.unlink(), "crop_predictions.jsonl is missing"),
        ("single/score/receipt.json", lambda path: path.unlink(), "summary.json has no receipt"),
        (
            "double/score/summary.json",
            lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | {"overall": 99.0})),
            "summary.json states overall as 99.0",
        ),
    ],
)
def test_verify_names_the_damaged_file(run_copy, capsys, name, corrupt_file, message):
    (run_copy / RUN_DIRECTORY / "complete.json").unlink()
    (run_copy / RUN_DIRECTORY / "receipts/complete.json").unlink()
    corrupt_file(run_copy / RUN_DIRECTORY / name)
    assert main(["verify", str(run_copy / RUN_DIRECTORY)]) == 1
    assert message in capsys.readouterr().out


def test_bundle_restores_without_server(run, run_copy, tmp_path):
    for mode in ("single", "double", "triple"):
        shutil.rmtree(run_copy / RUN_DIRECTORY / mode)
    (run_copy / RUN_DIRECTORY / "complete.json").unlink()
    (run_copy / RUN_DIRECTORY / "receipts/complete.json").unlink()
    assert main(["archive", str(run_copy / "results"), "--output", str(tmp_path / "run.tar.gz")]) == 0
    with tarfile.open(tmp_path / "run.tar.gz") as bundle:
        names = set(bundle.getnames())
    assert {"workflow/Snakefile", "workflow/envs/core.post-deploy.sh", "resources/pages/sample/manifest.jsonl"} < names

    request_count = run.server.request_count
    output = parseproof("restore", "run.tar.gz", "--output", "r{x}", cwd=tmp_path).output
    assert "predictions and scores are identical" in output
    assert run.server.request_count == request_count
    summary = f"{RUN_DIRECTORY}/triple-union/score/summary.json"
    assert (tmp_path / "r{x}" / summary).read_bytes() == (run_copy / summary).read_bytes()


@pytest.mark.long
def test_saved_predictions_reproduce_the_score(run, tmp_path):
    predictions_path = run.directory / "results/triple/predictions.jsonl.gz"
    parseproof(
        "score", "sample", "--predictions", predictions_path, "--output", "scored", "--name", "mine", cwd=tmp_path
    )
    expected, actual = (
        json.loads((path / "summary.json").read_text())
        for path in (predictions_path.with_name("score"), tmp_path / "scored")
    )
    assert (actual["overall"], actual["categories"]) == (expected["overall"], expected["categories"])
    assert actual["model"] == "mine"
    assert main(["verify", str(tmp_path / "scored")]) == main(["verify", str(tmp_path)]) == 0

    # Unlocking makes no score, so it must not copy the previous one from the working directory.
    arguments = ["--predictions", predictions_path, "--output", "scored", "--name", "mine", "--unlock"]
    assert parseproof("score", "sample", *arguments, cwd=tmp_path).output == "Unlocked working directory.\n"
    assert not (tmp_path / "scored/summary.json").exists()


def test_saved_responses_are_decoded_by_their_own_protocol(run, tmp_path):
    config = {"model": "again", "models": {"again": {"replies": str(run.directory / RUN_DIRECTORY)}}}
    parseproof("run", target := "results/triple/predictions.jsonl.gz", cwd=tmp_path, config=config)
    assert (tmp_path / target).read_bytes() == (run.directory / target).read_bytes()


def test_postprocess_reproduces_predictions(run, tmp_path):
    results, output = run.directory / "results", tmp_path / "again.jsonl.gz"
    files = ["--direct", results / "direct.jsonl.gz", "--crops", results / "triple/crop_predictions.jsonl"]
    assert main(["postprocess", *map(str, files), "--output", str(output)]) == 0
    assert output.read_bytes() == (results / "triple/predictions.jsonl.gz").read_bytes()


def test_predictions_do_not_depend_on_annotations(run, run_copy):
    for annotations in run_copy.glob("resources/samples/sample/*.jsonl"):
        annotations.unlink()
    shutil.rmtree(run_copy / RUN_DIRECTORY)
    steps = ["write_contract", "infer_shard", "export_pages", "export_mode", "build_predictions"]
    target = f"{RUN_DIRECTORY}/triple/predictions.jsonl.gz"
    parseproof("run", target, "--allowed-rules", *steps, cwd=run_copy, config=run.config)
    assert (run_copy / target).read_bytes() == (run.directory / target).read_bytes()


def test_failure_output_ends_with_the_fix(run, run_copy):
    config = build_endpoint_config(run.server, revision="2", api_key_env="A_VARIABLE_THAT_IS_NOT_SET")
    result = parseproof("run", "results/single/score", cwd=run_copy, config=config, check=False)
    assert result.returncode
    assert result.output.strip().endswith("Set it to the server's API key.")
    assert len(result.output.splitlines()) <= 10


def test_missing_path_error_has_no_traceback(tmp_path):
    config = {"benchmarks": {"parsebench": {"path": "nowhere"}}}
    result = parseproof("run", "results/parsebench/local/single/score", cwd=tmp_path, config=config, check=False)
    assert result.output.strip() == (
        f"error: `benchmarks.parsebench.path`: nowhere does not exist. A relative path starts from {tmp_path}. "
        "Correct the path."
    )
    assert "Traceback" not in result.output
