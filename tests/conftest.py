import gc
import os

import pytest

from scripts.programs import tool_path

# Workers take these first, so that only quick files are left when the first of them runs out of work.
SLOW_FOLDERS = ["forges", "faults", "fixers", "console", "flows", "stories", "dependencies", "onboarding", "api"]
SLOW_FOLDERS += ["checks", "heal", "kubernetes", "deploy", "sandbox", "events"]
# The files of each share servers, which every worker would otherwise start for itself.
KEPT_TOGETHER = {"api", "forges", "knowledge", "kubernetes", "store"}

# A worker holds every test and library, and by default the collector would walk them all again and again.
gc.set_threshold(50_000)


def pytest_collection_modifyitems(items):
    ranks = {folder: rank for rank, folder in enumerate(SLOW_FOLDERS)}
    items.sort(key=lambda item: ranks.get(item.path.parent.name, len(ranks)))
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder in KEPT_TOGETHER else f"{folder}.{item.path.stem}"))
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def surroundings():
    """The tools that `make test` provides, and none of the settings of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("REGREEN_")]:
            patch.delenv(name)
        patch.setenv("PATH", tool_path("bubblewrap", "node"))
        yield
