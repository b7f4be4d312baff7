import pytest

from parseproof.suites.parsebench_2.sample import write_sample


@pytest.fixture(scope="session")
def sample_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("sample")
    write_sample(root)
    return root
