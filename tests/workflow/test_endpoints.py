"""Check that a run stores no token from an endpoint's URL, and which model entries may share an endpoint."""

import tarfile

import pytest

from parseproof.cli import main
from parseproof.errors import UserError
from parseproof.planning.config import load_config
from parseproof.runs import bundle
from tests.support.server import ScriptedServer
from tests.support.workflow import build_endpoint_config, parseproof

TOKEN = "tok-5c1f9a7e2b"
ENDPOINT_ENTRY = {"endpoint": "http://127.0.0.1:1/v1", "revision": "a"}


@pytest.mark.workflow
def test_url_token_is_not_stored_and_receipts_name_only_the_responding_server(tmp_path):
    command = ["run", "results/single/score", "--printshellcmds"]
    with ScriptedServer() as server, ScriptedServer() as idle_server:
        for current_server in (server, idle_server):
            config = build_endpoint_config(server, endpoint=current_server.url.replace("/v1", f"/{TOKEN}/v1"))
            config |= {"benchmark": "sample-pulsebench", "limit": 1}
            assert TOKEN not in parseproof(*command, cwd=tmp_path, config=config).output
    assert server.requests[0].http.path.startswith(f"/{TOKEN}/")
    assert idle_server.request_count == 0

    (tmp_path / "test-config.json").unlink()
    files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert not [path for path, content in files.items() if TOKEN.encode() in content]
    receipts = b"".join(content for path, content in files.items() if "results" in path.parts)
    assert f"127.0.0.1:{server.port}".encode() in receipts
    assert f"127.0.0.1:{idle_server.port}".encode() not in receipts

    assert main(["archive", str(tmp_path / "results"), "--output", str(tmp_path / "run.tar.gz")]) == 0
    with tarfile.open(tmp_path / "run.tar.gz") as archive:
        assert not [member.name for member in archive if TOKEN.encode() in archive.extractfile(member).read()]


def test_url_token_in_workflow_config_is_not_archived(tmp_path):
    (config_file := tmp_path / "edited.yaml").write_text(
        f"models:\n  mine: {{endpoint: 'https://host/{TOKEN}/v1', seed: 1}}"
    )
    (copy,) = bundle._redact_config_files({"workflow/config/config.yaml": config_file}, tmp_path).values()
    assert copy.read_text() == "models:\n  mine: {endpoint: 'https://host/v1', seed: 1}"


@pytest.mark.parametrize("selected_model", ["week1", "week2"])
@pytest.mark.parametrize(
    "week1", [ENDPOINT_ENTRY, {"server": {"kind": "command", "command": ["serve", "{port}"]}, "revision": "a"}]
)
def test_two_revisions_on_one_server_are_rejected(week1, selected_model):
    models = {"week1": week1, "week2": {"extends": "week1", "revision": "b"}}
    with pytest.raises(UserError, match="one set of weights would serve both"):
        load_config({"models": models, "model": selected_model})
    assert load_config({"models": models})["model"] == "local"


def test_two_revisions_of_one_command_are_rejected():
    models = {"old": {"command": ["cat", "{file}"], "revision": 1}, "new": {"extends": "old", "revision": 2}}
    with pytest.raises(UserError, match="one version would serve both"):
        load_config({"models": models, "model": "new"})


@pytest.mark.parametrize(
    ("parent", "child", "inherited"),
    [
        (ENDPOINT_ENTRY | {"extends": "nemotron"}, {"weights": {"path": "tuned"}}, "endpoint"),
        (ENDPOINT_ENTRY, {"server": {"kind": "command", "command": ["serve"]}}, "endpoint"),
        ({"predictions": "saved"}, ENDPOINT_ENTRY, "predictions"),
        ({"replies": "saved"}, {"command": ["cat", "{file}"], "revision": 1}, "replies"),
        (
            {"extends": "nemotron", "weights": {"path": "copy"}},
            {"weights": {"repo": "me/tuned", "revision": "a" * 40}},
            "weights.path",
        ),
    ],
)
def test_inherited_backend_overriding_the_entry_is_rejected(parent, child, inherited):
    models = {"parent": parent, "child": {"extends": "parent", **child}}
    with pytest.raises(UserError, match=f"the `{inherited}` that it inherits from `parent`"):
        load_config({"models": models, "model": "child"})
    assert load_config({"models": models, "model": "parent"})["model"] == "parent"


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"endpoint": None, "server": {"kind": "command", "command": ["serve"]}},
        {"revision": "b", "served_name": "week2"},
        {"revision": "b", "endpoint": "http://127.0.0.1:2/v1"},
        {"revision": "b", "replies": "results/sample/week2"},
    ],
)
def test_distinguishable_entries_are_accepted(change):
    models = {"week1": ENDPOINT_ENTRY, "week2": {"extends": "week1", **change}}
    for selected_model in models:
        assert load_config({"models": models, "model": selected_model})["model"] == selected_model
