"""Data that release 0.3.0 (commit 7cefa41) wrote, in release-0.3/. These files are never regenerated.

working-directory.tar.gz has a two-page PDF, a config with one model entry for each kind of backend, and the journals of
a run and a conversion. bundle.tar.gz is an archive of the `endpoint` run, and so contains that release's source.
"""

import json
import os
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path

import msgspec
import pytest

from parseproof.cli import main
from parseproof.migrations.program_identity import compute_legacy_code_digest
from parseproof.provenance.code import hash_plugin_files
from parseproof.provenance.module_summary import summarize_module
from parseproof.storage import read_rows
from parseproof.storage.hashes import hash_bytes, hash_value
from parseproof.suites import load_suite_module
from tests.support.server import ScriptedServer
from tests.support.workflow import SERVER_COMMAND, parseproof

RELEASE_DIRECTORY = Path(__file__).with_name("release-0.3")
ANNOTATION_DIGESTS = json.loads((RELEASE_DIRECTORY / "annotation-digests.json").read_text())
CUSTOM_JOURNAL = "73fed88eff35b4b0"  # written with the custom parser in /srv/work/custom
MODES = {
    "endpoint": "triple",
    "markdown": "single",
    "vllm": "triple",
    "pipeline": "single",
    "command": "single",
    "script": "single",
    "custom": "single",
}


def extract_archive(name, directory):
    with tarfile.open(RELEASE_DIRECTORY / name) as archive:
        archive.extractall(directory, filter="data")
    return directory


@pytest.fixture
def server():
    with ScriptedServer(name="mine") as server:
        yield server


@pytest.fixture
def working_directory(tmp_path, server):
    """The stored directory, with its endpoints moved to `server`. vLLM's environment has only package metadata."""
    directory = extract_archive("working-directory.tar.gz", tmp_path / "work")
    config = json.loads((directory / "config.json").read_text())
    for name in ("endpoint", "markdown"):
        config["models"][name]["endpoint"] = server.url
    (directory / "config.json").write_text(json.dumps(config))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", directory / "engine"], check=True)
    return directory


def get_custom_journal_name(code_digest):
    return hash_value({"parser": "custom", "code": code_digest, "packages": {}})[:16]


@pytest.fixture(scope="module")
def release_source(tmp_path_factory):
    """The directory that contains release 0.3.0's `parseproof` package."""
    bundle = extract_archive("bundle.tar.gz", tmp_path_factory.mktemp("bundle"))
    return next(path.parents[2] for path in bundle.rglob("parseproof/provenance/code.py"))


def run_release_code(release_source, script, *arguments):
    environment = os.environ | {"PYTHONPATH": str(release_source)}
    return subprocess.check_output([sys.executable, "-c", script, *arguments], env=environment, text=True)


def relocate_custom_journal(directory, release_source):
    """Give the custom parser's journal the name that 0.3.0's own code computes for a parser in `directory`."""
    script = "import sys; from parseproof.provenance.code import code_digest; print(code_digest(sys.argv[1])[:16])"
    code_digest = run_release_code(release_source, script, directory / "custom")
    journals = directory / "results/journal"
    (journals / CUSTOM_JOURNAL).rename(journals / get_custom_journal_name(code_digest.strip()))


def run_models(directory, modes):
    targets = [f"results/ferry/{model}/{mode}/predictions.jsonl.gz" for model, mode in modes.items()]
    environment = {"SERVER_COMMAND": shlex.join(SERVER_COMMAND)}
    parseproof("run", *targets, "--configfile", "config.json", cwd=directory, conda=True, env=environment)


def count_sent_requests(directory, model):
    (receipt,) = directory.glob(f"results/ferry/{model}/shards/*/*.receipt.json")
    return json.loads(receipt.read_text())["facts"]["requests_sent"]


def read_responses(directory, model):
    return [row["raw_out"] for row in read_rows(directory / f"results/ferry/{model}/direct.jsonl.gz", dict)]


def pop_stored_responses(directory, models):
    """Return each model's stored responses, and delete its run so that only the journals remain."""
    responses = {model: read_responses(directory, model) for model in models}
    for path in directory.glob("results/ferry/*/direct.jsonl.gz"):
        path.unlink()
    return responses


@pytest.mark.workflow
def test_stored_journals_repeat_no_request(working_directory, server, release_source, tmp_path):
    relocate_custom_journal(working_directory, release_source)
    expected = pop_stored_responses(working_directory, MODES)
    run_models(working_directory, MODES)
    assert {model: count_sent_requests(working_directory, model) for model in MODES} == dict.fromkeys(MODES, 0)
    assert {model: read_responses(working_directory, model) for model in MODES} == expected
    assert server.request_count == server.check_page_count == 0

    # The first run migrated the custom parser's journal, so its directory can now be moved and renamed.
    (working_directory / "custom").rename(tmp_path / "moved")
    config = json.loads((working_directory / "config.json").read_text())
    config["models"]["custom"]["protocol"] = str(tmp_path / "moved")
    (working_directory / "config.json").write_text(json.dumps(config))
    pop_stored_responses(working_directory, [])
    run_models(working_directory, {"custom": "single"})
    runtime = json.loads((working_directory / "resources/models/custom/runtime.json").read_text())
    assert runtime["program"]["folder"] == str(tmp_path / "moved")
    assert count_sent_requests(working_directory, "custom") == 0
    assert read_responses(working_directory, "custom") == expected["custom"]


def test_recomputed_custom_identity_matches_stored_journal(tmp_path):
    directory = extract_archive("working-directory.tar.gz", tmp_path) / "custom"
    digests = {f"/srv/work/custom/{path.name}": digest for path, digest in hash_plugin_files(str(directory)).items()}
    code_digest = compute_legacy_code_digest(digests, summarize_module(directory / "parser.py").imports)
    assert get_custom_journal_name(code_digest) == CUSTOM_JOURNAL


@pytest.mark.workflow
def test_stored_conversion_journal_repeats_no_request(working_directory, server):
    options = ["--model", "endpoint", "--output", "converted", "--configfile", "config.json"]
    parseproof("convert", "documents/ferry.pdf", *options, cwd=working_directory, conda=True, check=False)
    assert (working_directory / "converted/ferry.pdf.md").read_text().count("Apples") == 2
    assert server.request_count == server.check_page_count == 0


@pytest.mark.parametrize("suite", ANNOTATION_DIGESTS)
def test_annotation_digests_are_unchanged(suite, release_source, tmp_path):
    """Scores are comparable only if these are equal, so the keys that `load_rules` returns cannot be renamed."""
    script = (  # the input is the release's own sample set, because the current one can differ
        f"import pathlib, sys; from parseproof.suites.{suite}.sample import write_sample; "
        "write_sample(pathlib.Path(sys.argv[1]))"
    )
    run_release_code(release_source, script, tmp_path)
    pages = [page for page in load_suite_module(suite, "pages").list_pages(tmp_path) if not page.part_of]
    rules = load_suite_module(suite, "scorer").load_rules(tmp_path, pages)
    digests = {key: hash_bytes(msgspec.json.encode(value, order="deterministic")) for key, value in rules.items()}
    assert hash_value(digests) == ANNOTATION_DIGESTS[suite]


@pytest.mark.workflow
def test_stored_bundle_is_verified_and_restored(working_directory, tmp_path):
    assert main(["verify", str(extract_archive("bundle.tar.gz", tmp_path / "unpacked"))]) == 0
    options = ["--output", "restored", "--data", "documents"]
    result = parseproof("restore", RELEASE_DIRECTORY / "bundle.tar.gz", *options, cwd=working_directory, conda=True)
    assert "are identical" in result.output
