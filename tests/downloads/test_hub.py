import errno
import os
import subprocess
import time
from pathlib import Path

import pytest
from huggingface_hub import close_session, constants

from parseproof.downloads.hub import fetch_dataset, fetch_repository, inspect_repository
from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.provenance.code import PACKAGE_DIRECTORY
from parseproof.storage import read_json
from parseproof.storage.hashes import hash_bytes
from tests.support.hub import read_tree
from tests.support.workflow import ensure_stage_python

COMMIT = "1" * 40
EXPECTED_FILES = {"table.jsonl": b"{}\n", "docs/table/a & b [1].v2.pdf": b"%PDF one", "docs/text/é#1.pdf": b"%PDF two"}
FILES = EXPECTED_FILES | {"README.md": b"about", "thumbnails/a.png": b"png"}


@pytest.fixture
def fetch(hub, tmp_path):
    def fetch(repo="org/set", revision=COMMIT, allow=("*.jsonl", "docs/**")):
        fetch_dataset(tmp_path / "set.json", repo, revision, list(allow))
        return read_json(tmp_path / "set.json", Source)

    return fetch


def test_download_contains_exactly_the_allowed_files(hub, fetch, tmp_path):
    hub.add("dataset", "org/other", COMMIT, {"of-another-revision.jsonl": b"{}"})
    fetch_repository("org/other", "dataset", COMMIT, tmp_path / "set")
    hub.add("dataset", "org/set", COMMIT, FILES)
    source = fetch()
    assert read_tree(Path(source.root)) == EXPECTED_FILES
    assert not any(path.is_symlink() for path in Path(source.root).rglob("*"))
    assert (source.origin, source.revision) == ("org/set", COMMIT)
    assert source.sha256 == {name: hash_bytes(data) for name, data in EXPECTED_FILES.items()}


def test_download_does_not_delete_a_user_file(hub, fetch):
    hub.add("dataset", "org/set", COMMIT, FILES)
    (notes := Path(fetch().root, "notes.txt")).write_text("user content")
    with pytest.raises(UserError, match=r"notes\.txt: there is no record"):
        fetch()
    assert notes.read_text() == "user content"


def test_cache_on_another_file_system_is_copied(hub, fetch, monkeypatch):
    def raise_cross_device_error(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    hub.add("dataset", "org/set", COMMIT, FILES)
    monkeypatch.setattr(Path, "hardlink_to", raise_cross_device_error)
    assert read_tree(Path(fetch().root)) == EXPECTED_FILES


def test_branch_is_recorded_as_commit(hub, fetch):
    hub.add("dataset", "org/set", COMMIT, FILES)
    assert fetch(revision="main").revision == COMMIT


def test_interrupted_download_reuses_finished_files(hub, fetch, tmp_path):
    repository = hub.add("dataset", "org/set", COMMIT, FILES, unavailable={"docs/text/é#1.pdf"})
    with pytest.raises(UserError, match="Finished files are kept"):
        fetch()
    assert not (tmp_path / "set.json").exists()
    assert hub.downloads
    repository.unavailable.clear()
    assert read_tree(Path(fetch().root)) == EXPECTED_FILES
    assert sorted(hub.downloads) == sorted(EXPECTED_FILES)


@pytest.mark.parametrize("name", ["table.jsonl", "docs/text/é#1.pdf"])
def test_corrupt_file_is_rejected_and_downloaded_again(hub, fetch, name):
    repository = hub.add("dataset", "org/set", COMMIT, FILES, damaged={name})
    with pytest.raises(UserError, match=f"{name} of org/set does not match the Hub.s hash after two downloads"):
        fetch()
    repository.damaged.clear()
    assert read_tree(Path(fetch().root)) == EXPECTED_FILES


def test_wrong_revision_is_rejected_before_download(hub, fetch):
    hub.add("dataset", "org/set", COMMIT, FILES, returned_commit="2" * 40)
    with pytest.raises(UserError, match=f"returned revision {'2' * 40}"):
        fetch()
    assert not hub.downloads


def test_gated_dataset_requires_token(hub, fetch, monkeypatch, tmp_path):
    hub.add("dataset", "org/set", COMMIT, FILES, token="hf_secret")
    with pytest.raises(UserError, match=f"Accept its terms at {hub.url}/datasets/org/set, set HF_TOKEN"):
        fetch()
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    assert read_tree(Path(fetch().root)) == EXPECTED_FILES
    assert not any(b"hf_secret" in data for data in read_tree(tmp_path).values())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"repo": "org/other"}, "does not exist, or is private"),
        ({"repo": "/data/my/set"}, "set `path` to a local directory"),
        ({"revision": "3" * 40}, "has no revision 333"),
        ({"allow": ["*.tsv"]}, "has none of the files"),
    ],
)
def test_missing_source_error_names_the_fix(hub, fetch, change, message):
    hub.add("dataset", "org/set", COMMIT, FILES)
    with pytest.raises(UserError, match=message):
        fetch(**change)


def test_many_files_request_one_xet_token(hub, tmp_path):
    """Runs in the `download` environment, because the behaviour depends on its locked huggingface_hub version."""
    files = {f"{number}.pdf": b"%%PDF %d" % number for number in range(30)}
    hub.add("dataset", "org/set", COMMIT, files, xet=True)
    call = f"from parseproof.downloads.hub import *; fetch_dataset(Path('set.json'), 'org/set', '{COMMIT}', ['*'])"
    variables = hub.get_variables(tmp_path / "home") | {
        "HF_HUB_DISABLE_XET": "0",
        "PYTHONPATH": str(PACKAGE_DIRECTORY.parent),
    }
    subprocess.run([ensure_stage_python("download"), "-c", call], cwd=tmp_path, env=os.environ | variables, check=True)
    assert read_tree(tmp_path / "set") == files
    assert (hub.calls.count("xet-read-token"), hub.downloads) == (1, [])


@pytest.mark.parametrize("call", ["revision", "tree", "resolve"])
def test_rate_limit_error_advises_waiting(hub, fetch, monkeypatch, call):
    hub.add("dataset", "org/set", COMMIT, FILES, rate_limited_call=call)
    monkeypatch.setattr(time, "sleep", lambda _: None)  # skip the client's retry delays
    with pytest.raises(UserError, match=r"too many requests.*Wait five minutes.*HF_TOKEN"):
        fetch()


def test_unreachable_hub_error_names_the_fix(hub, fetch):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(UserError, match=r"Check the network.*`path`"):
        fetch()


def test_offline_mode_error_names_the_fix(fetch, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match=r"HF_HUB_OFFLINE.*`path`"):
        fetch()


@pytest.mark.parametrize("revision", [COMMIT, "main"])
@pytest.mark.parametrize("is_offline_mode", [False, True])
def test_full_cache_needs_no_hub(hub, fetch, tmp_path, monkeypatch, revision, is_offline_mode):
    hub.add("dataset", "org/set", COMMIT, FILES)
    expected = fetch(revision=revision)
    hub.shutdown()
    hub.server_close()
    close_session()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", is_offline_mode)
    source = fetch_repository("org/set", "dataset", revision, tmp_path / "other", ["*.jsonl", "docs/**"])
    assert (source.revision, source.sha256) == (COMMIT, expected.sha256)


def test_cached_listing_still_detects_a_corrupt_file(hub, fetch):
    hub.add("dataset", "org/set", COMMIT, FILES)
    Path(fetch().root, "table.jsonl").write_bytes(b"[]\n")  # a hard link to the cached file
    assert read_tree(Path(fetch().root)) == EXPECTED_FILES


def test_inspection_counts_uncached_bytes_and_downloads_nothing(hub, fetch):
    hub.add("dataset", "org/set", COMMIT, FILES)
    assert inspect_repository("org/set", "dataset", "main", ["*.jsonl", "docs/**"])[:3] == (COMMIT, 19, 19)
    assert not hub.downloads
    fetch(allow=["*.jsonl"])
    assert inspect_repository("org/set", "dataset", "main", ["*.jsonl", "docs/**"])[:3] == (COMMIT, 19, 16)
