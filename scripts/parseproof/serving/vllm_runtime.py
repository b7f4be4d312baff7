"""Install vLLM for a model, and write the model's `Runtime` record: its cache identity and launch settings.

This step needs network access. It builds vLLM's environment itself, instead of declaring it in a Snakemake rule,
because some models need a vLLM plugin that is downloaded with their weights.
"""

import logging
import shutil
import tempfile
from pathlib import Path

import msgspec

from parseproof.environments.build import build_environment, get_shared_prefix, is_built, read_packaged_pins
from parseproof.environments.pins import Pins
from parseproof.environments.pypi import run_uv_pip
from parseproof.errors import UserError
from parseproof.formats.pages import Source
from parseproof.formats.replies import Runtime
from parseproof.migrations.identities import compute_legacy_vllm_identity
from parseproof.serving.identity import compute_server_identity
from parseproof.serving.vllm import check_environment, check_weights
from parseproof.serving.vllm_settings import Plugin, VllmLaunch, VllmServer
from parseproof.storage import read_json, write_json
from parseproof.storage.hashes import hash_file

logger = logging.getLogger(__name__)


def prepare_vllm(
    weights: Path, runtime: Path, served_name: str, server: VllmServer, paths_from: Path, environments_directory: Path
) -> None:
    """Install vLLM unless `server.python` is set, and write the file `runtime`.

    The file `weights` has the model files' location and hashes. Relative paths in `server` start at `paths_from`.
    """
    source = read_json(weights, Source)
    check_weights(source)  # before the plugin's build, which runs downloaded code
    if server.python:
        python = (paths_from / Path(server.python).expanduser()).absolute()
    else:
        requirements = paths_from / Path(server.requirements).expanduser() if server.requirements else None
        python = install_environment(server, source, requirements, environments_directory)
    launch = VllmLaunch(python=str(python), served_name=served_name, weights=source, server=server)
    software = check_environment(launch.python, server)
    identity = compute_server_identity(source, server, software)
    flags = (server.flags or {}) | (server.hopper_flags or {})  # Hopper is the H100's GPU architecture
    write_json(
        runtime,
        Runtime(
            identity=identity,
            # the cache identity that releases 0.1 and 0.2 used
            legacy_identity=compute_legacy_vllm_identity(identity, source.sha256, flags, software),
            software=software,
            launch=msgspec.to_builtins(launch),
        ),
    )


def install_environment(server: VllmServer, weights: Source, requirements: Path | None, environments: Path) -> Path:
    """Return the interpreter of an environment under `environments`, building it unless an identical one exists."""
    prefix = get_environment_prefix(server, weights, requirements, environments)

    def install_additions(cache_directory: Path) -> None:
        if requirements:
            _run_uv(
                prefix, cache_directory, f"Could not install {requirements}", "install", "--requirement", requirements
            )
        if server.plugin:
            _install_plugin(prefix, cache_directory, server.plugin, weights, server.pinned_versions)
        if requirements or server.plugin:
            _run_uv(prefix, cache_directory, "The packages of vLLM's environment are incompatible", "check")

    if not is_built(prefix):
        logger.warning("Installing vLLM into %s. This happens once, and takes several minutes.", prefix)
    build_environment(_read_pins(server, requirements), prefix, install_additions)
    return prefix / "bin" / "python"


def get_environment_prefix(server: VllmServer, weights: Source, requirements: Path | None, environments: Path) -> Path:
    """Return the environment's directory, named by a hash of the lock file, `requirements` and the plugin."""
    plugin = server.plugin and [weights.sha256, server.plugin.extras, server.pinned_versions]
    additions = [requirements and hash_file(requirements), plugin]
    return get_shared_prefix(_read_pins(server, requirements), environments, additions)


def _read_pins(server: VllmServer, requirements: Path | None) -> Pins:
    """Return the lock file's packages. With a custom `requirements` file, return only the conda packages."""
    pins = read_packaged_pins(server.environment)
    return pins._replace(pypi=[]) if requirements else pins


def _install_plugin(
    prefix: Path, cache_directory: Path, plugin: Plugin, weights: Source, pinned_versions: dict[str, str]
) -> None:
    """Install `plugin` from a copy of the model's files, `weights`, because building it writes to that directory.

    Installing its dependencies may change the version of any package that is not in `pinned_versions`.
    """
    with tempfile.TemporaryDirectory() as temp_directory:
        source_copy, constraints = Path(temp_directory, "source"), Path(temp_directory, "constraints.txt")
        for name in weights.sha256:
            (source_copy / name).parent.mkdir(parents=True, exist_ok=True)
            if name.endswith(".safetensors"):
                (source_copy / name).symlink_to(Path(weights.root, name).resolve())
            else:
                shutil.copyfile(Path(weights.root, name), source_copy / name)
        constraints.write_text(
            "".join(f"{name}=={pin}.*\n" for name, pin in pinned_versions.items() if name != "python")
        )
        error_prefix = f"Could not install the plugin {plugin.package} from {weights.root}"
        _run_uv(
            prefix,
            cache_directory,
            error_prefix,
            "install",
            "--constraint",
            constraints,
            f"{source_copy}[{','.join(plugin.extras)}]",
        )


def _run_uv(prefix: Path, cache_directory: Path, error_prefix: str, *arguments: str | Path) -> None:
    try:
        run_uv_pip(prefix, list(map(str, arguments)), cache_directory)
    except UserError as error:
        raise UserError(
            f"{error_prefix}:\n{error}\nFix the error, or set `server.python` to an existing interpreter."
        ) from error
