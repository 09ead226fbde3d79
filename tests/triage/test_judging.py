"""Kinds, duplicates and concerns, with the default embedding model."""

import random
from dataclasses import replace

import numpy as np
import pytest

from regreen_config.flows.triage import Kind
from regreen_events.flows.triage import Concern
from regreen_triage.classifier import MAX_EXAMPLES, chosen_for
from regreen_triage.concerns import concern_of
from regreen_triage.duplicates import difference
from regreen_triage.meaning import Reader
from regreen_triage.offline import Action
from regreen_triage.rows import Row
from regreen_triage.text import Text
from tests.triage.examples import (
    LANGUAGES,
    after_learning,
    duplicates,
    labelled,
    on_day_one,
    reader,
    text,
    verdicts,
)

each_language = pytest.mark.parametrize("language", LANGUAGES)


def rows(*written):
    return [Row("acme/shop", 1000 + place, text(each)) for place, each in enumerate(written)]


@each_language
def test_it_works_on_day_one_and_acts_on_more_once_it_has_learnt(language):
    first, taught = on_day_one(language), after_learning(language, "English")

    assert min(first["right"], taught["right"]) >= 0.9
    assert first["right when acted on"] == taught["right when acted on"] == 1
    assert taught["acted on"] > first["acted on"] > 0.1


@each_language
@pytest.mark.parametrize("embedded", [True, False])
def test_a_reworded_issue_is_linked_and_others_are_not(language, embedded):
    found = duplicates(language, embedded)

    assert (found["original first"], found["others linked"]) == (1, 0)
    assert found["original linked"] >= 0.8


def test_the_repositorys_own_habits_outweigh_the_prior():
    """Here a failed install is a question, being the user's own set-up."""
    systems = ["Ubuntu", "Fedora", "macOS", "Windows", "Alpine", "Arch", "Debian", "FreeBSD", "Gentoo"]
    *past, new = rows(*(f"Install fails on {system} | pip stops with a compiler error." for system in systems))
    history = [*labelled("English"), *(replace(row, labels=("question",)) for row in past)]

    assert [verdicts([new], taught)[0].kind for taught in ([], history)] == [Kind.BUG, Kind.QUESTION]


def test_labels_that_follow_no_rule_give_no_confidence():
    chance = random.Random(3)
    history = [replace(row, labels=(chance.choice(list(Kind)),)) for row in labelled("English")]

    assert (
        max(verdict.confidence for verdict in verdicts(labelled("English")[::3], history[1::3] + history[2::3])) < 0.9
    )


@pytest.mark.parametrize("kinds", [("bug",), ("bug", "feature")])
def test_a_kind_that_the_history_lacks_is_still_told(kinds):
    history = [row for row in labelled("English") if row.labels[0] in kinds]

    found = verdicts(rows("How do I rotate the keys? | Thanks!", "Typo in the README"), history)

    assert [verdict.kind for verdict in found] == [Kind.QUESTION, Kind.DOCUMENTATION]


def test_a_repositorys_own_newest_examples_come_first():
    repos = ["ours"] * 10 + ["theirs"] * MAX_EXAMPLES

    assert chosen_for("ours", repos) == (*range(10), *range(20, len(repos)))


def test_an_answer_does_not_depend_on_later_rows_or_other_repositories():
    issues = [*labelled("English")[:8], *rows("The totals are off by a cent")]
    strangers = [replace(row, repo="acme/blog") for row in issues]

    assert verdicts([*strangers, *issues, *rows("Totals")])[len(issues) : -1] == verdicts(issues)


def test_an_english_model_is_not_believed_about_chinese_and_one_that_reads_it_is():
    def pairing(texts):
        meanings = ["崩溃 闪退", "深色 夜间", "密码 口令", "慢 很久"]
        return np.array([[any(word in each for word in words.split()) for words in meanings] for each in texts], float)

    issues = [text("The app crashes"), text("程序崩溃 | NullPointerException at startup in the main window")]

    assert [bool(sense) for sense in reader().senses(issues)] == [True, False]
    assert all(Reader(pairing).senses(issues))


BODY = "The job reads the queue, writes each record to the table and then marks it as done."


@pytest.mark.parametrize(
    ("new", "old"),
    [
        (f"Backport to 3.1 | {BODY}", f"Backport to 3.2 | {BODY}"),
        (f"Convert CSV to JSON | {BODY}", f"Convert JSON to CSV | {BODY}"),
        (f"Add a C++ client | {BODY}", f"Add a C# client | {BODY}"),
        (f"Import fails | {BODY} On Linux.", f"Import fails | {BODY} On Windows."),
        (f"Import fails | {BODY} It is slow.", f"Import fails | {BODY} It is not slow."),
        (f"Import fails | {BODY} It loses rows too.", f"Import fails | {BODY}"),
        (f"Import fails | {BODY} ![](https://x.example/1.png)", f"Import fails | {BODY} ![](https://x.example/2.png)"),
        (f"Import fails | {BODY}\n- [x] Linux\n- [ ] macOS", f"Import fails | {BODY}\n- [ ] Linux\n- [x] macOS"),
        (f"Import fails | {BODY * 200} Linux", f"Import fails | {BODY * 200} macOS"),
        ("Update the dependencies of the whole project", "Update the dependencies of the whole project"),
        ("为订单模块补充单元测试 | 覆盖率不足", "为支付模块补充单元测试 | 覆盖率不足"),
    ],
)
def test_the_second_check_tells_siblings_apart(new, old):
    assert difference(text(new), text(old))


@pytest.mark.parametrize(
    ("new", "old"),
    [
        (f"the IMPORT fails! | Hi,\r\n{BODY}\r\nThanks", f"Import fails | <!-- Be brief -->{BODY}"),
        ("导出报表时程序崩溃 | 点击导出按钮就退出了。谢谢", "导出报表时程序崩溃 | 点击导出按钮就退出了"),
    ],
)
def test_the_same_report_twice_is_closed_unless_the_first_is(new, old):
    old, new = rows(old, new)

    assert verdicts([old, new])[1].action is Action.CLOSE
    assert verdicts([replace(old, open=False), new])[1].action is Action.LINK


def test_two_issues_from_one_template_are_not_alike():
    template = (
        "### Checks\n- [x] I have searched the existing issues\n- [x] I agree to follow the code of conduct\n"
        "### What happened\n{}\n### Logs\n_No response_\n<!-- Do not report a security vulnerability here -->"
    )
    issues = rows(f"Login loops | {template.format('I never get in')}", f"Blurry icons | {template.format('On 4K')}")

    assert verdicts(issues)[1].action is Action.UNSURE


@pytest.mark.parametrize(
    ("written", "concern"),
    [
        ("Stored XSS in profile names", Concern.SECURITY),
        ("Odd downloads | Any user can download other people's invoices by changing the id", Concern.SECURITY),
        ("Debug page | It exposes the database password", Concern.SECURITY),
        ("[Security] Sessions", Concern.SECURITY),
        ("Affected by CVE-2021-44228", Concern.SECURITY),
        ("Update page in 2.1 lets an attacker run scripts", Concern.SECURITY),
        ("订单接口存在越权", Concern.SECURITY),
        ("日志问题 | 用户密码以明文写入日志", Concern.SECURITY),
        ("DMCA notice", Concern.LEGAL),
        ("parser.c | This file violates the terms of the GPL", Concern.LEGAL),
        ("图标侵权", Concern.LEGAL),
        ("Upgrade jackson to 2.13.2 | It fixes the vulnerability CVE-2020-36518", None),
        ("Memory leak in the token parser", None),
        ("Dependency injection for handlers", None),
        ("Add a LICENSE file", None),
        ("内存泄漏 | 依赖注入的容器没有释放", None),
        ("Crash | - [x] This is not a security vulnerability\nIt quits", None),
        ("Install fails | added 212 packages\nfound 0 vulnerabilities", None),
        ("Build fails | 8 vulnerabilities (2 moderate, 6 high)\n3 high severity vulnerabilities", None),
        ("CUDA error | Vulnerability Mds:   Not affected\nVulnerability Spectre v1: Vulnerable: user pointer", None),
        ("Crash | > Do not report security vulnerabilities here.\n\nIt quits", None),
        ("Crash | If you have found a security issue, mail us.\n### Is this a security issue?\nNo", None),
        ("闪退 | 如果您发现安全漏洞 请发邮件。\n打开就闪退", None),
        ("Login | 2 vulnerabilities are in the form", Concern.SECURITY),
        ("Login | I want to report a vulnerability", Concern.SECURITY),
        ("Login | Do not report security issues here.\nThe form has an SQL injection", Concern.SECURITY),
        ("Search | ## SQL injection\nType a quote", Concern.SECURITY),
        ("Loader | **Remote code execution through pickle**\nLoad this file", Concern.SECURITY),
        ("heap-buffer-overflow in parse_header", Concern.SECURITY),
    ],
)
def test_security_and_legal_reports_are_told_from_their_lookalikes(written, concern):
    assert concern_of(text(written)) is concern


def test_no_issue_is_pointed_to_a_security_report():
    found = verdicts(rows(f"SQL injection in the import job | {BODY}", f"SQL in the import job | {BODY}"))

    assert [verdict.action for verdict in found] == [Action.ESCALATE, Action.UNSURE]


def test_the_original_is_not_closed_when_the_newest_comes_first():
    newest_first = rows(*[f"The import job stops | {BODY}"] * 2)[::-1]

    assert [verdict.action for verdict in verdicts(newest_first, newest_first)] == [Action.CLOSE, Action.LINK]


def test_any_text_gets_a_sound_answer():
    chance = random.Random(5)
    pieces = ["```", "<!--", "-->", "\r", "\n", "\0", "\ud800", "#", "崩溃", "😀", "é", " ", "[", "**", "a" * 9000, "?"]
    issues = [
        Row("", number, Text.of(*("".join(chance.choices(pieces, k=chance.randint(0, 9))) for _ in "tb")))
        for number in range(60)
    ]

    for number, verdict in enumerate(verdicts(issues, labelled("Chinese"))):
        scores = [match.score for match in verdict.duplicates]
        assert 0.25 <= verdict.confidence < 1
        assert scores == sorted(scores, reverse=True)[:10]
        assert all(0 < match.score <= 1 and match.number < number for match in verdict.duplicates)
