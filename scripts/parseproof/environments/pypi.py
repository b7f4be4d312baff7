"""Install PyPI packages with uv, honouring the user's uv or pip settings.

Run as a module, it passes its arguments to `uv pip install`; with `--lock FILE` it installs that lock file's PyPI
packages. It runs before any PyPI package is installed, so it must not import one.
"""

import configparser
import fcntl
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from urllib.parse import urlparse
from urllib.request import url2pathname

from parseproof.environments.pins import Pins, parse_pins
from parseproof.errors import UserError

_MAX_ERROR_LINES = 15
_UV_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_CONFIG_FILE")
_SYSTEM_CERTIFICATES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")


def install_pins(prefix: Path, pins: Pins, cache_directory: Path) -> None:
    """Install exactly the PyPI files in `pins`, a parsed lock file, into the environment at `prefix`.

    Source packages are built with the environment's locked setuptools.
    """
    if pins.pypi:
        options = ["--require-hashes", "--no-deps", "--no-build-isolation", "--requirement", "-"]
        run_uv_pip(prefix, ["install", *options], cache_directory, "\n".join(pins.pypi))


def run_uv_pip(prefix: Path, arguments: list[str], cache_directory: Path, stdin_text: str = "") -> None:
    """Run `uv pip` with `arguments` on the environment at `prefix`, using that environment's uv."""
    pip_settings = read_pip_settings()
    command = [str(prefix / "bin" / "uv"), "pip", *arguments, "--python", str(prefix / "bin" / "python")]
    command += ["--project", str(prefix)]  # otherwise uv reads the current directory's pyproject.toml
    if arguments[0] == "install" and pip_settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        command.append("--no-index")
    variables = {"UV_CACHE_DIR": str(cache_directory)} | build_uv_variables(pip_settings) | dict(os.environ)
    if "cert" in pip_settings and not _has_uv_index():  # the certificate for pip's index overrides SSL_CERT_FILE
        variables["SSL_CERT_FILE"] = str(Path(pip_settings["cert"]).expanduser())
    process = subprocess.run(command, input=stdin_text, env=variables, capture_output=True, text=True, errors="replace")
    if process.returncode:
        raise UserError("\n".join((process.stdout + process.stderr).splitlines()[-_MAX_ERROR_LINES:]))


def read_pip_settings() -> dict[str, str]:
    """Merge pip's config files in their documented order, then apply the `PIP_*` variables."""
    files = [*(directory / "pip/pip.conf" for directory in _list_system_config_directories()), Path("/etc/pip.conf")]
    files += [Path.home() / ".pip/pip.conf", _get_user_config_directory() / "pip/pip.conf"]
    config_file = os.environ.get("PIP_CONFIG_FILE")
    parser = configparser.RawConfigParser()
    parser.read([] if config_file == os.devnull else [*files, *([Path(config_file)] if config_file else [])])
    entries = [pair for section in ("global", "install") if section in parser for pair in parser[section].items()]
    entries += [(name.removeprefix("PIP_"), value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-"): value for name, value in entries if value}


def build_uv_variables(pip_settings: dict[str, str]) -> dict[str, str]:
    """Translate `pip_settings`, which uv ignores, into uv's variables. An index configured for uv is kept."""
    variables = {
        "UV_FIND_LINKS": ",".join(_drop_missing_paths(pip_settings.get("find-links", ""))),
        "UV_INSECURE_HOST": " ".join(pip_settings.get("trusted-host", "").split()),
        "UV_HTTP_TIMEOUT": pip_settings.get("timeout", pip_settings.get("default-timeout", "")).partition(".")[0],
        "SSL_CERT_FILE": os.environ.get("REQUESTS_CA_BUNDLE", ""),
        "SSL_CLIENT_CERT": pip_settings.get("client-cert", ""),
        "ALL_PROXY": pip_settings.get("proxy", ""),
        "UV_SYSTEM_CERTS": "1" if any(map(os.path.exists, _SYSTEM_CERTIFICATES)) else "",
    }
    if not _has_uv_index():
        variables["UV_DEFAULT_INDEX"] = pip_settings.get("index-url", "")
        variables["UV_INDEX"] = " ".join(_drop_missing_paths(pip_settings.get("extra-index-url", "")))
        variables["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # as pip does: any of the indexes may have a release
    return {name: value for name, value in variables.items() if value}


def _has_uv_index() -> bool:
    """Return whether the user has configured a package index for uv, which takes precedence over pip's."""
    files = [
        directory / "uv/uv.toml"
        for directory in (_get_user_config_directory(), *_list_system_config_directories(), Path("/etc"))
    ]
    is_in_config_file = any(path.is_file() and "index" in path.read_text() for path in files)
    return is_in_config_file or any(os.environ.get(name) for name in _UV_INDEX_VARIABLES)


def _drop_missing_paths(locations: str) -> list[str]:
    """Convert `locations` to URLs and drop missing local paths, which pip skips but uv rejects."""
    urls = []
    for location in locations.split():
        url = urlparse(location)
        if url.scheme not in ("", "file"):
            urls.append(location)
        elif (path := Path(url2pathname(url.path) if url.scheme else location).expanduser()).exists():
            urls.append(path.absolute().as_uri())
    return urls


def _get_user_config_directory() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _list_system_config_directories() -> list[Path]:
    return [Path(directory) for directory in (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")]


@contextmanager
def open_cache_directory(directory: Path) -> Iterator[Path]:
    """Yield `directory`, or a temporary one if its file system lacks `flock`, which the package installers need."""
    directory.mkdir(parents=True, exist_ok=True)
    if _has_flock(directory):
        yield directory
    else:
        with TemporaryDirectory() as temporary_directory:
            yield Path(temporary_directory)


def _has_flock(directory: Path) -> bool:
    with TemporaryFile(dir=directory) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError:
            return False
    return True


if __name__ == "__main__":
    try:
        with open_cache_directory(
            Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "uv")
        ) as cache_directory:
            if sys.argv[1] == "--lock":
                install_pins(Path(sys.prefix), parse_pins(Path(sys.argv[2]).read_text()), cache_directory)
            else:
                run_uv_pip(Path(sys.prefix), ["install", *sys.argv[1:]], cache_directory)
    except UserError as error:
        sys.exit(f"{error}\nerror: Could not install from PyPI. Check the network, and run the command again.")
