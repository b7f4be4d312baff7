import pytest

from parseproof.suites.parsebench.sample import write_sample
from parseproof.suites.parsebench.scorer import make_scorer


@pytest.fixture(scope="session")
def sample_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("sample")
    write_sample(root)
    return root


@pytest.fixture(scope="session")
def official():
    """The scorer from the PyPI release, with the official engine."""
    return make_scorer({}, "official", None)


@pytest.fixture(scope="session")
def fast():
    """The scorer from the PyPI release, with the fast engine."""
    return make_scorer({}, "fast", None)
