"""Past issues and docs in either database, and what a process holds of them."""

from itertools import count

from sqlalchemy import select

from regreen_collector.enrolment import drop_untriaged
from regreen_config.flows.triage import Kind
from regreen_config.settings import Settings
from regreen_diagnoser.triaging.answering import from_docs
from regreen_events.threads import Issue
from regreen_store.issue_tables import IssueImportRow, IssueMarkRow, PassageRow, PastIssueRow
from regreen_store.tables import now
from regreen_triage.archive import Archive
from regreen_triage.docs import Passage
from regreen_triage.memory import Memory
from tests.store.databases import database_url, postgres_url, store
from tests.triage.examples import labelled, reader, text

__all__ = ["database_url", "postgres_url", "store"]
SHOP = "github:acme/shop"


def issue(number, title, body="", labels=()):
    return Issue(number=number, url="", title=title, body=body, open=True, labels=labels)


def alike(memory, title):
    memory.catch_up()
    return [match.number for match in memory.earlier.like(0, text(title), None, 0) if match.score >= 0.6]


def test_nothing_written_is_kept_of_a_repository_that_is_no_longer_triaged(store):
    repos = [SHOP, "github:acme/quiet", "github:gone/shop"]
    for repo in repos:
        Archive(store, repo).keep([issue(1, "Login loop")], {})
        Archive(store, repo).keep_docs([Passage("README.md", "", text("Ports | Set one"))])
        with store.transaction() as transaction:
            transaction.insert_new(IssueImportRow, repo=repo, listed_at=now(), terms="")
            mark = {"author": "ann", "at": now(), "unconfirmed": "", "reported": True}
            transaction.insert_new(IssueMarkRow, repo=repo, number=2, **mark)
    policies = [{"match": "*/shop", "flows": ["triage"]}]

    with store.transaction() as transaction:
        drop_untriaged(transaction, Settings(repositories=["acme/*"], policies=policies))

    with store.reading() as session:
        for table in (PastIssueRow, PassageRow, IssueImportRow):
            assert list(session.scalars(select(table.repo))) == [SHOP]
        marks = {row.repo: (row.author, row.reported) for row in session.scalars(select(IssueMarkRow))}
    assert [marks[repo] for repo in repos] == [("ann", True), ("", True), ("", True)]


def test_a_process_follows_edits_reports_and_pruning(store):
    archive, memory = Archive(store, SHOP), Memory(store, SHOP, 1)
    archive.keep([issue(3, "Blurry toolbar icons"), issue(2, "Slow export\0"), issue(1, "Login loop")], {})
    assert alike(memory, "Blurry toolbar icons") == [3]

    archive.keep([issue(3, "Missing fonts"), issue(2, "Slow export", labels=("security",))], {})
    assert [alike(memory, title) for title in ("Blurry toolbar icons", "Missing fonts", "Slow export")] == [[], [3], []]

    archive.keep([issue(1, "Login loop again")], {})
    memory.catch_up()
    archive.prune(2)
    archive.keep([issue(4, "Wrong currency")], {})
    assert alike(memory, "Wrong currency") == [4]
    assert alike(Memory(store, SHOP, 1), "Login loop") == []


def test_embedding_goes_on_where_it_stopped_and_starts_again_for_a_new_text_or_model(store):
    archive = Archive(store, SHOP)
    issues = [issue(number, f"Problem {number}") for number in range(5)]
    archive.keep(issues, {})

    assert [archive.embed_issues(reader(), 1, 3) for _ in range(3)] == [3, 2, 0]
    archive.keep([*issues[:3], issue(3, "Problem 3", labels=("bug",)), issue(4, "Another")], {})
    assert [archive.embed_issues(reader(), space, 9) for space in (1, 2)] == [1, 5]


def test_secrets_are_not_kept(store):
    token = "ghp_" + "a1B2" * 9

    Archive(store, SHOP).keep([issue(1, "Cannot push", f"I used {token}")], {})

    with store.reading() as session:
        assert token not in session.get(PastIssueRow, (SHOP, 1)).body


def test_labels_teach_the_same_owners_repositories_and_no_others(store):
    numbers, asked = count(), text("Install fails on Gentoo")
    installs = [issue(next(numbers), f"Install fails on {each}", labels=("question",)) for each in "abcdefghij"]
    others = [issue(next(numbers), row.text.title, row.text.body, row.labels) for row in labelled("English")]
    memories = {repo: Memory(store, repo, 1) for repo in (SHOP, "github:acme/blog", "github:acme2/shop")}
    assert memories[SHOP].classifier().guess(SHOP, asked, None).kind is Kind.BUG

    Archive(store, SHOP).keep([*installs, *others], {})

    kinds = [memory.classifier().guess(repo, asked, None).kind for repo, memory in memories.items()]
    assert kinds == [Kind.QUESTION, Kind.QUESTION, Kind.BUG]


def test_docs_answer_in_either_language_and_only_while_they_are_there(store):
    archive = Archive(store, SHOP)
    written = {
        "port": "Changing the port | The server listens on port 8000. Set SHOP_PORT to use another.",
        "backups": "Backups | Copy the data folder while the server is stopped.",
        "端口": "修改端口 | 服务默认监听 8000 端口。设置环境变量即可改用其他端口。",
        "备份": "数据备份 | 先停止服务。再复制数据目录。",
    }
    passages = [Passage("README.md", anchor, text(each)) for anchor, each in written.items()]

    def answers(question):
        archive.embed_docs(reader(), 1, 9)
        [sense] = reader().senses([text(question)])
        return [source.anchor for source in from_docs(archive, text(question), sense, 1, reader().unrelated)]

    archive.keep_docs(passages)
    questions = ["How do I use a different port?", "请问怎么修改端口", "Can the server send e-mail?", "怎么发送邮件"]
    assert list(map(answers, questions)) == [["port"], ["端口"], [], []]
    archive.keep_docs(passages[1:])
    assert archive.embed_docs(reader(), 1, 9) == 0
    assert answers(questions[0]) == []
