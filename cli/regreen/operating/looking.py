"""What the commands that only read print."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from regreen.errors import UsageError
from regreen.operating.console import choice, console, refusals_as_usage, show
from regreen.wiring import Installation
from regreen_config.console import MAIN_TOKEN, VIEWER_TOKEN
from regreen_console.access import tokens
from regreen_console.reading import approvals as read_approvals
from regreen_console.reading import chains, operations
from regreen_console.reading import incidents as read_incidents
from regreen_console.reading.approvals import Approval
from regreen_console.reading.blobs import Diff
from regreen_console.reading.incidents import Listed
from regreen_console.reading.paging import Page
from regreen_events.incidents import State
from regreen_logs.diagnosis import Category
from regreen_store.approval_tables import ApprovalState

if TYPE_CHECKING:
    from regreen_console.reading.incident import InFull
    from regreen_console.reading.overview import Overview, Share

Item = TypeVar("Item")


def _list(items: Sequence[Item], lines: Callable[[Item], Iterable[str]], empty: str, as_json: bool) -> None:
    for item in items:
        show(item, lines(item), as_json)
    if not items and not as_json:
        print(empty)


def _page(page: Page[Item], lines: Callable[[Item], Iterable[str]], empty: str, as_json: bool) -> None:
    _list(page.items, lines, empty, as_json)
    if page.next and not as_json:
        print("There are more: raise --limit.")


def _listed(one: Listed) -> list[str]:
    sure = f" ({one.category}, {one.confidence:.0%} sure)" if one.confidence is not None else ""
    heading = f"{one.id}  {one.opened_at:%Y-%m-%d %H:%M}  {one.repo}  {one.branch}"
    return [heading, one.summary + sure, f"{one.state}: {one.reason}"]


def incidents(glob: str, words: str, state: str, kind: str, category: str, limit: int, as_json: bool) -> None:
    with console() as means:
        page = read_incidents.incidents(
            means.store,
            words=words,
            repo=glob,
            state=choice(State, state, "state") if state else None,
            kind=kind or None,
            category=choice(Category, category, "category") if category else None,
            limit=limit,
        )
    _page(page, _listed, "No incidents.", as_json)


def queue(glob: str, limit: int, as_json: bool) -> None:
    with console() as means:
        _page(read_incidents.queue(means.store, repo=glob, limit=limit), _listed, "No report waits.", as_json)


def incident(incident_id: str, as_json: bool) -> None:
    from regreen_console.reading import incident as in_full

    with console() as means:
        found = in_full.incident(means.store, incident_id)
    show(found, _in_full(found), as_json)


def _in_full(one: "InFull") -> Iterator[str]:
    yield from _listed(one)
    yield f"commit {one.commit[:12]}  {one.url}"
    for cause in one.causes:
        yield f"cause: {cause.summary} ({cause.category}, fingerprint {cause.fingerprint})"
        for excerpt in cause.excerpts:
            yield from (f"{'>' if line.cited else ' '} {line.number:5} | {line.text[:200]}" for line in excerpt.lines)
        yield cause.by_hand and f"to fix it: {cause.by_hand}"
        yield from (f"like {case.incident}, {case.outcome}: {case.fix}" for case in cause.cases)
    yield from one.said.splitlines()
    yield from (f"refused: {reason}" for reason in one.refusals)
    if one.patch and one.patch.diff:
        yield f"patch, {'proven' if one.patch.proven else 'not proven'}:"
        yield from _diff(one.patch.diff)
    yield f"pull request: {one.pull.url} ({one.pull.state})" if one.pull else ""
    yield from (f"approval {each.id} to {each.action}: {each.state}" for each in one.approvals)
    chain = one.chain
    yield f"evidence: intact, head {chain.head}" if chain.intact else f"evidence: BROKEN, {chain.problem}"


def _diff(diff: Diff) -> Iterator[str]:
    yield from (f"  {line}" for line in diff.text.splitlines())
    yield "(the rest of the patch is left out)" if diff.cut else ""


def approval_lines(one: Approval) -> list[str]:
    decided = f", decided by {one.decided_by}" if one.decided_by else ""
    waits = one.state is ApprovalState.PENDING
    return [
        f"{one.id}  {one.action}  {one.repo}  {one.branch} at {one.commit[:12]}  incident {one.incident}",
        f"{one.why} (asked by {one.requested_by})",
        f"pending until {one.expires_at:%Y-%m-%d %H:%M} UTC" if waits else f"{one.state}{decided}. {one.outcome}",
        f"regreen approve {one.id} --commit {one.commit[:12]} --version {one.version}" if waits else "",
    ]


def approvals(approval: str | None, glob: str, pending: bool, limit: int, as_json: bool) -> None:
    with console() as means:
        if approval is None:
            page = read_approvals.approvals(means.store, repo=glob, pending=pending or None, limit=limit)
            _page(page, approval_lines, "No approval waits." if pending else "No approvals.", as_json)
        else:
            one = read_approvals.approval(means.store, approval)
            show(one, [*approval_lines(one), *(_diff(one.diff) if one.diff else ())], as_json)


def ledger(incident_id: str, as_json: bool) -> None:
    with console() as means:
        timeline = chains.timeline(means.store, incident_id)
    if not timeline.chain.intact:
        raise UsageError(f"the evidence has been tampered with: {timeline.chain.problem}")
    for step in timeline.steps:
        show(step, [f"{step.at:%Y-%m-%d %H:%M:%S}  {step.hash:.8}  {step.actor:9}  {step.kind}  {step.gist}"], as_json)


def proof(incident_id: str) -> None:
    with console() as means:
        print(chains.bundle(means.store, incident_id))


def skips(glob: str, limit: int, as_json: bool) -> None:
    def lines(one: operations.Skip) -> list[str]:
        return [f"{one.at:%Y-%m-%d %H:%M:%S}  {one.repo}  {one.subject}", one.reason]

    with console() as means:
        page = operations.skips(means.store, repo=glob, fold=not as_json, limit=limit)
    _page(page, lines, "Nothing was skipped.", as_json)


def dead_letters(limit: int, as_json: bool) -> None:
    def lines(one: operations.DeadLetter) -> list[str]:
        return [f"{one.id}  {one.type} for the {one.service}  {one.repo}", one.error or ""]

    with console() as means:
        _page(operations.dead_letters(means.store, limit=limit), lines, "No dead letters.", as_json)


def pauses(as_json: bool) -> None:
    with console() as means:
        found = operations.pauses(means.store)
    _list(found, lambda one: [f"{one.glob}  since {one.since:%Y-%m-%d %H:%M} UTC"], "Nothing is paused.", as_json)


def flaky(glob: str, limit: int, as_json: bool) -> None:
    from regreen_console.reading.flakes import FlakyTest, flaky_tests

    def lines(one: FlakyTest) -> list[str]:
        return [
            f"{one.repo}  {one.test}",
            f"failures: {one.failures}; last flaked {one.flaked_at:%Y-%m-%d}: {one.failed_url}",
        ]

    with console() as means:
        _page(flaky_tests(means.store, repo=glob, limit=limit), lines, "No flaky test is known.", as_json)


def overview(glob: str, days: int, as_json: bool) -> None:
    from regreen_console.reading import overview as figures

    with console() as means:
        found = figures.overview(means.store, repo=glob, days=days)
    show(found, _figures(found), as_json)


def _figures(found: "Overview") -> Iterator[str]:
    from regreen_console.pages.wording import duration

    def part(share: "Share") -> str:
        return f"{share.part:,} of {share.whole:,}"

    yield f"Red builds since {found.days[0].day}: {found.fixed.whole:,}"
    yield ", ".join(f"{one.category} {one.failures:,}" for one in found.categories)
    yield f"fixed: {part(found.fixed)}; fixes that people kept: {part(found.acceptance)}"
    if (median := found.time_to_green.median_seconds) is not None:
        yield f"median time to green: {duration(median)}"
    yield f"model spend: ${found.dollars:,.2f} in {found.model_calls:,} calls"


def token(name: str | None, as_json: bool) -> None:
    installation = Installation.find(look_in=Path())
    access, folder = installation.settings.console, installation.folder(".")
    if name is None and tokens.needs_own_token(access):
        if not (folder / tokens.TOKEN_FILE).exists():
            raise UsageError(
                f"there is no token in {folder}: `regreen serve` makes it. Give this command the server's REGREEN_HOME"
            )
        with refusals_as_usage():
            access = tokens.with_own_token(access, folder)
    known = access.all_tokens()
    name = VIEWER_TOKEN if name == "viewer" and name not in known else name or MAIN_TOKEN
    if name not in known:
        raise UsageError(f"the settings have no {name!r}; console.token, viewer_token and tokens set them")
    secret = known[name].token.get_secret_value()
    show({"name": name, "role": known[name].role, "token": secret}, [secret], as_json)
