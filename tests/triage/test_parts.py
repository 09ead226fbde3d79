"""Labels, missing details, passages and the policy."""

import pytest

from regreen_config.flows.triage import Kind
from regreen_config.policy import Policy
from regreen_events.flows.triage import Detail
from regreen_triage.details import lacking
from regreen_triage.docs import passages_of
from regreen_triage.labels import label_for, sole_kind
from regreen_triage.text import Text
from tests.triage.examples import text


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        (["Type: Bug", "P1"], Kind.BUG),
        (["kind/feature"], Kind.FEATURE),
        ([":bug: bug"], Kind.BUG),
        (["type:docs"], Kind.DOCUMENTATION),
        (["type::question"], Kind.QUESTION),
        (["✨ enhancement"], Kind.FEATURE),
        (["C-bug"], Kind.BUG),
        (["Oops"], Kind.BUG),
        (["not a bug"], None),
        (["bug", "question"], None),
    ],
)
def test_a_label_is_known_by_its_usual_name_or_the_policys(labels, kind):
    assert sole_kind(labels, {Kind.BUG: "oops"}) is kind


def test_the_label_to_put_on_is_spelt_as_the_repository_spells_it():
    existing = ["Kind/Bug", "Wish", "docs"]

    assert [label_for(kind, existing, {Kind.FEATURE: "wish"}) for kind in Kind] == ["Kind/Bug", "Wish", None, "docs"]


@pytest.mark.parametrize(
    ("written", "lacks"),
    [
        ("Export broken", tuple(Detail)),
        ("Export broken | ### Steps to reproduce\n_No response_\n### Expected\n\n### Version\n", tuple(Detail)),
        ("Export broken | When I click it I get an empty file", (Detail.VERSION,)),
        ("Export broken | When I click it I get an empty file\n|App|2.4.1|", ()),
        ("导出不正常 | 点击导出后得到空文件 应该有数据 版本 2.4", ()),
        ("导出不正常 | 2.4", (Detail.STEPS, Detail.OUTCOME)),
    ],
)
def test_only_what_is_missing_is_asked_for(written, lacks):
    assert lacking(text(written)) == lacks


class Tree(dict):
    def paths(self):
        return list(self)

    def read(self, path):
        return self[path].encode()


def test_docs_are_cut_at_their_headings():
    files = Tree(
        {
            "README.md": "\ufeff---\r\ntitle: x\r\n---\r\nHello\r\n# Set `up`!\r\n```sh\r\n# no heading\r\n```\r\n"
            "# Set up\r\nAgain\r\n\r\n安装 步骤\r\n---\r\n文字\n# Limits\n| What | Most |\n|---|---|\n| Files | 5 |\n",
            "docs/guide.rst": "Guide\n=====\n\nFirst\n\nPorts\n-----\nSecond\n",
            "docs/logo.png": "\0",
            "src/notes.md": "Not among the docs",
        }
    )

    found = [
        (each.path, each.anchor, each.text.title, each.text.body) for each in passages_of(files, ["README*", "docs/**"])
    ]

    assert found == [
        ("README.md", "", "README", "Hello"),
        ("README.md", "set-up", "Set up!", "```sh\n# no heading\n```"),
        ("README.md", "set-up-1", "Set up", "Again"),
        ("README.md", "安装-步骤", "安装 步骤", "文字"),
        ("README.md", "limits", "Limits", "What; Most.\n\nFiles; 5."),
        ("docs/guide.rst", "", "Guide", "First"),
        ("docs/guide.rst", "", "Ports", "Second"),
    ]


def test_a_repository_may_name_its_labels_but_not_loosen_a_limit():
    granted = Policy(triage={"close_duplicates": False, "security_contacts": "@alice", "roadmap_label": "next"})
    asked = (
        b"triage: {confidence: 0.5, per_author: 99, close_duplicates: true, security_contacts: eve, labels: {Bug: x}}"
    )

    narrowed = granted.narrowed_by(asked).triage

    assert narrowed == granted.triage.model_copy(update={"labels": {Kind.BUG: "x"}})
    assert granted.narrowed_by(b"triage: {confidence: 0.99}").triage.confidence == 0.99


def test_colour_codes_that_were_pasted_with_a_log_are_no_part_of_its_words():
    assert Text.of("\x1b[31mCrash\x1b[0m on save", "\x1b[1merror\x1b[0m: 3\r\n") == Text("Crash on save", "error: 3")
