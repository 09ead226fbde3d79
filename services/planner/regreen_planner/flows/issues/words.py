"""What is written on the issue, in the commit and in the pull request."""

from collections.abc import Sequence

from regreen_config.flows import Flow
from regreen_events.plans import Describe, Proof
from regreen_planner.editing.conversing import headline
from regreen_planner.flows.issues.record import Doubt, IssueErrand, Mend, Place
from regreen_planner.flows.links import file_url
from regreen_planner.markup import block, bullets, capitalised, code, link, one_line, paragraphs, plain, some
from regreen_planner.proposals import proposal
from regreen_planner.sections import before_and_after

DOUBTS = {
    "intended": "the behaviour looks intended",
    "decision": "a fix needs a design decision",
    "unclear": "the report does not say enough to test it",
}


def comment(errand: IssueErrand, *standing: str | None) -> str:
    places = [_place(errand, place) for place in errand.places]
    where = f"**Where to look** (at {code(errand.located_at[:10])}):\n{bullets(places)}" if places else None
    return paragraphs(where, *standing)


def _place(errand: IssueErrand, place: Place) -> str:
    """With no source text: whoever may read the issue may not be allowed to read the code."""
    url = file_url(errand, errand.located_at, place.path, line=place.line)
    label = code(f"{place.path}:{place.line}" if place.line else place.path)
    return f"{link(label, url)}: {place.why} {code(place.named) if place.named else ''}".strip()


def how_to_ask(errand: IssueErrand, what: str) -> str | None:
    labels = [label for label in errand.policy.issues.start_labels if not set(label) & set("*?[")]
    on = errand.issue.labels if errand.issue else ()
    ways = [f"the label {code(label)}{' (put on anew)' if label in on else ''}" for label in labels[:1]]
    ways += ["`/regreen fix`"] if Flow.COMMANDS in errand.policy.flows else []
    return f"A maintainer can {what} with {' or '.join(ways)}." if ways else None


def one_more(errand: IssueErrand) -> str | None:
    is_offered = errand.goes and not errand.may_go_again and Flow.COMMANDS in errand.policy.flows
    return "`/regreen retry` gives it one more attempt." if is_offered else None


def how_to_go_on(errand: IssueErrand) -> str | None:
    return how_to_ask(errand, "have it try again") if errand.may_go_again else one_more(errand)


def waiting(errand: IssueErrand) -> str:
    if not errand.may_go_again:
        return paragraphs("That was the last attempt, so it is a person's from here.", one_more(errand))
    return "Regreen waits, and picks this up again when a maintainer answers here."


def doubt(move: Doubt) -> str:
    return f"The model's reason: {plain(move.why)}"


def commit_message(errand: IssueErrand, mend: Mend, proof: Proof) -> str:
    facts = [
        f"Root cause: {one_line(mend.cause)}",
        f"Change: {headline(mend)} (written by a model)",
        f"Check: {one_line(proof.after.check.command)} (failed with the new test alone, passes with the fix)",
    ]
    links = f"Issue: {one_line(errand.url)}\nIncident: {errand.id}"
    return paragraphs(f"[Bot] Fix: {headline(mend)}", "\n".join(facts), links) + "\n"


def description(
    errand: IssueErrand,
    mend: Mend,
    proof: Proof,
    tests: Sequence[str],
    changed: Sequence[str],
    output: str,
    others: str,
) -> Describe:
    title, reported = headline(mend), errand.issue.title if errand.issue else errand.title
    return proposal(
        errand.id,
        title,
        f"For {link(f'issue {errand.thread.number}', errand.url)}: {code(reported)}",
        "**Proven:** the new test failed without the fix and passed with it. A model wrote both, so this is a draft: "
        "see that the test asks for the behaviour that you want.",
        "### Reproduction",
        f"With the new test in {some(list(tests))} and no other change:",
        block(output[:4000]),
        "### Cause",
        f"As the model sees it: {plain(mend.cause)}",
        "### Fix",
        f"{plain(capitalised(title))}: {some(list(changed))}",
        "### Verification",
        "Each run is from a clean tree, in Regreen's sandbox.",
        f"- {before_and_after(proof)}\n{others}".strip(),
    )
