import pytest

from parseproof.cli.config_options import load_user_config
from parseproof.datasets.catalog import Selection, locate_dataset, select_pages
from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage
from parseproof.planning.config import load_config
from parseproof.planning.config_files import read_packaged_yaml
from parseproof.planning.parsers import read_parser
from parseproof.planning.plan import Plan
from parseproof.planning.reference import get_published_scores
from parseproof.planning.targets import Targets
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.runs.score_status import compute_entry_digests

ENDPOINT_ENTRY = {"endpoint": "http://127.0.0.1:1/v1", "revision": "1"}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"modle": "local"}, "`modle` is an unknown key. Did you mean `model`?"),
        ({"model": "nemotorn"}, "Did you mean `nemotron`?"),
        ({"modes": ["tripple"]}, "Did you mean `triple`?"),
        (
            {"models": {"local": {"concurency": 4}}},
            "`models.local.concurency` is an unknown key. Did you mean `concurrency`?",
        ),
        ({"models": {"nemotron": {"server": {"gpu": 2}}}}, "Did you mean `gpus`?"),
        ({"benchmarks": {"omnidocbench": {"options": {"match_metod": "no_split"}}}}, "Did you mean `match_method`?"),
        ({"limit": "three"}, "`limit`: 'three' is not of type"),
        ({"keys": "parsebench_00000"}, "Write it as [parsebench_00000]"),
        ({"models": {"mine": {"endpoint": ENDPOINT_ENTRY["endpoint"]}}}, "needs a `revision`"),
        ({"models": {"mine": {}}}, "has no backend"),
        ({"models": {"a": {"extends": "b"}, "b": {"extends": "a"}}}, "extends itself"),
        ({"models": {"../up": ENDPOINT_ENTRY}}, "a name of letters"),
        ({"benchmarks": {"triple": {"suite": "olmocr", "path": "."}}}, "is reserved"),
    ],
)
def test_invalid_config_error_names_the_cause(config, message):
    with pytest.raises(UserError) as error:
        load_config(config)
    assert message in str(error.value)


@pytest.mark.parametrize("entry", [{"endpoint": "https://me:secret@host/v1"}, {"api_key_env": "sk-secret"}])
def test_api_key_in_config_is_rejected_without_echo(entry):
    with pytest.raises(UserError) as error:
        load_config({"models": {"mine": ENDPOINT_ENTRY | entry}})
    assert "secret" not in str(error.value)


def test_extending_entry_changes_only_its_seed():
    plan = Plan(load_config({"models": {"again": {"extends": "nemotron", "seed": 2}}}))
    first, second = (plan.get_request_settings("sample", name) for name in ("nemotron", "again"))
    assert [request["sampling"].pop("seed") for request in first["passes"].values()] == [20261012] * 3
    assert [request["sampling"].pop("seed") for request in second["passes"].values()] == [2] * 3
    assert first == second


def test_markdown_protocol_defaults_to_benchmark_prompt():
    plan = Plan(
        load_config(
            {"models": {"mine": ENDPOINT_ENTRY, "custom": ENDPOINT_ENTRY | {"passes": {"page": {"prompt": "Read."}}}}}
        )
    )
    requests = {name: plan.get_request_settings(name, "mine")["passes"]["page"] for name in ("olmocr", "omnidocbench")}
    assert (len(requests["olmocr"]["prompt"]), requests["olmocr"]["image_first"]) == (599, False)
    assert (len(requests["omnidocbench"]["prompt"]), requests["omnidocbench"]["image_first"]) == (1408, True)
    assert plan.get_request_settings("olmocr", "custom")["passes"]["page"]["prompt"] == "Read."


@pytest.mark.parametrize(
    ("config", "target", "message"),
    [
        ({"models": {"mine": ENDPOINT_ENTRY}}, "results/sample/mine/double/score", "no crop pass. Use single."),
        ({"model": "granite-docling"}, "results/triple/score", "no detection pass. Use single or double."),
        ({}, "results/olmorc/local/single/score", "Did you mean `olmocr`?"),
        ({"limit": 1}, "results/sample/local/single/score", "Use the target results/sample-smoke/local/single/score."),
    ],
)
def test_invalid_target_error_names_the_fix(config, target, message):
    with pytest.raises(UserError) as error:
        Targets(Plan(load_config(config))).validate_targets([target])
    assert message in str(error.value)


def test_config_file_accepts_bom_and_crlf_and_rejects_duplicate_keys(tmp_path):
    path = tmp_path / "my config.yaml"
    path.write_bytes("\ufeffmodel: nemotron\r\nlimit: 3\r\n".encode())
    config = load_user_config(["--configfile", str(path), "all", "--config", "limit=2", "models={local: {seed: 5}}"])
    assert (config["model"], config["limit"], config["models"]["local"]["seed"]) == ("nemotron", 2, 5)
    path.write_text("limit: 1\nlimit: 2\n")
    with pytest.raises(UserError, match="line 2 repeats the key `limit`"):
        load_user_config(["--configfile", str(path)])


@pytest.mark.parametrize(
    ("selection", "expected"),
    [({"limit": 1}, "ac"), ({"subsets": ["chart"]}, "cd"), ({"keys": ["d", "b"]}, "bd"), ({"limit": 2}, "abcd")],
)
def test_page_selection_applies_limit_subsets_and_keys(selection, expected):
    categories = {"a": ["table"], "b": ["table"], "c": ["chart", "table"], "d": ["chart"]}
    pages = [CatalogPage(key=key, source=key, document=key, categories=names) for key, names in categories.items()]
    assert "".join(page.key for page in select_pages(pages, Selection(**selection))) == expected


@pytest.mark.parametrize("name", ["docs/table/report.pdf", "report.pdf", "report"])
def test_keys_accept_source_names(name):
    sources = {"a": "docs/table/report.pdf", "b": "docs/table/report.pdf", "c": "docs/other.pdf"}
    pages = [CatalogPage(key=key, source=source, document=source, categories=[]) for key, source in sources.items()]
    assert [page.key for page in select_pages(pages, Selection(keys=[name]))] == ["a", "b"]


def test_edited_config_yaml_differs_from_reference(monkeypatch):
    monkeypatch.setitem(
        read_packaged_yaml(WORKFLOW_DIRECTORY / "config/config.yaml"), "models", {"nemotron": {"seed": 7}}
    )
    plan = Plan(load_config(read_packaged_yaml(WORKFLOW_DIRECTORY / "config/reference.yaml")))
    assert get_published_scores(plan, "parsebench", "nemotron", "single")["differences"] == [
        "model.seed: 7 (reference: 20261012)"
    ]


def test_local_dataset_record_changes_with_its_files(tmp_path):
    (tmp_path / "data").mkdir()
    records = set()
    for text in ("one", "another"):
        (tmp_path / "data/table.jsonl").write_text(text)
        locate_dataset(tmp_path / "data", tmp_path / "source.json")
        records.add((tmp_path / "source.json").read_text())
    assert len(records) == 2


def test_edited_built_in_entry_differs_from_reference(monkeypatch):
    def list_differences():
        plan = Plan(load_config(read_packaged_yaml(WORKFLOW_DIRECTORY / "config/reference.yaml")))
        return get_published_scores(plan, "parsebench", "nemotron", "single")["differences"]

    assert list_differences() == [], "a change to the reference's settings needs a new REFERENCE_SETTINGS_DIGEST"
    built_in_entry = read_parser("nemotron")["models"]["nemotron"]
    monkeypatch.setitem(built_in_entry["server"]["flags"], "dtype", "float16")
    assert [difference.partition(":")[0] for difference in list_differences()] == ["the built-in settings"]


def test_only_requested_scores_are_listed():
    targets = Targets(Plan(load_config()), lambda: ["results/single/predictions.jsonl.gz", "results/triple/score"])
    assert list(map(str, targets.list_requested_scores())) == ["results/sample/local/triple/score"]


def test_missing_saved_run_is_rejected_before_planning(tmp_path):
    plan = Plan(load_config({"models": {"again": {"replies": str(tmp_path)}}}))
    with pytest.raises(UserError, match="contains no run"):
        Targets(plan).validate_targets(["results/sample/again/single/score"])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"parser.yaml": "{}"}, "has no parser.py"),
        ({"parser.yaml": "environment: clinet", "parser.py": ""}, "Did you mean `client`?"),
    ],
)
def test_invalid_custom_parser_error_names_the_cause(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=message):
        load_config({"models": {"mine": ENDPOINT_ENTRY | {"protocol": str(tmp_path)}}})


@pytest.mark.parametrize(
    ("server", "is_invalidated"),
    [
        ({"flags": {"dtype": "float32"}}, True),
        ({"env": {"VLLM_ATTENTION_BACKEND": "FLASHINFER"}}, True),
        ({"env": {"MODEL_PATH": "/checkpoints/2"}}, True),
        ({"env": {"EOS_TOKEN": "</s>"}}, True),
        ({"command": ["other", "{weights}"]}, True),
        ({"flags": {"max-num-seqs": 3, "uvicorn-log-level": "debug"}, "env": {"HF_HOME": "/big"}}, False),
    ],
)
def test_server_settings_invalidate_scores_only_if_they_affect_responses(server, is_invalidated):
    before, after = (load_config({"models": {"nemotron": {"server": settings}}})["models"] for settings in ({}, server))
    assert (compute_entry_digests(before)["nemotron"] != compute_entry_digests(after)["nemotron"]) == is_invalidated
