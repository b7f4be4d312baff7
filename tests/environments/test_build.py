import os
import subprocess
import sys

import pytest

from envs.lock import POST_DEPLOY_SCRIPT
from parseproof.environments.build import is_built
from parseproof.environments.conda import get_channel_url
from parseproof.provenance.code import PACKAGE_DIRECTORY
from parseproof.runs.bundle import build_offline_variables
from tests.environments.mirror import LINK_SCRIPT, build_user_variables, serve_mirror
from tests.support.no_flock import build_no_flock_variables

CONDA_FILE = "/conda-forge/linux-64/tools-1.0-0.tar.bz2"


def start_build(lock, **variables):
    command = [sys.executable, "-m", "parseproof.environments", "--file", lock, "--prefix", lock.parent / "envs/small"]
    return subprocess.Popen(
        command, env=build_user_variables(lock.parent) | variables, stderr=subprocess.PIPE, text=True
    )


def run_build(lock, **variables):
    """Build the environment of `lock` and return the standard error output."""
    return start_build(lock, **variables).communicate()[1]


def run_greeting(root):
    return subprocess.check_output([root / "envs/small/bin/python", "-m", "greeting"], text=True)


def test_build_requests_only_configured_mirrors(lock, mirror, tmp_path):
    assert run_build(lock) == ""
    assert run_greeting(tmp_path) == "hello\n"
    assert set(mirror.requested_paths) == {
        CONDA_FILE,
        "/simple/greeting/",
        "/simple/greeting/greeting-1.0-py3-none-any.whl",
    }


def test_build_reads_conda_installation_settings_and_prefers_uv_index(lock, mirror, tmp_path):
    (tmp_path / "miniforge/bin").mkdir(parents=True)
    (tmp_path / ".condarc").rename(tmp_path / "miniforge/.condarc")
    (tmp_path / ".config/uv").mkdir()
    (tmp_path / ".config/uv/uv.toml").write_text(f'[[index]]\nurl = "{mirror.url}/simple"\ndefault = true\n')
    assert run_build(lock, CONDA_EXE=str(tmp_path / "miniforge/bin/conda"), PIP_INDEX_URL=f"{mirror.url}/pip") == ""
    assert CONDA_FILE in mirror.requested_paths
    assert not [path for path in mirror.requested_paths if path.startswith("/pip")]


def test_build_trusts_configured_certificate(lock, tmp_path):
    with serve_mirror(tmp_path / "mirror", certificate := tmp_path / "site.pem") as mirror:
        variables = {"CONDA_CHANNEL_ALIAS": mirror.url, "PIP_INDEX_URL": f"{mirror.url}/simple"}
        (tmp_path / ".condarc").write_text(f"ssl_verify: {certificate}")
        assert "certificate" in run_build(lock, **variables).lower()  # pip's settings do not name it yet
        assert run_build(lock, **variables, PIP_CERT=str(certificate)) == ""
    assert run_greeting(tmp_path) == "hello\n"


@pytest.mark.parametrize(
    "settings",
    [
        {"channel_alias": "https://site/m/"},
        {"custom_channels": {"conda-forge": "https://site/m"}, "channel_alias": "https://other"},
        {"custom_multichannels": {"conda-forge": ["https://site/m/conda-forge"]}},
        {"mirrored_channels": {"conda-forge": ["https://site/m/conda-forge"]}},
        {"channels": ["defaults", "conda-forge", "https://site/m/conda-forge/"]},
    ],
)
def test_get_channel_url_supports_each_mirror_setting(settings):
    assert get_channel_url(settings) == "https://site/m/conda-forge"


@pytest.mark.parametrize("hash_prefix", [".tar.bz2 ", "sha256:"])
def test_build_hash_mismatch_is_rejected(lock, mirror, tmp_path, hash_prefix):
    head, _, tail = lock.read_text().partition(hash_prefix)
    lock.write_text(head + hash_prefix + "0" * 64 + tail[64:])
    stderr = run_build(lock)
    assert "0" * 64 in stderr
    assert stderr.endswith("run the command again.\n")
    assert not is_built(tmp_path / "envs/small")


@pytest.mark.parametrize("failure", [None, "ENOSYS", "ENOLCK"])
def test_concurrent_builds_install_once(lock, mirror, tmp_path, failure):
    variables = build_no_flock_variables(tmp_path, failure) if failure else {}
    processes = [start_build(lock, **variables) for _ in range(2)]
    assert [process.communicate()[1] for process in processes] == ["", ""]
    assert (tmp_path / "envs/builds").read_text() == "built\n"
    assert run_greeting(tmp_path) == "hello\n"


def test_post_deploy_script_installs_pypi_packages(lock, mirror, tmp_path):
    """Also covers a uv cache on a file system without flock."""
    (tmp_path / "envs").mkdir()
    prefix = lock.rename(tmp_path / "envs/small.yaml").with_suffix("")
    variables = (
        build_user_variables(tmp_path) | build_no_flock_variables(tmp_path) | {"PATH": f"{prefix}/bin:{os.defpath}"}
    )
    variables |= {"PREFIX": prefix, "CONDA_PREFIX": prefix, "PARSEPROOF_SCRIPTS": PACKAGE_DIRECTORY.parent}
    subprocess.run(["bash", "-ec", LINK_SCRIPT.decode() + POST_DEPLOY_SCRIPT], env=variables, check=True)
    assert run_greeting(tmp_path) == "hello\n"


def test_build_prefers_bundle_packages_to_mirrors(lock, mirror, tmp_path):
    packages = (tmp_path / "mirror").rename(tmp_path / "a bundle")
    (packages / "simple/greeting").rename(packages / "pypi")
    assert run_build(lock, **build_offline_variables(packages, tmp_path)) == ""
    assert (run_greeting(tmp_path), mirror.requested_paths) == ("hello\n", [])


def test_build_legacy_bundle_environment_is_solved_or_installed_from_files(lock, mirror, tmp_path):
    lock.write_text("channels:\n  - conda-forge\ndependencies:\n  - tools=1.0\n")
    assert run_build(lock) == ""
    (tmp_path / "envs/small").rename(tmp_path / "envs/solved")
    lock.write_text(f"@EXPLICIT\n{(tmp_path / 'mirror').as_uri()}{CONDA_FILE}\n")
    assert run_build(lock) == ""
    assert (tmp_path / "envs/builds").read_text() == "built\n" * 2
