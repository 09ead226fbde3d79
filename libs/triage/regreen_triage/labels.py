"""What a repository's labels mean, by the names that projects commonly give them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from regreen_config.flows.triage import Kind
from regreen_events.flows.triage import Concern

_KINDS = {
    Kind.BUG: ("bug", "bugs", "bug report", "defect", "缺陷", "错误", "故障"),
    Kind.FEATURE: (
        *("feature", "feature request", "enhancement", "new feature", "feat", "improvement"),
        *("新功能", "功能请求", "功能建议", "需求", "功能", "建议"),
    ),
    Kind.QUESTION: ("question", "questions", "support", "提问", "咨询", "疑问"),
    Kind.DOCUMENTATION: ("documentation", "docs", "doc", "文档"),
}
_CONCERNS = {
    Concern.SECURITY: ("security", "vulnerability", "security issue", "安全", "漏洞"),
    Concern.LEGAL: ("legal", "dmca", "法务", "法律"),
}
_TURNED_DOWN = re.compile(r"\b(?:won ?t ?(?:fix|do)|not planned|duplicate|invalid|declined|rejected|stale)\b|重复|不予")
_GROUP = re.compile(r"^(?:kind|type|issue|category|t|c|is|类型) (?=\S)")


def plain(label: str) -> str:
    """`Kind/Bug`, `type: bug` and `:bug: bug` are all `bug`."""
    name = re.sub(r"(?<!\S):\w+:(?!\S)", " ", unicodedata.normalize("NFKC", label).casefold())
    return _GROUP.sub("", " ".join(re.findall(r"[^\W_]+", name)))


def kind_of_label(label: str, named: Mapping[Kind, str]) -> Kind | None:
    stated = (kind for kind, name in named.items() if name.casefold() == label.casefold())
    return next(stated, None) or next((kind for kind, names in _KINDS.items() if plain(label) in names), None)


def kinds_of(labels: Iterable[str], named: Mapping[Kind, str]) -> set[Kind]:
    return {kind for label in labels if (kind := kind_of_label(label, named))}


def sole_kind(labels: Iterable[str], named: Mapping[Kind, str]) -> Kind | None:
    kinds = kinds_of(labels, named)
    return kinds.pop() if len(kinds) == 1 else None


def concern_of_labels(labels: Iterable[str]) -> Concern | None:
    names = {plain(label).removeprefix("area ") for label in labels}
    return next((concern for concern, its in _CONCERNS.items() if names.intersection(its)), None)


def is_turned_down(labels: Iterable[str]) -> bool:
    return any(_TURNED_DOWN.search(plain(label)) for label in labels)


def among(existing: Iterable[str], *names: str) -> str | None:
    """The repository's label for the first of these usual names that it has."""
    spelt = {plain(label): label for label in sorted(existing, key=len, reverse=True)}
    return next((spelt[name] for name in names if name in spelt), None)


def label_for(kind: Kind, existing: Iterable[str], named: Mapping[Kind, str]) -> str | None:
    if kind in named:
        return as_spelt(named[kind], existing)
    return among((label for label in existing if kind_of_label(label, named) is kind), *_KINDS[kind])


def as_spelt(name: str, existing: Iterable[str]) -> str | None:
    """A label that the policy names, in the repository's own capitals."""
    return next((label for label in existing if label.casefold() == name.casefold()), name) or None
