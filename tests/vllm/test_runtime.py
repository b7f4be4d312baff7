import sys

import msgspec
import pytest

from parseproof.downloads.weights import fetch_weights
from parseproof.environments.pins import parse_pins
from parseproof.errors import UserError
from parseproof.formats.replies import Runtime
from parseproof.serving.vllm_runtime import prepare_vllm
from parseproof.serving.vllm_settings import VllmServer
from parseproof.storage import read_json
from tests.support.hub import read_tree
from tests.support.workflow import create_environments_directory
from tests.vllm.fakes import CHECKOUT, NEMOTRON, build_model_files, write_fake_vllm_wheels, write_files, write_wheel

VERSIONS = NEMOTRON["server"]["versions"]
EXISTING_ENVIRONMENT = {"python": sys.executable, "plugin": None, "versions": None}


@pytest.fixture
def runtime(tmp_path, monkeypatch):
    """A function that builds the `nemotron` entry's runtime from `files`, with `overrides` for keys of `server`."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    write_fake_vllm_wheels(tmp_path / "wheels")
    create_environments_directory(tmp_path / "envs")
    # Any lock gives the requirements a Python, and this one has no compiler to download.
    defaults = {
        "environment": "core",
        "requirements": "wheels/requirements.txt",
        "versions": VERSIONS | {"python": None},
    }

    def runtime(files, after_fetch=lambda: None, **overrides):
        entry = NEMOTRON["server"] | defaults | overrides
        weights, output = tmp_path / "weights.json", tmp_path / "runtime.json"
        fetch_weights(weights, path=write_files(tmp_path / "model", files))
        after_fetch()
        prepare_vllm(weights, output, "name", msgspec.convert(entry, VllmServer), tmp_path, tmp_path / "envs")
        return read_json(output, Runtime)

    return runtime


def test_lock_contains_validated_versions():
    locked = parse_pins((CHECKOUT / "envs/vllm.yaml").read_text()).pypi_versions
    assert VERSIONS.items() - locked.items() == {("python", "3.12")}


def test_plugin_is_installed_once_with_extras_without_modifying_download(runtime, tmp_path):
    files = build_model_files(tmp_path / "wheels")
    first = runtime(files)
    assert {"nemotron-parse": "3.5.0", "tiny-client": "1.0", "vllm": "0.26.0"}.items() <= first.software.items()
    assert read_tree(tmp_path / "model") == files
    assert not (tmp_path / "model" / "build").exists()

    for wheel in tmp_path.glob("wheels/*.whl"):
        wheel.unlink()
    second = runtime(files, flags=NEMOTRON["server"]["flags"] | {"max-num-seqs": 8})
    assert (second.launch["python"], second.identity) == (first.launch["python"], first.identity)


def test_incompatible_packages_are_rejected(runtime, tmp_path):
    """uv lets the plugin replace a library that another package needs; `uv pip check` notices."""
    wheels = tmp_path / "wheels"
    old, new = (write_wheel(wheels, "library", version) for version in ("1.0", "2.0"))
    dependent = write_wheel(wheels, "user", "1.0", metadata=["Requires-Dist: library<2"])
    with (wheels / "requirements.txt").open("a") as requirements:
        requirements.write(f"{old}\n{dependent}\n")
    with pytest.raises(UserError, match=r"(?s)are incompatible:.*`user` requires `library<2`"):
        runtime(build_model_files(wheels, client_requirements=[f"library @ {new.as_uri()}"]))
    assert not list(tmp_path.glob("envs/*/parseproof-lock.yaml"))


def test_modified_plugin_source_is_not_built(runtime, tmp_path):
    with pytest.raises(UserError, match=r"backend\.py is missing, or has changed"):
        runtime(
            build_model_files(tmp_path / "wheels"),
            after_fetch=lambda: (tmp_path / "model/backend.py").write_text("pass"),
        )
    assert not list(tmp_path.glob("envs/core-*"))


def test_identity_changes_with_weights_template_and_flags(runtime, tmp_path):
    files = {"model.safetensors": b"weights", "chat_template.jinja": b"template"}
    identities = [
        runtime(files, **EXISTING_ENVIRONMENT).identity,
        runtime(files | {"model.safetensors": b"tuned"}, **EXISTING_ENVIRONMENT).identity,
        runtime(files | {"chat_template.jinja": b"edited"}, **EXISTING_ENVIRONMENT).identity,
        runtime(files, **EXISTING_ENVIRONMENT, flags=NEMOTRON["server"]["flags"] | {"quantization": "fp8"}).identity,
    ]
    assert len(set(map(str, identities))) == 4
    assert str(tmp_path) not in str(identities)
    assert not list(tmp_path.glob("envs/core-*"))


def test_unknown_lock_error_lists_valid_names(runtime):
    with pytest.raises(UserError, match=r"Unknown environment `vllm-9`. Choose one of: .*vllm"):
        runtime({"model.safetensors": b""}, environment="vllm-9")


def test_missing_interpreter_error_names_the_setting(runtime, tmp_path):
    with pytest.raises(UserError, match=r"No such file.*`server.python`"):
        runtime({"model.safetensors": b""}, python=str(tmp_path / "python"))
