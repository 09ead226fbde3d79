import math
import threading
from concurrent.futures import Future
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from regreen_config.settings import Settings
from regreen_events.cases import Outcome, Signal
from regreen_events.forge import LOCAL, Repo
from regreen_knowledge import base as base_module
from regreen_knowledge import embedders, meanings, nearest, pruning, shelves
from regreen_knowledge.cases import remember_all
from regreen_knowledge.embedders import LocalEmbedder
from regreen_store.model_tables import ModelCallRow
from tests.knowledge.examples import (
    BLOG,
    DISK_FULL,
    SHOP,
    TOKEN,
    CountingModel,
    case,
    cause,
    incidents,
    keep,
    model_folder,
    serving,
)

sqlite_only = pytest.mark.parametrize("store", ["sqlite"], indirect=True)
every_index = pytest.mark.parametrize("store", ["sqlite", "postgresql", "no pgvector"], indirect=True)
SYNONYMS = {"crashed": "died", "worker": "runner2", "suddenly": "abruptly"}


@sqlite_only
def test_the_model_is_asked_only_when_rules_and_fingerprint_leave_the_cause_open(store, base, model):
    assert base.find(SHOP, cause(DISK_FULL), is_open=True).cases == ()
    keep(store, SHOP, case(DISK_FULL, fingerprint="f1"), case("x", fingerprint="f2", outcome=Outcome.REJECTED))
    base.find(SHOP, cause(DISK_FULL), is_open=False)
    base.find(SHOP, cause(DISK_FULL, fingerprint="f1"), is_open=True)
    base.find(BLOG, cause(DISK_FULL), is_open=True)
    base.search("no space")
    assert (base.upkeep().embedded, model.texts) == (0, [])
    base.find(SHOP, cause("A fix for this was refused", fingerprint="f2"), is_open=True)
    assert DISK_FULL in model.texts
    keep(store, SHOP, case("Another one", "2"))
    assert [base.upkeep().embedded, base.upkeep().embedded] == [1, 0]


def test_no_connection_is_in_use_while_the_model_works(store, open_base, model):
    in_use = []

    def embed(texts, patience):
        in_use.append(store.engine.pool.checkedout())
        return model.embed(texts)

    base = open_base(SimpleNamespace(name="watching", embed=embed))
    keep(store, SHOP, case(DISK_FULL))
    base.find(SHOP, cause(DISK_FULL), is_open=True)
    base.search("other words")
    base.upkeep()
    assert set(in_use) == {0}


@sqlite_only
def test_meaning_lifts_a_case_that_words_leave_in_doubt(store, open_base):
    keep(store, SHOP, case("gradle daemon heap died abruptly"))
    asked, base = cause("gradle daemon heap crashed suddenly"), open_base(CountingModel(synonyms=SYNONYMS))
    assert base.find(SHOP, asked, is_open=False).cases == ()
    [known] = base.find(SHOP, asked, is_open=True).cases
    assert known.match.by == (Signal.WORDS, Signal.MEANING)


@every_index
def test_the_nearest_of_many_is_found_as_cases_come_and_go(store, open_base, monkeypatch, request):
    monkeypatch.setattr(nearest, "FEW_ENTRIES", 10)
    crowd = [case(f"died abruptly w{n}x", f"old {n}", repo=SHOP.key, days_ago=9) for n in range(60)]
    crowd += [case("died abruptly", f"other {n}", fix=f"{n}", repo=BLOG.key) for n in range(150)]
    crowd += [case(f"a{n}x b{n}x c{n}x", f"far {n}", repo=SHOP.key) for n in range(60)]
    with store.transaction() as transaction:
        remember_all(transaction, crowd)
    base = open_base(CountingModel(synonyms=SYNONYMS))
    done, database = base.embed_waiting(math.inf), request.node.callspec.params["store"]
    with store.reading() as session:
        assert nearest.has_index(session) == (database == "postgresql")
    assert done.embedded == len(crowd)
    assert ["without pgvector" in note for note in done.notes] == [True] * (database == "no pgvector")

    def by_meaning():
        return [name.partition(" ")[0] for name in incidents(base.search("crashed suddenly", "acme/shop", 2))]

    assert by_meaning() == ["old", "old"]
    keep(store, SHOP, case("died abruptly", "nearest", days_ago=9), case("died abruptly x1y x2y x3y", "farther"))
    assert by_meaning() == ["nearest", "old"]
    pruning.prune(store, pruning.older_than(5))
    assert by_meaning()[0] == "farther"


@sqlite_only
def test_a_reader_of_an_older_state_drops_no_new_vector(store, model, monkeypatch):
    monkeypatch.setattr(nearest, "FEW_ENTRIES", 0)
    keep(store, SHOP, *(case(f"failure{n}", str(n)) for n in range(3)))
    embedded = meanings.Meanings(store, model)
    question = embedded.of_question("newcomer", "", None)
    embedded.embed_waiting(question.space)
    with store.reading() as older:
        scope = shelves.matching(older, "*")
        keep(store, SHOP, case("newcomer", "new"))
        embedded.embed_waiting(question.space)
        for _ in range(2):
            with store.reading() as newer:
                assert max(question.closeness(newer, scope, [], 4).values()) > 0.99
            assert len(question.closeness(older, scope, [], 4)) == 3


@pytest.mark.parametrize("change", [{"salt": "moved"}, {"dimensions": 100}, {"name": "renamed"}])
def test_another_model_never_meets_the_old_vectors(store, base, model, monkeypatch, change):
    keep(store, SHOP, case("died", "right"), case("decoy", "wrong"))
    base.embed_waiting(math.inf)
    # The new model gives the question the very vector that the old one gave the decoy.
    [decoy] = model.embed(["decoy"])
    vars(model).update(change, synonyms=SYNONYMS)
    embed = model.embed
    trap = decoy[: model.dimensions]
    model.embed = lambda texts, _: [trap if text == "trap" and any(trap) else embed([text])[0] for text in texts]
    with monkeypatch.context() as patch:
        patch.setattr(meanings, "BATCH", 0)
        assert base.search("trap").cases == ()
    assert incidents(base.search("crashed")) == ["right"]
    assert base.upkeep().embedded == 0


@sqlite_only
def test_a_model_that_finds_all_texts_alike_gives_no_more_matches(store, open_base):
    keep(store, SHOP, case("gradle daemon heap died abruptly"))
    base = open_base(CountingModel(lean=5, synonyms=SYNONYMS))
    assert base.search("certificate expired").cases == ()
    assert base.find(SHOP, cause("gradle daemon heap flag unknown"), is_open=True).cases == ()
    assert incidents(base.find(SHOP, cause("gradle daemon heap crashed suddenly"), is_open=True)) == ["1"]


@sqlite_only
def test_a_backlog_is_owned_up_to(store, base):
    keep(store, SHOP, *(case(f"failure{n}", str(n)) for n in range(meanings.BATCH + 5)))
    [note] = base.find(SHOP, cause(DISK_FULL), is_open=True).notes
    assert note.startswith("Some past cases have yet to be embedded")
    assert base.find(SHOP, cause(DISK_FULL), is_open=True).notes == ()


@sqlite_only
def test_the_real_model_knows_a_paraphrase_and_makes_nothing_of_the_rest(store, open_base):
    keep(store, SHOP, case("No space left on device", "disk"), case("x509: certificate has expired", "tls"))
    keep(store, SHOP, case("数据库连接池耗尽导致集成测试卡住", "pool"), case("前端打包时内存溢出", "heap"))
    base = open_base(None, local_model=str(model_folder()))
    [known] = base.search("the disk is out of storage").cases
    assert (known.incident, known.match.by) == ("disk", (Signal.MEANING,))
    for words in ("unused import", "证书过期无法登录", "提交信息不符合规范"):
        assert base.search(words).cases == base.find(SHOP, cause(words), is_open=True).cases == ()


@sqlite_only
def test_a_slow_download_holds_up_no_diagnosis(store, open_base, monkeypatch):
    arrived = threading.Event()
    monkeypatch.setattr(base_module, "LOADING_SECONDS", 0)
    monkeypatch.setattr(LocalEmbedder, "_folder", lambda _: arrived.wait() and model_folder())
    keep(store, SHOP, case(DISK_FULL))
    base = open_base(None)
    early = base.find(SHOP, cause(DISK_FULL), is_open=True)
    arrived.set()
    assert (incidents(early), "still being fetched" in early.notes[0]) == (["1"], True)
    assert base.upkeep().embedded == 1


def test_a_download_is_waited_for_once_and_not_for_each_cause(tmp_path, monkeypatch):
    waits, clock = [], iter([100, 100, 120, 200])

    class Pending(Future):
        def result(self, timeout=None):
            waits.append(timeout)
            raise TimeoutError

    monkeypatch.setattr(embedders, "in_background", lambda _: Pending())
    monkeypatch.setattr(embedders, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    embedder = LocalEmbedder(Settings(home=tmp_path))
    for _ in range(3):
        with pytest.raises(embedders.StillLoading):
            embedder.embed(["text"], 30)
    assert waits == [30, 10, 0]


@sqlite_only
def test_healing_a_checkout_fetches_no_model(store, open_base, tmp_path):
    checkout = Repo(host=LOCAL, path="/home/me/shop")
    keep(store, checkout, case(DISK_FULL))
    found = open_base(None).find(checkout, cause(DISK_FULL), is_open=True)
    assert (incidents(found), "regreen kb embed" in found.notes[0]) == (["1"], True)
    assert not (tmp_path / "models").exists()


@sqlite_only
def test_a_folder_without_a_model_leaves_words(store, open_base, tmp_path):
    keep(store, SHOP, case(DISK_FULL))
    found = open_base(None, local_model=str(tmp_path / "none")).find(SHOP, cause(DISK_FULL), is_open=True)
    assert incidents(found) == ["1"]
    assert "by words alone" in found.notes[0]
    assert "knowledge.local_model" in found.notes[0]


@pytest.fixture
def gateway():
    gateway = SimpleNamespace(model=CountingModel(synonyms=SYNONYMS), keys=[], spoil=lambda data: (200, data))

    def answer(path, headers, request):
        gateway.keys.append(headers["authorization"])
        vectors = enumerate(gateway.model.embed(request["input"]))
        status, data = gateway.spoil([{"object": "embedding", "index": n, "embedding": v} for n, v in vectors][::-1])
        return status, {"object": "list", "model": "m", "data": data, "usage": {"prompt_tokens": 7, "total_tokens": 7}}

    with serving(answer) as url:
        gateway.settings = {"name": "openai/m", "api_base": url, "price": {"input": 1, "output": 0}}
        yield gateway


@sqlite_only
def test_a_model_through_litellm_is_paid_for_and_gets_no_secret(store, open_base, gateway, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-server")
    keep(store, SHOP, case("died abruptly"), case("unused import", "2"))
    found = open_base(None, remote_model=gateway.settings).search(f"crashed suddenly {TOKEN}")
    assert (incidents(found), found.notes) == (["1"], ())
    assert TOKEN not in str(gateway.model.texts)
    assert set(gateway.keys) == {"Bearer none"}
    with store.reading() as session:
        calls = session.execute(select(ModelCallRow.tokens, ModelCallRow.microdollars)).all()
    assert calls == [(7, 7)] * len(gateway.keys)


@sqlite_only
def test_a_cap_is_checked_before_the_call(store, open_base, gateway):
    keep(store, SHOP, case(DISK_FULL))
    base = open_base(None, {"caps": {"day": {"tokens": 10}}}, remote_model=gateway.settings)
    found = base.find(SHOP, cause(DISK_FULL), is_open=True)
    assert (incidents(found), gateway.keys) == (["1"], [])
    assert "models.caps.day.tokens" in found.notes[0]


@sqlite_only
@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: (500, data),
        lambda data: (200, data[1:]),
        lambda data: (200, [item | {"embedding": [0.0, 0.0]} for item in data]),
        lambda data: (200, [item | {"embedding": [1.0] * (item["index"] + 1)} for item in data]),
    ],
    ids=["server error", "too few", "zeros", "uneven"],
)
def test_a_broken_server_leaves_words_and_is_left_alone_for_a_while(store, open_base, gateway, spoil):
    gateway.spoil = spoil
    keep(store, SHOP, case(DISK_FULL))
    base = open_base(None, remote_model=gateway.settings)
    for _ in range(2):
        found = base.find(SHOP, cause(DISK_FULL), is_open=True)
        assert (incidents(found), "by words alone" in found.notes[0]) == (["1"], True)
    assert base.upkeep().model_failed
    assert len(gateway.keys) == 1
