import shutil

import pytest

from parseproof.suites.olmocr.scorer import make_scorer


@pytest.fixture
def scorer():
    """A scorer whose browser cannot start, so any test that passes with it needs no browser."""
    return make_scorer({"browser": "/no/such/browser"}, "official", None)


@pytest.fixture(scope="session")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("the maths tests need chromium on PATH")
    return path


@pytest.fixture(scope="module")
def maths_scorer(browser):
    scorer = make_scorer({"browser": None}, "official", None)
    yield scorer
    scorer.typesetter.close()
