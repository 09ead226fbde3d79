from functools import partial

import pytest

from tests.api.rig import AGENT, CONSOLE, Agent, client, with_a_logic_bug
from tests.forges.systems import SYSTEMS
from tests.stories.installation import Installation
from tests.stories.project import Project


@pytest.fixture(scope="session")
def regreen(tmp_path_factory):
    settings = {"console": CONSOLE, "policy": {"mode": "fix", "merges": True}, "knowledge": {"embeddings": False}}
    with SYSTEMS["github"]() as forge, Installation(forge, tmp_path_factory.mktemp("api"), **settings) as running:
        yield running


@pytest.fixture(scope="session")
def project(regreen):
    return partial(Project, regreen)


@pytest.fixture(scope="session")
def red(project):
    """For tests that leave it as it is."""
    return with_a_logic_bug(project)


@pytest.fixture
def api(regreen):
    with client(f"{regreen.front.url}/api/v1", AGENT) as session:
        yield session


@pytest.fixture
def browser(regreen):
    with client(regreen.front.url) as session:
        yield session


@pytest.fixture
def agent(regreen):
    return Agent(regreen.front.url, AGENT)
