"""Decide what kind of failure a cause is, and how sure that is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from regreen_logs.diagnosis import Category, Finding
from regreen_logs.hints import hints_in
from regreen_logs.lines import Line
from regreen_logs.outline import Outcome
from regreen_logs.passages import passage
from regreen_logs.paths import is_foreign
from regreen_logs.ranking import TELLING, Lead, is_tolerated
from regreen_logs.reader import Reading
from regreen_logs.rulebook import kind_of
from regreen_logs.signs import Role, Sign
from regreen_logs.survey import Survey

_SURE = 0.85
_OUTSIDE = (Category.NETWORK, Category.RESOURCES, Category.CREDENTIALS, Category.TIMEOUT)
_CAN_BE_DUE_TO = {
    Category.TEST: (Category.NETWORK, Category.RESOURCES, Category.DEPENDENCY),
    Category.COMPILE: (Category.RESOURCES, Category.NETWORK, Category.CONFIG, Category.DEPENDENCY),
    Category.DEPENDENCY: _OUTSIDE,
    Category.CONFIG: (*_OUTSIDE, Category.CONFIG),
    None: (*_OUTSIDE, Category.CONFIG, Category.DEPENDENCY),
}
"""A linter's or formatter's finding is what it says, whatever words the code that it quotes may hold."""

_OWN_SERVER = re.compile(r"localhost|127\.0\.0\.1|\b0\.0\.0\.0|(?<![\w:])::1\b")
_NO_HOST_NAME = re.compile(r"resolve host:? ['\"]?[$%{]")
_MADE_UP_HOST = r"testserver|\bexample\.(?:com|org)|\.(?:test|invalid)[:/']"
_EXPECTATION = re.compile(
    r"(?i)assert|expect(?!ed.?(?:eof|http))|\braises?\b|\bthrow\b|mock|, want\b|^\W*(?:received|actual|got|want)\b"
)
_QUOTED_CODE = re.compile(r"\s*>? *\d* *(?:\||│)|>? {3,}(?!.*(?:Error|Exception|\.\w+:\d+):)")
_LOCK_FILE = re.compile(r"(?:\.lockb?|-lock\.\w+|\.lock\.\w+|go\.sum|go\.mod|\.lockfile)$")


@dataclass(frozen=True, slots=True)
class Judgement:
    category: Category
    confidence: float
    transient: bool = False
    tool: str | None = None
    source: Lead | None = None
    """The best of the leads from which the findings come."""
    reason: Line | None = None
    """The line that says why, where that is no tool's finding."""
    summary: str | None = None


def judge(leads: Sequence[Lead], survey: Survey, lines: Sequence[Line], reading: Reading) -> Judgement:
    if leads and leads[0].rule.sign.role is Role.DECREE:
        sign = leads[0].rule.sign
        return Judgement(sign.category or Category.UNKNOWN, 0.95, sign.transient, summary=sign.summary)
    judgement = _by_signs(leads, survey, lines, reading)
    return _on_a_shared_runner(judgement, survey) if reading.is_gitlab else judgement


def _on_a_shared_runner(judgement: Judgement, survey: Survey) -> Judgement:
    """GitLab's runners outlive their jobs and share their machines, so the next try may well find a better one."""
    is_before_script = survey.step.first == 1 and survey.step.outcome is Outcome.FAILED
    is_explained = judgement.category in (Category.CONFIG, Category.DEPENDENCY) and judgement.confidence >= 0.7
    if is_before_script and not is_explained and judgement.category not in _OUTSIDE:
        return Judgement(Category.RESOURCES, 0.5, transient=True)
    is_denied = judgement.category is Category.CREDENTIALS
    if judgement.category is Category.RESOURCES or (is_before_script and not is_explained and not is_denied):
        return replace(judgement, transient=True)
    return judgement


def _by_signs(leads: Sequence[Lead], survey: Survey, lines: Sequence[Line], reading: Reading) -> Judgement:
    of_tools = [lead for lead in leads if _is_a_tools_word(lead) and lead.score >= leads[0].score * 0.55]
    source = next((lead for lead in of_tools if lead.is_fault), None)
    named = next((lead for lead in of_tools if lead.rule.category), None)
    if named and (source is None or source.rule.category not in (None, named.rule.category)):
        source = next((lead for lead in of_tools if lead.rule.kind == named.rule.kind and lead.is_fault), None)
    tool = lead.rule.tool if (lead := source or named) else None

    if found := _reason(leads, named, lines):
        line, sign, confidence = found
        if not (source and (source.rule.category is sign.category or _has_failed_assertions(source, line))):
            return Judgement(sign.category or Category.UNKNOWN, confidence, sign.transient, tool, reason=line)
    if named and named.rule.category is Category.GENERATED:
        return _what_changed_them(Judgement(Category.GENERATED, 0.7, False, tool, source), survey, lines, reading)
    if source and (category := _by_findings(source, reading)):
        return Judgement(category, 0.8, False, tool, source)
    if named and named.rule.category and named.score >= 0.75:
        return Judgement(named.rule.category, _confidence(named, leads), False, tool, source)
    category, confidence = _vote(leads[0] if leads else None, named, survey, lines, reading)
    return Judgement(category, confidence, False, tool, source)


def _has_failed_assertions(source: Lead, reason: Line) -> bool:
    """One test may have met an outage while others are plainly wrong, and then no re-run will pass."""
    if source.rule.category is not Category.TEST:
        return False
    others = list(source.survey.findings[source.rule])[1:]
    return any(is_assertion(each) and each.message not in reason.body for each in others)


def is_assertion(finding: Finding) -> bool:
    return bool(_EXPECTATION.search(finding.message))


def _by_findings(source: Lead, reading: Reading) -> Category | None:
    """Where what a tool found says more than the tool's own kind does."""
    findings = list(source.survey.findings[source.rule])
    if source.rule.sign.names_program:
        return kind_of(reading.rulebook.programs_in(findings[0].code or ""))
    is_library = all(each.path and is_foreign(each.path) and "usr/" not in each.path for each in findings)
    return Category.DEPENDENCY if is_library and source.rule.category in (Category.COMPILE, Category.TYPES) else None


def _is_a_tools_word(lead: Lead) -> bool:
    return lead.rule.sign.role in (Role.FAULT, Role.VERDICT)


def _confidence(named: Lead, leads: Sequence[Lead]) -> float:
    """High only for a check's own finding. Where installing or setting up fails, the deeper cause is often another."""
    category = named.rule.category
    is_disputed = any(
        lead.rule.category not in (None, category) and lead.score >= max(TELLING, named.score - 0.15) for lead in leads
    )
    is_deep = category in (Category.DEPENDENCY, Category.CONFIG)
    return 0.95 if named.score >= _SURE and not is_disputed and not is_deep else 0.8


def _reason(leads: Sequence[Lead], named: Lead | None, lines: Sequence[Line]) -> tuple[Line, Sign, float] | None:
    """The line that gives a deeper cause than the tool's own word, with its sign and the confidence."""
    if not leads or leads[0].score < 0.4:
        return None
    head = leads[0]
    category = named.rule.category if named and named.score >= head.score - 0.1 else None
    if named and category in (Category.TEST, Category.COMPILE):
        own = [named.line] if ": " in named.line.body else []  # else it is only a test's name
        candidates = [line for line in (*own, *passage(named)) if _is_said_in_earnest(line, category)]
    else:
        step = head.survey.step
        nearby = (line for line in lines if step.first <= line.number <= (step.last or line.number))
        candidates = [line for line in nearby if line.number == head.line.number or not is_tolerated(line)]
    if head.rule.sign.role is Role.REASON:
        candidates.insert(0, head.line)
    found = [(line, sign) for line, sign in _reasons_in(candidates) if _can_explain(sign, category)]
    if not found:
        return None
    line, sign = max(found, key=lambda pair: pair[1].weight)
    is_plain = line.number == head.line.number and head.score >= 0.75 and sign.category in _OUTSIDE
    is_only = len({each.category for _, each in found}) == 1
    return line, sign, 0.9 if is_plain and is_only and sign.transient else 0.75


def _can_explain(reason: Sign, category: Category | None) -> bool:
    if category is Category.TEST and reason.weight >= _SURE:
        return True  # such as a missing secret. A mere refusal is what tests often provoke.
    return reason.weight >= 0.7 and reason.category in _CAN_BE_DUE_TO.get(category, ())


def _reasons_in(lines: Sequence[Line]) -> list[tuple[Line, Sign]]:
    """A server that the job runs itself is no part of the network, even where only one of the lines names it."""
    found = [(line, rule.sign) for line in lines for rule in line.rules if rule.sign.role is Role.REASON]
    if any(sign.category is Category.NETWORK and _is_not_remote(line.body) for line, sign in found):
        return [(line, sign) for line, sign in found if sign.category is not Category.NETWORK]
    return found


def _is_not_remote(text: str) -> bool:
    return bool(_OWN_SERVER.search(text) or _NO_HOST_NAME.search(text))


def _is_said_in_earnest(line: Line, category: Category) -> bool:
    """Tests provoke errors, and runners quote their code."""
    if category is Category.TEST and (_EXPECTATION.search(line.body) or re.search(_MADE_UP_HOST, line.body)):
        return False
    return not _QUOTED_CODE.match(line.body)


def _what_changed_them(judgement: Judgement, survey: Survey, lines: Sequence[Line], reading: Reading) -> Judgement:
    """A diff only shows that something rewrote files. The kind of failure is that of whatever did."""
    source = judgement.source
    paths = [finding.path or "" for finding in source.survey.findings[source.rule]] if source else []
    if paths and all(_LOCK_FILE.search(path) for path in paths):
        return replace(judgement, category=Category.LOCKFILE, confidence=0.85)
    earlier = (command for step, _ in reading.earlier[:-3:-1] for command in reversed(step.script))
    for programs in (*reversed(survey.programs.values()), *map(reading.rulebook.programs_in, (*earlier, reading.job))):
        if kind_of(programs) is Category.FORMAT:
            tools = (each.tool for each in programs if each.tool and each.category in (Category.FORMAT, Category.LINT))
            return replace(judgement, category=Category.FORMAT, confidence=0.8, tool=next(tools, judgement.tool))
        if kind_of(programs) is Category.GENERATED:
            return judgement
    if source and _changes_only_layout(passage(source)):
        return replace(judgement, category=Category.FORMAT)
    said = {hint.category for line in lines if line.body[0] not in "+-@ " for hint in hints_in(line.body)}
    return replace(judgement, category=Category.FORMAT, confidence=0.6) if Category.FORMAT in said else judgement


def _changes_only_layout(diff: Sequence[Line]) -> bool:
    """Whether the first file's removed and added lines hold the same words."""
    texts = [line.body for line in takewhile(lambda line: not line.body.startswith("diff "), diff)]
    changed = [text for text in texts if text[0] in "+-" and not text.startswith(("+++ ", "--- "))]
    removed, added = (sorted(re.findall(r"\w+", " ".join(t for t in changed if t[0] == mark))) for mark in "-+")
    return bool(changed) and removed == added


def _usual_kind(head: Lead) -> tuple[Category, float]:
    """A sentence that the job's own script raised as an annotation is mostly a gate's. Else a script has broken."""
    step = head.survey.step
    is_own_script = step.is_shell or any("github-script" in command for command in step.script)
    is_sentence = head.line.text.startswith("##[error]") and ":" not in head.line.body[:30]
    return Category.POLICY if is_own_script and is_sentence else Category.CONFIG, 0.2


def _vote(
    head: Lead | None, named: Lead | None, survey: Survey, lines: Sequence[Line], reading: Reading
) -> tuple[Category, float]:
    """No tool that we know has said it plainly: weigh the words of the evidence, the commands and the job's name."""
    voters: list[list[tuple[Category | None, float]]] = [
        [(named.rule.category, min(0.8, named.score + 0.2))] if named else [],
        [
            (hint.category, hint.weight * max(0.6, 0.93**index))
            for index, line in enumerate(lines)
            for hint in hints_in(line.body)
        ],
        [(sign.category, sign.weight * 0.7) for _, sign in _reasons_in(lines)],
        [(kind_of(each), 0.35 if index else 0.55) for index, each in enumerate(reversed(survey.programs.values()))],
        [(kind_of(reading.rulebook.programs_in(reading.job)), 0.3)],
        [_usual_kind(head)] if head and head.score >= 0.4 else [],
    ]
    doubt: defaultdict[Category, float] = defaultdict(lambda: 1.0)
    for votes in voters:
        for category, weight in dict(sorted(votes, key=lambda vote: vote[1])).items():
            if category:
                doubt[category] *= 1 - weight
    if not doubt:
        return Category.UNKNOWN, 0.1
    first, *rivals = sorted(doubt, key=doubt.__getitem__)
    belief = (1 - doubt[first]) * (0.5 + 0.5 * doubt[rivals[0]] if rivals else 1)
    return first, round(min(0.8, belief), 2)
