import pytest

from tests.environments.mirror import serve_mirror, write_mirror


@pytest.fixture
def lock(tmp_path):
    path = tmp_path / "small.yaml"
    path.write_text(write_mirror(tmp_path / "mirror").format_lock_file())
    return path


@pytest.fixture
def mirror(tmp_path, lock):
    """A running mirror. `tmp_path` is a home directory whose settings name it, and also a blocked channel."""
    with serve_mirror(tmp_path / "mirror") as server:
        (tmp_path / ".condarc").write_text(f"channels: [defaults, {server.url}/blocked]\nchannel_alias: {server.url}\n")
        (tmp_path / ".config/pip").mkdir(parents=True)
        (tmp_path / ".config/pip/pip.conf").write_text(f"[global]\nindex-url = {server.url}/simple\n")
        yield server
