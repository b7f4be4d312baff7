from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The `shared` directory next to the checkout, with public test data that may not be redistributed."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the public test data is not beside the checkout, in ../shared")
    return SHARED
