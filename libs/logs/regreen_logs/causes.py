"""From weighed clues to causes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from regreen_logs.categories import is_assertion, judge
from regreen_logs.diagnosis import Category, Cause, Diagnosis, Finding, UnreadableLog
from regreen_logs.evidence import MOST_LINES, as_evidence, telling_lines
from regreen_logs.findings import Findings, located, merged, read_findings
from regreen_logs.fingerprint import fingerprint, gist, test_identity
from regreen_logs.lines import WIDEST
from regreen_logs.passages import passage
from regreen_logs.ranking import CHECKS, TELLING, Lead, leads, suspects
from regreen_logs.reader import Reading, text_blocks
from regreen_logs.redaction import redact
from regreen_logs.rulebook import Kind
from regreen_logs.signs import FIRM, Role
from regreen_logs.summary import headline, summarise
from regreen_logs.survey import Survey
from regreen_logs.terminal import visible_lines, without_controls

_MOST_CAUSES = 5
_STYLE = (Category.FORMAT, Category.LINT)


def explain(reading: Reading, passing: Iterable[bytes] | None = None) -> Diagnosis:
    weights = suspects(reading)
    notes = []
    try:
        usual = _also_in(passing, weights) if passing is not None else set()
    except UnreadableLog as error:
        usual = set()
        notes.append(f"The passing log was not used: {error}.")
    if reading.cut_at:
        notes.append(f"The log was cut at line {reading.cut_at}, so the cause may lie in the part that is missing.")
    if reading.has_only_returns:
        notes.append("The log has carriage returns and no line feeds, so only its last part was read. Convert them.")
    if not weights:
        return Diagnosis((_nothing_shown(),), tuple(notes))
    likeliest = max(weights, key=weights.__getitem__)
    causes = [_cause(group, likeliest, usual, reading) for group in _separate(leads(weights, usual))]
    return Diagnosis(tuple({cause.fingerprint: cause for cause in causes}.values()), tuple(notes))


def _also_in(passing: Iterable[bytes], surveys: Iterable[Survey]) -> set[str]:
    wanted = {gist(clue.line.text) for survey in surveys for clue in survey.clues()}
    wanted |= {gist(line.text) for survey in surveys for line in survey.ending()}
    return {found for block in text_blocks(passing) for found in wanted & _gists_in(block)}


@lru_cache(maxsize=2)
def _gists_in(block: bytes) -> frozenset[str]:
    """One green log usually serves many red ones."""
    return frozenset(gist(text[:WIDEST]) for text in visible_lines(block))


def _separate(ranked: Sequence[Lead]) -> list[list[Lead]]:
    """Each tool whose check found faults of its own is a cause. Any other clue joins the nearest of those."""
    if not ranked:
        return [[]]
    best = ranked[0]
    if best.rule.sign.role is Role.DECREE:
        decreed = [lead for lead in ranked if lead.rule.sign.role is Role.DECREE]
        if best.rule.sign.transient and _fails_anyway(ranked, decreed):
            return [*_separate([lead for lead in ranked if lead.rule.sign.role is not Role.DECREE]), decreed]
        return [list(ranked)]
    heads = [lead for lead in ranked if lead.is_firm and lead.rule.category in CHECKS and lead.score >= TELLING]
    # A build tool's closing word and the findings of the tool that it ran are one cause.
    if all(head.rule.category is not best.rule.category for head in heads) and (
        best.rule.category or all(head.survey is not best.survey for head in heads)
    ):
        heads.insert(0, best)
    members: dict[Kind, list[Lead]] = {
        kind: [] for kind in list(dict.fromkeys(h.rule.kind for h in heads))[:_MOST_CAUSES]
    }
    if len(members) < 2:
        return [list(ranked)]
    heads = [head for head in heads if head.rule.kind in members]
    for lead in ranked:
        is_head = lead.rule.category and lead.rule.kind in members
        nearest = lead if is_head else min(heads, key=lambda head: _distance(head, lead))
        members[nearest.rule.kind].append(lead)
    # Broken behaviour matters more than broken style, which comes in the order of the log.
    starts = {head.rule.kind: head.line.number for head in sorted(heads, key=lambda head: -head.line.number)}
    return [members[kind] for kind in sorted(members, key=lambda kind: starts[kind] if kind[1] in _STYLE else 0)]


def _fails_anyway(ranked: Sequence[Lead], decreed: Sequence[Lead]) -> bool:
    """Whether a later assertion or linter failed, and its own report holds none of the lines that a team excuses."""
    excused = {lead.line.number for lead in decreed}
    faults = [lead for lead in ranked if lead.is_firm and lead.score >= TELLING]
    found = [(lead, each) for lead in faults for each in read_findings(lead.rule.sign, lead.line, lead.lines)]
    struck = {
        test_identity(each.test)
        for lead, each in found
        if each.test and any(line.number in excused for line in passage(lead))
    }
    return any(
        lead.rule.category in _STYLE or (each.test and is_assertion(each) and test_identity(each.test) not in struck)
        for lead, each in found
        if lead.line.number > min(excused)
    )


def _distance(one: Lead, other: Lead) -> tuple[bool, int]:
    return one.survey is not other.survey, abs(one.line.number - other.line.number)


def _cause(group: Sequence[Lead], likeliest: Survey, usual: Collection[str], reading: Reading) -> Cause:
    is_cut = reading.cut_at is not None
    survey = group[0].survey if group and group[0].score >= 0.3 else likeliest
    lines = telling_lines(group, survey, usual)
    judgement = judge(group, survey, lines, reading)
    if judgement.reason:
        lines = [judgement.reason, *(line for line in lines if line.number != judgement.reason.number)][:MOST_LINES]
    findings = _findings(group, judgement.source)
    if not (findings or judgement.reason or judgement.summary):
        findings = _redacted(merged(Findings(located(lines))))
    return Cause(
        category=judgement.category,
        transient=judgement.transient and not is_cut,
        confidence=min(judgement.confidence, 0.6) if is_cut else judgement.confidence,
        summary=summarise(judgement, findings, lines),
        fingerprint=fingerprint(
            judgement.category, judgement.tool, findings, map(redact, headline(lines) or survey.step.script)
        ),
        evidence=as_evidence(lines),
        tool=judgement.tool,
        findings=findings,
    )


def _findings(group: Sequence[Lead], source: Lead | None) -> tuple[Finding, ...]:
    """The tool's own. Its warnings count only where it has nothing worse to say."""
    if source is None:
        return ()
    faults = [lead for lead in group if lead.rule.kind == source.rule.kind and lead.is_fault]
    floor = FIRM if source.is_firm else min(TELLING, source.rule.sign.weight)
    surveys = {lead.survey: None for lead in faults if lead.score >= faults[0].score * 0.6}
    found = Findings(
        finding
        for survey in surveys
        for rule, findings in survey.findings.items()
        if rule.kind == faults[0].rule.kind and rule.sign.weight >= floor
        for finding in findings
    )
    return _redacted(merged(found))


def _redacted(findings: list[Finding]) -> tuple[Finding, ...]:
    def clean(text: str | None) -> str | None:
        return text and redact(without_controls(text))

    everything = "\n".join(f"{each.path}\n{each.code}\n{each.test}\n{each.message}" for each in findings)
    if clean(everything) == everything:
        return tuple(findings)
    return tuple(
        replace(
            each, path=clean(each.path), code=clean(each.code), test=clean(each.test), message=clean(each.message) or ""
        )
        for each in findings
    )


def _nothing_shown() -> Cause:
    unknown = Category.UNKNOWN
    return Cause(unknown, False, 0.0, "The log shows no output of any step.", fingerprint(unknown, None, (), ()), ())
