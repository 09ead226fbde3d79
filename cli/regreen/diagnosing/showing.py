"""A diagnosis as JSON and as a report for a person."""

from regreen_logs.diagnosis import Cause, Diagnosis, Evidence
from regreen_logs.terminal import without_controls

_WIDEST = 200


def as_json(diagnosis: Diagnosis) -> dict[str, object]:
    """The first cause's fields, then `causes` and `notes`."""
    causes = [_cause_as_json(cause) for cause in diagnosis.causes]
    return {**causes[0], "causes": causes, "notes": list(diagnosis.notes)}


def as_text(diagnosis: Diagnosis) -> str:
    """Safe to print to a terminal. It ends without a newline."""
    count = len(diagnosis.causes)
    parts = [
        _cause_as_text(cause, f"Cause {number} of {count}" if count > 1 else "Cause")
        for number, cause in enumerate(diagnosis.causes, 1)
    ]
    parts += [f"Note: {note}" for note in diagnosis.notes]
    return without_controls("\n\n".join(parts))


def _cause_as_json(cause: Cause) -> dict[str, object]:
    return {
        "category": cause.category.value,
        "transient": cause.transient,
        "confidence": cause.confidence,
        "summary": cause.summary,
        "fingerprint": cause.fingerprint,
        "evidence": [{"start": span.start, "end": span.end, "text": span.text} for span in cause.evidence],
        "tool": cause.tool,
        "findings": [
            {"path": each.path, "line": each.line, "code": each.code, "test": each.test, "message": each.message}
            for each in cause.findings
        ],
    }


def _cause_as_text(cause: Cause, title: str) -> str:
    facts = [
        f"category {cause.category.value}",
        f"confidence {cause.confidence:.0%}",
        f"fingerprint {cause.fingerprint}",
    ]
    if cause.transient:
        facts.append("a re-run is likely to pass")
    heading = f"{title}: {cause.summary}\n  {', '.join(facts)}"
    return "\n".join([heading, "", *_numbered(cause.evidence)]) if cause.evidence else heading


def _numbered(evidence: tuple[Evidence, ...]) -> list[str]:
    """In the order of the log, which is how a block reads best."""
    width = len(str(max(span.end for span in evidence)))
    rows, previous = [], None
    for span in sorted(evidence, key=lambda span: span.start):
        if previous is not None and span.start - previous > 3:
            rows.append(f"  {'':>{width}} :")
        for number, text in enumerate(span.text.split("\n"), span.start):
            shown = text if len(text) <= _WIDEST else text[: _WIDEST - 3] + "..."
            rows.append(f"  {number:>{width}} | {shown}")
        previous = span.end
    return rows
