"""A review as its comment. It never approves: the best that it says is that it found nothing."""

from collections import Counter

from regreen_config.flows.review import Severity
from regreen_events.errands import Errand
from regreen_events.flows.review import Finding, Gap, Report
from regreen_events.forge import Job, Status
from regreen_planner.flows.links import file_url
from regreen_planner.markup import bullets, code, link, paragraphs, plain, some

_NAMED_CHECKS = 5


def verdict(report: Report) -> str:
    if report.problem:
        return "could not be made"
    if any(finding.severity is Severity.HIGH for finding in report.findings):
        return "changes needed"
    if report.findings:
        return "worth a look"
    found = "nothing found in a partial review" if report.is_partial else "nothing found"
    if not report.files:
        found = "no file was reviewed"
    return f"{found}, but checks fail" if _failed(report.checks or ()) else found


def comment(report: Report, errand: Errand) -> str:
    heading = f"### Review of {code(report.commit[:10])}: {verdict(report)}"
    if report.problem:
        return paragraphs(heading, f"The pull request was not read: {plain(report.problem)}.")
    by_severity = {
        severity: [_finding(each, report, errand) for each in report.findings if each.severity is severity]
        for severity in Severity
    }
    notes = [_checks(report.checks), *map(_gap, report.gaps)]
    if report.not_run:
        notes.append(f"Rules that did not run, since {report.why_not_run}: {some(list(report.not_run), 40)}.")
    by_model = " A model's findings can be wrong." if any(each.by_model for each in report.findings) else ""
    return paragraphs(
        heading,
        *(
            f"**{severity.title()}**\n\n{bullets(lines, len(lines))}"
            for severity, lines in by_severity.items()
            if lines
        ),
        f"Not shown: at least {_count(report.more, 'more finding')}, of no higher severity." if report.more else None,
        f"**Covered:** {_count(report.files, 'changed file')}.\n\n{bullets(notes, len(notes))}",
        f"This is not an approval.{by_model}",
    )


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def _finding(finding: Finding, report: Report, errand: Errand) -> str:
    url = file_url(errand, report.since if finding.removed else report.commit, finding.path, line=finding.line)
    place = link(code(f"{finding.path}:{finding.line}"), url)
    source = plain(finding.rule) + (", by a model" if finding.by_model else "")
    return f"{place}{', removed' if finding.removed else ''} ({source}): {plain(finding.message)}"


def _failed(checks: tuple[Job, ...]) -> list[Job]:
    return [job for job in checks if job.status is Status.FAILED and not job.tolerated]


def _checks(checks: tuple[Job, ...] | None) -> str:
    if not checks:
        return "Checks: " + ("the forge did not tell." if checks is None else "none has reported.")
    counts = Counter(
        "failed but allowed to" if job.tolerated and job.status is Status.FAILED else job.status for job in checks
    )
    named = ", ".join(link(code(job.name), job.url) for job in _failed(checks)[:_NAMED_CHECKS])
    states = (f"{count} {state}" + (f" ({named})" if state is Status.FAILED else "") for state, count in counts.items())
    return f"Checks: {', '.join(states)}."


def _gap(gap: Gap) -> str:
    more = f" and {gap.count - len(gap.paths):,} more" if gap.count > len(gap.paths) else ""
    why = plain(gap.why.rstrip("."))
    return f"{'Skipped' if gap.expected else 'Not covered'}, {why}: {some(list(gap.paths), len(gap.paths))}{more}."
