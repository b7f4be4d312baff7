import pytest

from parseproof.downloads.weights import fetch_weights
from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.storage import read_json
from parseproof.storage.hashes import hash_bytes

COMMIT = "4" * 40
MODEL = {"model.safetensors": b"weights", "config.json": b"{}", "plugin/__init__.py": b"pass"}
IGNORED_FILES = {
    "reference/a/run.py": b"1",
    "dist/p.whl": b"2",
    ".gitattributes": b"3",
    "plugin/__pycache__/a.pyc": b"4",
}
PINS = {"ignore": ("reference/**", "*.whl"), "sha256": {"model.safetensors": hash_bytes(b"weights")}}


@pytest.fixture
def directory(tmp_path):
    for name, data in (MODEL | IGNORED_FILES).items():
        (tmp_path / "model" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "model" / name).write_bytes(data)
    return tmp_path / "model"


def test_download_and_local_directory_have_equal_digests(hub, directory, tmp_path):
    hub.add("model", "org/model", COMMIT, MODEL | IGNORED_FILES)
    fetch_weights(tmp_path / "a.json", "org/model", COMMIT, **PINS)
    fetch_weights(tmp_path / "b.json", "org/model", COMMIT, directory, **PINS)
    downloaded, local = (read_json(tmp_path / name, Source) for name in ("a.json", "b.json"))
    assert downloaded.sha256 == local.sha256 == {name: hash_bytes(data) for name, data in MODEL.items()}
    assert sorted(hub.downloads) == sorted(MODEL)
    assert (downloaded.revision, local.revision, local.origin) == (COMMIT, None, "local path")


def test_weights_with_wrong_digest_are_rejected(hub, tmp_path):
    hub.add("model", "org/model", COMMIT, MODEL | {"model.safetensors": b"others"})
    with pytest.raises(UserError, match=f"model.safetensors has the SHA-256 {hash_bytes(b'others')}"):
        fetch_weights(tmp_path / "weights.json", "org/model", COMMIT, **PINS)
    assert not (tmp_path / "weights.json").exists()


def test_directory_without_pinned_file_is_rejected(directory, tmp_path):
    (directory / "model.safetensors").unlink()
    with pytest.raises(UserError, match=r"model\.safetensors is missing"):
        fetch_weights(tmp_path / "weights.json", path=directory, **PINS)


def test_missing_directory_is_rejected(tmp_path):
    with pytest.raises(UserError, match="nowhere is not a directory"):
        fetch_weights(tmp_path / "weights.json", path=tmp_path / "nowhere")
