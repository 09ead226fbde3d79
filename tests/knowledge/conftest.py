from contextlib import closing

import psycopg
import pytest

from regreen_config.settings import Settings
from regreen_knowledge.base import KnowledgeBase
from regreen_store.store import Store
from tests.knowledge.examples import CountingModel
from tests.servers.mesh import postgres_server


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server, psycopg.connect(server.url, autocommit=True) as connection:
        connection.execute("CREATE ROLE tenant LOGIN PASSWORD 'tenant'")
        yield server.url, connection


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    """A test may also ask for `no pgvector`: a role that may not create the extension, as at many a provider."""
    url = f"sqlite:///{tmp_path}/regreen.db"
    if request.param != "sqlite":
        url, connection = request.getfixturevalue("postgres")
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public AUTHORIZATION tenant")
    if request.param == "no pgvector":
        url = f"postgresql://tenant:tenant@{url.partition('@')[2]}"
    with closing(Store(url, secrets=["hunter2-hunter2"])) as store:
        yield store


@pytest.fixture
def model():
    return CountingModel()


@pytest.fixture
def open_base(store, model, tmp_path):
    def open_base(embedder=model, models=None, **knowledge):
        return KnowledgeBase(store, Settings(home=tmp_path, knowledge=knowledge, models=models or {}), embedder)

    return open_base


@pytest.fixture
def base(open_base):
    return open_base()
