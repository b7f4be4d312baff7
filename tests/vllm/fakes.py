"""Minimal fake wheels named after vLLM's dependencies and its plugin, so that an install needs no network."""

import sys
import zipfile
from pathlib import Path

from parseproof.planning.parsers import load_built_in_models

CHECKOUT = Path(__file__).parents[2]
NEMOTRON = load_built_in_models()["nemotron"]
H100 = "0, GPU-aaaa-1111, NVIDIA H100 80GB HBM3, 9.0, 81559, 80995, 580.95.05"

# It writes to its source directory, as setuptools does.
BUILD_BACKEND = """
import pathlib, shutil

def build_wheel(directory, config_settings=None, metadata_directory=None):
    pathlib.Path("build").mkdir(exist_ok=True)
    name = "nemotron_parse-3.5.0-py3-none-any.whl"
    shutil.copyfile("plugin.zip", pathlib.Path(directory, name))
    return name
"""
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def build_gpu_probe(*lines):
    """Return a `gpu_probe` command that prints `lines`."""
    return ["printf", r"%s\n", *lines]


def write_wheel(directory, name, version, files=None, metadata=()):
    stem = f"{name.replace('-', '_')}-{version}"
    path = directory / f"{stem}-py3-none-any.whl"
    metadata_lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *metadata]
    with zipfile.ZipFile(path, "w") as wheel:
        for member, text in (files or {}).items():
            wheel.writestr(member, text)
        wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(metadata_lines) + "\n")
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
    return path


def write_fake_vllm_wheels(directory):
    """Write wheels and a requirements file. The fake `vllm` imports the plugin, and runs the scripted server."""
    main = f"""
import os, sys, nemotron_parse
os.environ["PYTHONPATH"] = {str(CHECKOUT)!r}
os.execv({sys.executable!r}, [{sys.executable!r}, "-m", "tests.support.server", *sys.argv[1:]])
"""
    directory.mkdir(parents=True, exist_ok=True)
    wheels = [
        write_wheel(directory, name, version, {"vllm/entrypoints/cli/main.py": main} if name == "vllm" else {})
        for name, version in NEMOTRON["server"]["versions"].items()
        if name != "python"
    ]
    (directory / "requirements.txt").write_text("".join(f"{wheel}\n" for wheel in wheels))
    return directory / "requirements.txt"


def build_model_files(directory, client_requirements=()):
    """Return a model repository's files. Its plugin's `client` extra requires `tiny-client`, built in `directory`."""
    directory.mkdir(parents=True, exist_ok=True)
    client = write_wheel(directory, "tiny-client", "1.0", metadata=[f"Requires-Dist: {n}" for n in client_requirements])
    metadata = [
        "Provides-Extra: vllm",
        "Provides-Extra: client",
        'Requires-Dist: vllm>=0.25,<0.33; extra == "vllm"',
        f'Requires-Dist: tiny-client @ {client.as_uri()} ; extra == "client"',
    ]
    plugin = write_wheel(directory, "nemotron-parse", "3.5.0", {"nemotron_parse.py": ""}, metadata)
    return {
        "model.safetensors": b"no real weights",
        "chat_template.jinja": b"{{ messages }}",
        "pyproject.toml": PYPROJECT.encode(),
        "backend.py": BUILD_BACKEND.encode(),
        "plugin.zip": plugin.read_bytes(),
    }


def write_files(root, files):
    root.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (root / name).write_bytes(data)
    return root
