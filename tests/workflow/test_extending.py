"""The examples of docs/extending.md, and the wheel."""

import json
import os
import re
import subprocess
import sys

import pymupdf
import pytest

from parseproof.inference.check_page import CHECK_PAGE_LINES
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.runs.verify import verify_directory
from tests.pages.files import PROSE, write_pdf
from tests.support.server import CHECK_PAGE, ScriptedServer, build_completion
from tests.support.workflow import ENVIRONMENT, WITHOUT_CONDA, build_endpoint_config

pytestmark = pytest.mark.workflow

EXTENDING_DOC = (WORKFLOW_DIRECTORY / "docs/extending.md").read_text()
NO_INSPECTION = {"blank": False, "rotation": False}  # its environment is slow to build


def run_command(*command, cwd):
    result = subprocess.run(command, cwd=cwd, env=os.environ | ENVIRONMENT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_custom_parser_and_benchmark_each_need_one_directory_and_one_entry(tmp_path):
    files = dict(re.findall(r"^`([\w/.]+)`:\n\n```\w+\n(.*?)```", EXTENDING_DOC, re.MULTILINE | re.DOTALL))
    assert sum(text.count("\n") for name, text in files.items() if name.startswith("boxes")) < 40
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "data").mkdir()
    with pymupdf.open() as document:
        document.new_page().insert_text((72, 72), "one two three four")
        document.save(tmp_path / "data/count.pdf")
    (tmp_path / "data/count.txt").write_text("one two three four")

    def respond(request):
        if request.image == CHECK_PAGE:
            return json.dumps([{"box": [0, 0, 1, 1], "text": " ".join(CHECK_PAGE_LINES)}])
        response = json.dumps([{"box": [0, 0, 1, 1], "text": "one two three"}])
        return response if request.body["temperature"] else build_completion("[", "length")

    target = "results/words/mine/single/score"
    with ScriptedServer(respond, name="my-model", reads_check_page=False) as server:
        (tmp_path / "boxes.yaml").write_text(files["boxes.yaml"].replace("8000", str(server.port)))
        command = [sys.executable, "-m", "parseproof", "run", target, "--configfile", "words.yaml", "boxes.yaml"]
        run_command(*command, *WITHOUT_CONDA, cwd=tmp_path)
        original_summary = json.loads((tmp_path / target / "summary.json").read_text())
        scorer = tmp_path / "words/scorer.py"
        scorer.write_text(scorer.read_text().replace("markdown.split()", "markdown.split()[:2]"))
        assert (
            f"{scorer} has changed" in verify_directory(tmp_path / "results").errors[tmp_path / target / "receipt.json"]
        )
        run_command(*command, *WITHOUT_CONDA, cwd=tmp_path)
    edited_summary = json.loads((tmp_path / target / "summary.json").read_text())
    assert (original_summary["overall"], edited_summary["overall"]) == (75, 50)
    assert original_summary["scorer"] != edited_summary["scorer"]
    assert [(request.size, request.image[1:4]) for request in server.requests[1:]] == [((1653, 2339), b"PNG")] * 2


@pytest.mark.long
def test_workflow_can_be_imported_as_a_module(tmp_path):
    (tmp_path / "parseproof").symlink_to(WORKFLOW_DIRECTORY)
    (tmp_path / "Snakefile").write_text(re.search(r"```python\n(module .*?)```", EXTENDING_DOC, re.DOTALL)[1])
    target, options = "resources/catalogs/sample.jsonl", ["--cores", "2", *WITHOUT_CONDA]
    assert "parseproof_infer_shard" in run_command(
        sys.executable, "-m", "snakemake", "-n", "results/single/score", *options, cwd=tmp_path
    )
    run_command(sys.executable, "-m", "snakemake", target, *options, cwd=tmp_path)
    assert "parsebench_00000" in (tmp_path / target).read_text()


@pytest.mark.parametrize(("benchmark", "mode"), [("sample-pulsebench", "single"), ("sample", "triple")])
def test_wheel_works_outside_the_checkout(tmp_path, benchmark, mode):
    """In a new environment with the declared dependencies alone, and with the stages' real environments."""
    uv = [sys.executable, "-m", "uv", "--quiet"]
    run_command(*uv, "build", "--wheel", "--out-dir", tmp_path, WORKFLOW_DIRECTORY, cwd=tmp_path)
    run_command(*uv, "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    run_command(*uv, "pip", "install", "--python", "venv", *tmp_path.glob("*.whl"), cwd=tmp_path)
    parseproof, directory = tmp_path / "venv/bin/parseproof", tmp_path / "my work"
    directory.mkdir()

    score, selection = f"results/{mode}/score", ["--config", "limit=1", *["subsets=[table]"] * (benchmark == "sample")]
    output = run_command(parseproof, "run", score, "--benchmark", benchmark, *selection, cwd=directory)
    assert f"local on {benchmark} (partial)" in output
    summary = json.loads((directory / score / "summary.json").read_text())
    assert summary["overall"] > 50
    assert "Verified" in run_command(parseproof, "verify", ".", cwd=directory)
    assert "undecided" in run_command(parseproof, "compare", score, score, "--json", cwd=directory)

    prediction_options = ["--predictions", f"results/{mode}/predictions.jsonl.gz", *selection]
    run_command(parseproof, "score", benchmark, "--output", "my score", *prediction_options, cwd=directory)
    assert json.loads((directory / "my score/summary.json").read_text())["overall"] == summary["overall"]

    write_pdf(directory / "my documents/note.pdf", PROSE)
    with ScriptedServer() as server:
        (directory / "model.json").write_text(json.dumps(build_endpoint_config(server, repairs=NO_INSPECTION)))
        run_command(
            parseproof, "convert", "my documents", "--output", "out", "--configfile", "model.json", cwd=directory
        )
    assert "Apples" in (directory / "out/note.pdf.md").read_text()
