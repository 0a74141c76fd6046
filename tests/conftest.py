import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not os.environ.get("SUBMODAL_DATA"):
        pytest.skip("SUBMODAL_DATA is not set")
    return Path(os.environ["SUBMODAL_DATA"])
