import gc
import os

import pytest

from scripts.programs import tool_path

# A worker holds every test and library, and by default the collector would walk them all again and again.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def surroundings():
    """The tools that `make test` provides, and none of the settings of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("REGREEN_")]:
            patch.delenv(name)
        patch.setenv("PATH", tool_path("bubblewrap", "node"))
        yield
