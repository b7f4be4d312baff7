"""Solve, download and install conda packages with rattler, the library that pixi uses.

The conda-forge mirror, certificates and proxies come from the user's conda, mamba and pixi settings.
"""

import asyncio
import os
import shutil
from collections.abc import Coroutine, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlparse
from urllib.request import url2pathname

import rattler
import yaml
from rattler.package_streaming import download_to_path

from parseproof.environments.pins import CondaPin
from parseproof.errors import UserError

CHANNEL = "conda-forge"
_DEFAULT_CHANNEL_ALIAS = "https://conda.anaconda.org"


def read_conda_settings() -> dict[str, Any]:
    """Merge conda's config files in the order that conda documents, then apply `CONDA_SSL_VERIFY`."""
    conda_executable = os.environ.get("CONDA_EXE") or shutil.which("conda", path=_get_path_without_conda_wrapper())
    home = Path.home()
    directories = [
        Path("/etc/conda"),
        Path("/var/lib/conda"),
        *([Path(conda_executable).resolve().parents[1]] if conda_executable else []),
    ]
    directories += [Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "conda"), home / ".conda"]
    files = [
        path
        for directory in directories
        for path in (directory / ".condarc", directory / "condarc", *sorted(directory.glob("condarc.d/*.y*ml")))
    ]
    files += [home / ".condarc", home / ".mambarc", Path(os.environ.get("CONDARC", ""))]
    settings: dict[str, Any] = {}
    for path in filter(Path.is_file, files):
        try:
            settings |= yaml.safe_load(os.path.expandvars(path.read_text(encoding="utf-8-sig"))) or {}
        except (yaml.YAMLError, ValueError, TypeError) as error:
            raise UserError(f"{path} is not a valid conda configuration: {error}. Correct the file.") from error
    if ssl_verify := os.environ.get("CONDA_SSL_VERIFY"):
        settings["ssl_verify"] = yaml.safe_load(ssl_verify)
    return settings


def get_channel_url(settings: dict[str, Any]) -> str:
    """Return the URL of conda-forge or its mirror. Other channels, including `defaults`, are never used."""
    if alias := os.environ.get("CONDA_CHANNEL_ALIAS"):
        return f"{alias.rstrip('/')}/{CHANNEL}"
    mirror_urls = [
        *(settings.get("mirrored_channels") or {}).get(CHANNEL, []),
        *(settings.get("custom_multichannels") or {}).get(CHANNEL, []),
        *(name for name in settings.get("channels") or [] if name.rstrip("/").endswith(f"/{CHANNEL}")),
    ]
    base_url = (
        (settings.get("custom_channels") or {}).get(CHANNEL) or settings.get("channel_alias") or _DEFAULT_CHANNEL_ALIAS
    )
    return str(mirror_urls[0].rstrip("/") if mirror_urls else f"{base_url.rstrip('/')}/{CHANNEL}")


def create_client(settings: dict[str, Any]) -> rattler.Client:
    """Create an HTTP client with pixi's mirrors and credentials, and conda's certificates and proxies."""
    config = rattler.Config.load_from_default_locations("pixi")
    ssl_verify = settings.get("ssl_verify", True)
    if ssl_verify is False:
        config.set("tls-no-verify", "true")
    ca_bundle = (
        ssl_verify
        if isinstance(ssl_verify, str) and ssl_verify != "truststore"
        else os.environ.get("REQUESTS_CA_BUNDLE")
    )
    for scheme, proxy in (settings.get("proxy_servers") or {}).items():
        if scheme in ("http", "https"):
            config.set(f"proxy-config.{scheme}", proxy)
    original_environment = dict(os.environ)
    if ca_bundle:  # rattler takes a CA bundle only from this variable, which is restored so that uv does not see it
        os.environ["SSL_CERT_FILE"] = str(Path(ca_bundle).expanduser())
    try:
        return rattler.Client.from_config(config)
    finally:
        os.environ.clear()
        os.environ.update(original_environment)


def _get_path_without_conda_wrapper() -> str:
    """Return PATH without the directory of parseproof's own `conda` script."""
    return os.pathsep.join(directory for directory in os.get_exec_path() if not directory.endswith("environments/bin"))


T = TypeVar("T")
Records = list[rattler.RepoDataRecord]


def build_pinned_records(pins: Iterable[CondaPin]) -> Records:
    """Build rattler's package records from `pins`, without reading the channel's index or solving dependencies."""
    channel = get_channel_url(read_conda_settings())
    return [
        rattler.RepoDataRecord(
            rattler.PackageRecord(
                pin.name,
                pin.version,
                rattler.BuildString(pin.build),
                build_number=0,
                subdir=pin.subdir,
                sha256=bytes.fromhex(pin.sha256),
            ),
            Path(pin.path).name,
            f"{channel}/{pin.path}",
            channel,
        )
        for pin in pins
    ]


def solve_specs(specs: Sequence[str], channels: Sequence[str] = (CHANNEL,), **options: Any) -> Records:
    """Return the packages that satisfy `specs`, such as "python=3.14". `options` are passed to `rattler.solve`."""
    settings = read_conda_settings()
    sources = [get_channel_url(settings) if name == CHANNEL else name for name in channels]
    options.setdefault("virtual_packages", rattler.VirtualPackage.detect())
    return _run_coroutine(rattler.solve(sources, specs, rattler.Gateway(client=create_client(settings)), **options))


def read_package_records(urls: Iterable[str]) -> Records:
    """Read the metadata of the local package files at `urls`."""
    paths = [url2pathname(urlparse(url).path) for url in urls]
    return [_run_coroutine(rattler.RepoDataRecord.from_package_archive(path)) for path in paths]


def install_packages(records: Records, prefix: Path, cache_directory: Path) -> None:
    client = create_client(read_conda_settings())
    _run_coroutine(
        rattler.install(records, prefix, cache_directory, execute_link_scripts=True, show_progress=False, client=client)
    )


def download_package(pin: CondaPin, target: Path) -> None:
    settings = read_conda_settings()
    target.parent.mkdir(parents=True, exist_ok=True)
    _run_coroutine(download_to_path(create_client(settings), f"{get_channel_url(settings)}/{pin.path}", target))


def _run_coroutine(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a rattler `coroutine`, and raise its errors as `UserError`."""
    try:
        return asyncio.run(coroutine)
    except Exception as error:  # rattler's errors share no base class
        raise UserError(str(error)) from error
