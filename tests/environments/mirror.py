"""A loopback mirror of conda-forge and PyPI, with one minimal package of each kind."""

import io
import json
import os
import ssl
import subprocess
import sys
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from parseproof.environments.pins import CondaPin, Pins
from parseproof.storage.hashes import hash_bytes, hash_file
from tests.vllm.fakes import write_wheel

# Replaces the python and uv packages: turns the prefix into a virtual environment of the test interpreter.
LINK_SCRIPT = f"""
{sys.executable} -m venv --without-pip "$PREFIX"
ln -s {Path(sys.executable).with_name("uv")} "$PREFIX/bin/uv"
echo built >> "$PREFIX/../builds"
""".encode()


class RecordingHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requested_paths.append(self.path)


def write_mirror(root):
    """Write the mirror's files under `root` and return the pins of its packages."""
    name = "bin/.tools-post-link.sh"
    index = {"name": "tools", "version": "1.0", "build": "0", "build_number": 0, "depends": [], "subdir": "linux-64"}
    path = {"_path": name, "path_type": "hardlink", "sha256": hash_bytes(LINK_SCRIPT)}
    paths = {"paths": [path | {"size_in_bytes": len(LINK_SCRIPT)}], "paths_version": 1}
    members = {"info/index.json": json.dumps(index).encode(), "info/paths.json": json.dumps(paths).encode()}
    package = root / "conda-forge/linux-64/tools-1.0-0.tar.bz2"
    for directory in (package.parent, root / "conda-forge/noarch", root / "simple/greeting"):
        directory.mkdir(parents=True)
    with tarfile.open(package, "w:bz2") as tar:
        for member, data in (members | {name: LINK_SCRIPT}).items():
            tar_info = tarfile.TarInfo(member)
            tar_info.size = len(data)
            tar.addfile(tar_info, io.BytesIO(data))
    for subdir, packages in {"linux-64": {package.name: index}, "noarch": {}}.items():
        (root / "conda-forge" / subdir / "repodata.json").write_text(json.dumps({"packages": packages}))
    wheel = write_wheel(root / "simple/greeting", "greeting", "1.0", {"greeting.py": "print('hello')"})
    tools = CondaPin("tools", "1.0", "0", "linux-64", ".tar.bz2", hash_file(package))
    return Pins("small", [tools], [f"greeting==1.0 --hash=sha256:{hash_file(wheel)}"])


@contextmanager
def serve_mirror(root, certificate=None):
    """Serve `root`. If `certificate` is a path, write a self-signed certificate to it and use TLS."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(RecordingHandler, directory=root)) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, _write_certificate(certificate))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.requested_paths, server.url = [], f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def _write_certificate(path):
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    command += ["-subj", "/CN=mirror", "-addext", "subjectAltName=IP:127.0.0.1"]
    command += ["-addext", "basicConstraints=critical,CA:FALSE", "-out", path, "-keyout", path.with_suffix(".key")]
    subprocess.run(command, check=True, capture_output=True)
    return path.with_suffix(".key")


def build_user_variables(home):
    """Return environment variables under which only the package settings in `home` apply."""
    setting_prefixes = ("PIP_", "UV_", "CONDA", "XDG_", "SSL_", "REQUESTS_", "PIXI_", "RATTLER_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(setting_prefixes)}
    return inherited | {"HOME": str(home), "XDG_CONFIG_DIRS": str(home / "none"), "UV_HTTP_RETRIES": "0"}
