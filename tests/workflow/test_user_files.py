"""No command deletes or replaces a file that parseproof did not write."""

import json
import shutil
from base64 import urlsafe_b64encode

import pytest

from parseproof.cli import main
from tests.support.saved import TABLE, write_predictions, write_tables_dataset
from tests.support.workflow import parseproof, run_snakemake

pytestmark = pytest.mark.workflow

CONFIG = {
    "model": "saved",
    "benchmark": "tables",
    "benchmarks": {"tables": {"suite": "pulsebench", "path": "data"}},
    "models": {"saved": {"predictions": "predictions"}},
}
SCORE_TARGET = "results/tables/saved/single/score"
SCORE_COMMAND = ("score", "pulsebench", "--data", "data", "--predictions", "predictions", "--output", "out")


def write_inputs(directory):
    write_tables_dataset(directory / "data")
    write_predictions(directory / "predictions")
    (directory / "test-config.json").write_text(json.dumps(CONFIG))
    return directory


def write_user_files(directory, *names):
    paths = [directory / name for name in names]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # it can be a hard link into the shared run
        path.write_text("user content")
    return paths


def are_unchanged(paths):
    return all(path.read_text() == "user content" for path in paths)


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory):
    directory = write_inputs(tmp_path_factory.mktemp("finished"))
    parseproof("run", cwd=directory, config=CONFIG)
    return directory


@pytest.fixture
def working_directory(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "work", symlinks=True)


def test_run_and_snakemake_reject_a_new_directory_with_user_files(tmp_path):
    names = ("results/overview/my-notes.txt", "results/single/score/mine.csv", "results/complete.json")
    paths = write_user_files(write_inputs(tmp_path), *names)
    result = parseproof("run", cwd=tmp_path, config=CONFIG, check=False)
    snakemake_result = run_snakemake("--no-hooks", cwd=tmp_path, check=False)
    assert (result.returncode, snakemake_result.returncode) == (1, 1)
    assert all(name in result.output and name in snakemake_result.stderr for name in names), result.output
    assert result.output.endswith("Move them, or use another working directory.\n")
    assert are_unchanged(paths)
    assert not (tmp_path / "resources/catalogs").exists()


def test_file_added_to_a_score_directory_blocks_the_rerun_until_it_is_moved(working_directory):
    (path,) = write_user_files(working_directory, f"{SCORE_TARGET}/report_files/.notes")
    (working_directory / "predictions/one.html").write_text(TABLE.replace("Apples", "Pears"))
    assert ".notes" in run_snakemake(SCORE_TARGET, cwd=working_directory, check=False).stderr
    assert are_unchanged([path])
    path.unlink()
    shutil.rmtree(working_directory / ".snakemake")
    assert run_snakemake(SCORE_TARGET, cwd=working_directory).returncode == 0


def test_outputs_of_a_killed_job_are_replaced(working_directory):
    """Simulate the state after SIGKILL: Snakemake's marker for an incomplete output, and no receipt."""
    (working_directory / SCORE_TARGET / "receipt.json").unlink()
    (working_directory / ".snakemake/incomplete" / urlsafe_b64encode(SCORE_TARGET.encode()).decode()).write_text("{}")
    parseproof("run", SCORE_TARGET, cwd=working_directory, config=CONFIG)
    assert (working_directory / SCORE_TARGET / "receipt.json").exists()


def test_file_added_while_earlier_jobs_run_is_preserved(working_directory):
    path = working_directory / "results/overview/notes.txt"
    command = ["sh", "-c", f"printf 'user content' > {path}; echo text", "{file}"]
    config = CONFIG | {"model": "writer", "models": {"writer": {"command": command, "revision": "1"}}}
    for _ in range(2):
        result = parseproof("run", cwd=working_directory, config=config, check=False)
        assert (result.returncode, "notes.txt" in result.output) == (1, True), result.output
        assert are_unchanged([path])


def test_edited_script_invalidates_the_score_and_is_run_again(working_directory, capsys):
    script = working_directory / "parse.sh"
    script.write_text(f"echo '{TABLE}'")
    config = CONFIG | {"models": {"saved": {"command": ["sh", "parse.sh", "{file}"], "revision": "1"}}}
    parseproof("run", SCORE_TARGET, cwd=working_directory, config=config)
    summary = working_directory / SCORE_TARGET / "summary.json"
    assert json.loads(summary.read_text())["overall"] == 100
    script.write_text(f"echo '{TABLE.replace('Apples', 'Pears')}'")
    assert main(["compare", str(summary.parent)]) == 0
    assert "parse.sh has changed" in capsys.readouterr().out
    parseproof("run", SCORE_TARGET, cwd=working_directory, config=config)
    assert json.loads(summary.read_text())["overall"] < 100


def test_score_output_keeps_user_files_and_fails_the_gate_when_stale(tmp_path, capsys):
    parseproof(*SCORE_COMMAND, cwd=write_inputs(tmp_path))
    output, baseline = tmp_path / "out", tmp_path / "baseline"
    shutil.copytree(output, baseline)
    paths = write_user_files(output, "notes.txt", "report_files/notes.txt")
    gate_command = ["compare", str(baseline), str(output), "--max-drop", "100"]
    assert main(gate_command) == 0

    (tmp_path / "predictions/one.html").write_text(TABLE.replace("Apples", "Pears"))
    assert main(gate_command) == 3
    assert "B is out of date" in capsys.readouterr().err
    parseproof(*SCORE_COMMAND, cwd=tmp_path)
    assert main(gate_command) == 0

    paths += write_user_files(output, "pages.csv")
    assert "pages.csv: it was edited" in parseproof(*SCORE_COMMAND, cwd=tmp_path, check=False).output
    assert are_unchanged(paths)


@pytest.mark.parametrize("name", ["comparison.json", "report.html", "report_files/A/pages-0.js"])
def test_compare_replaces_only_its_own_unedited_report(finished_run, tmp_path, name):
    command = ["compare", *[str(finished_run / SCORE_TARGET)] * 2, "--output", str(tmp_path)]
    paths = write_user_files(tmp_path, name, "notes.txt", "report_files/A/image-mine.jpg")
    assert (main(command), are_unchanged(paths)) == (1, True)
    paths[0].unlink()
    assert (main(command), main(command), are_unchanged(paths[1:])) == (0, 0, True)
    (tmp_path / ".parseproof-files.json").unlink()  # release 0.3 wrote no manifest
    assert main(command) == 0
    write_user_files(tmp_path, name)
    assert (main(command), are_unchanged(paths)) == (1, True)


def test_postprocess_replaces_only_its_own_predictions_of_the_same_pages(tmp_path):
    direct, output = tmp_path / "direct.jsonl", tmp_path / "predictions.jsonl"
    rows = [json.dumps({"key": key, "raw_out": "Text"}) + "\n" for key in "ab"]
    direct.write_text("".join(rows))
    command = ["postprocess", "--protocol", "markdown", "--direct", str(direct), "--output"]
    assert main([*command, str(direct)]) == 1
    assert main([*command, str(output)]) == main([*command, str(output)]) == 0
    direct.write_text(rows[0])
    assert main([*command, str(output)]) == 1
    assert len(output.read_text().splitlines()) == 2


def test_tlag_replaces_only_its_own_output(tmp_path):
    write_predictions(tables := tmp_path / "tables")
    command = ["tlag", "--gt", str(tables), "--pred", str(tables), "--output"]
    assert main([*command, str(tables / "one.html")]) == 1
    assert main([*command, str(tmp_path / "out.json")]) == main([*command, str(tmp_path / "out.json")]) == 0


def test_archive_and_restore_keep_user_files(finished_run, tmp_path):
    paths = write_user_files(tmp_path, "existing.tar.gz")
    archive = ["archive", str(finished_run / "results"), "--output"]
    assert (main([*archive, str(paths[0])]), main([*archive, str(tmp_path / "run.tar.gz")])) == (1, 0)
    (tmp_path / "out/bundle").mkdir(parents=True)
    (tmp_path / "out/bundle/bundle.json").write_text('{"runs": [], "files": {}}')
    paths += write_user_files(tmp_path, f"out/{SCORE_TARGET}/notes.txt")
    assert main(["restore", str(tmp_path / "run.tar.gz"), "--output", str(tmp_path / "out")]) == 1
    assert are_unchanged(paths)
