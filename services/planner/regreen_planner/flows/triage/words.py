"""Triage's part of the comment. It is in Chinese on an issue that is."""

import re
from dataclasses import dataclass

from regreen_events.flows.triage import Detail, Lookalike, Source
from regreen_planner.flows.links import commit_url, file_url
from regreen_planner.flows.triage.record import TriageErrand
from regreen_planner.markup import block, bullets, code, link, one_line, paragraphs, plain

_QUOTED, _CODE_LINES = 400, 12


@dataclass(frozen=True)
class _Phrases:
    closed: str
    alike: str
    is_closed: str
    answers: str
    lacks: str
    details: dict[Detail, str]
    shipped: str


_ENGLISH = _Phrases(
    closed="This says the same as {original}, so Regreen has closed it. If it differs, please say how.",
    alike="These earlier issues look similar:",
    is_closed=" (closed)",
    answers="This may answer your question:",
    lacks="To help find the cause, please add:",
    details={
        Detail.STEPS: "the steps that lead to it",
        Detail.OUTCOME: "what happened, with any error message, and what you expected",
        Detail.VERSION: "the version that you use",
    },
    shipped="This has shipped: {commit} on {branch} implements it.",
)
_CHINESE = _Phrases(
    closed="此议题与 {original} 内容相同，Regreen 已将其关闭。如果是另一个问题，请说明不同之处。",  # noqa: RUF001
    alike="以下较早的议题与此相似。",
    is_closed=" (已关闭)",
    answers="以下内容也许能解答您的问题。",
    lacks="请补充以下信息以便排查。",
    details={Detail.STEPS: "复现步骤", Detail.OUTCOME: "实际结果、报错信息和预期结果", Detail.VERSION: "所用的版本"},
    shipped="此功能已由 {branch} 分支上的 {commit} 实现。",
)


def comment(errand: TriageErrand) -> str:
    """Empty if there is nothing useful to say."""
    # Japanese has kana among its Chinese characters.
    is_chinese = re.search(r"[\u4e00-\u9fff]{2}", errand.title) and not re.search(r"[\u3041-\u30fa]", errand.title)
    say = _CHINESE if is_chinese else _ENGLISH
    if errand.concern:
        return ""
    if errand.shipped_in:
        commit = link(code(errand.shipped_in[:10]), commit_url(errand, errand.shipped_in))
        return say.shipped.format(commit=commit, branch=code(errand.base.branch))
    if errand.closed_for:
        return say.closed.format(original=_named(errand.closed_for))
    if (found := errand.assessment) is None:
        return ""
    sources = [_source(errand, source) for source in found.sources]
    quoted = {source.issue for source in found.sources}
    alike = [_named(one) + ("" if one.open else say.is_closed) for one in found.lookalikes if one.number not in quoted]
    return paragraphs(
        paragraphs(say.answers, *sources) if sources else None,
        paragraphs(say.alike, bullets(alike)) if alike else None,
        paragraphs(say.lacks, bullets([say.details[detail] for detail in found.lacks])) if found.lacks else None,
    )


def _named(issue: Lookalike) -> str:
    return link(plain(one_line(issue.title, 120)) or str(issue.number), issue.url)


def _source(errand: TriageErrand, source: Source) -> str:
    title = plain(one_line(source.title, 120))
    if not source.path:
        return paragraphs(link(title, source.url), *_excerpt(source))
    url = file_url(errand, errand.base.commit, source.path, anchor=source.anchor)
    quotes = errand.policy.triage.quote_docs or errand.repo.system == "github"
    return paragraphs(f"{link(title, url)} ({code(source.path)})", *(_excerpt(source) if quotes else ()))


def _excerpt(source: Source) -> tuple[str, str]:
    prose = re.sub(r"\]\([^)]*\)?|[\[`]|\*\*", "", source.prose)
    is_short = source.code.count("\n") < _CODE_LINES and len(source.code) < 2 * _QUOTED
    return prose and f"> {plain(one_line(prose, _QUOTED))}", block(source.code) if source.code and is_short else ""
