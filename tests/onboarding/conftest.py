import pytest

from tests.forges.systems import SYSTEMS
from tests.onboarding.newcomer import Newcomer


@pytest.fixture(scope="session")
def gitea(surroundings):
    with SYSTEMS["gitea"]() as forge:
        yield forge


@pytest.fixture
def forge(request):
    """By name. Gitea is slow to start, so its tests share one."""
    if request.param == "gitea":
        yield request.getfixturevalue("gitea")
    else:
        with SYSTEMS[request.param]() as double:
            yield double


@pytest.fixture
def newcomer(tmp_path):
    return Newcomer(tmp_path)
