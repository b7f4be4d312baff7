import re

import pytest
import yaml

from envs.lock import POST_DEPLOY_SCRIPT
from parseproof.environments.pins import parse_pins
from parseproof.migrations.identities import load_legacy_scorers
from parseproof.provenance.code import WORKFLOW_DIRECTORY

NAMES = sorted({path.stem for path in WORKFLOW_DIRECTORY.glob("envs/requirements/*.in")} - {"step"})


def load_pins(name):
    return parse_pins((WORKFLOW_DIRECTORY / f"envs/{name}.yaml").read_text())


@pytest.mark.parametrize("name", NAMES)
def test_lock_file_has_hashes_and_no_urls(name):
    text, pins = (WORKFLOW_DIRECTORY / f"envs/{name}.yaml").read_text(), load_pins(name)
    assert pins.format_lock_file() == text
    assert "://" not in text
    assert yaml.safe_load(text)["dependencies"] == [pin.spec for pin in pins.conda]
    assert {"python", "uv"} <= {pin.name for pin in pins.conda}
    assert all(re.fullmatch(r"[\w.-]+==[\w.+!]+( --hash=sha256:[0-9a-f]{64})+", line) for line in pins.pypi)
    assert (WORKFLOW_DIRECTORY / f"envs/{name}.post-deploy.sh").read_text() == POST_DEPLOY_SCRIPT


@pytest.mark.parametrize("name", ["pages", "client", "documents", "olmocr", "pulsebench"])
def test_rendering_libraries_keep_versions_that_cache_keys_depend_on(name):
    assert {"pymupdf": "1.26.3", "pillow": "13.0.0"}.items() <= load_pins(name).pypi_versions.items()


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("vllm")])
def test_vllm_lock_includes_compiler_for_triton(name):
    assert "gcc_impl_linux-64" in {pin.name for pin in load_pins(name).conda}


@pytest.mark.parametrize("suite", load_legacy_scorers())
def test_scorer_lock_keeps_library_versions_of_released_scores(suite):
    assert load_legacy_scorers()[suite]["current"]["libraries"].items() <= load_pins(suite).pypi_versions.items()


def test_olmocr_lock_keeps_poppler_build_and_fonts():
    expected_specs = {"poppler=26.09.0=h0b47b50_0", "libfreetype6=2.14.3=h5e6c136_2", "fonts-conda-forge=1=hc364b38_1"}
    assert expected_specs <= {pin.spec for pin in load_pins("olmocr").conda}
