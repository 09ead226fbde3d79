"""What an incident's entries show. It is computed from them alone, when a bundle is made and when it is checked."""

from collections import defaultdict
from collections.abc import Sequence

from regreen_events.catalog import Service
from regreen_events.chains import Entry
from regreen_events.checks import Check
from regreen_events.plans import Proof, is_proven
from regreen_events.value import Value

# An entry counts only if the service whose job that is wrote it.
_ALWAYS = {"run collected": Service.COLLECTOR, "diagnosed": Service.DIAGNOSER, "decided": Service.PLANNER}
_FOR_AN_ERRAND = {"news": Service.PLANNER, "decided": Service.PLANNER}
_FOR_A_FIX = {
    "planned": Service.PLANNER,
    "change made": Service.OPERATOR,
    "checked": Service.OPERATOR,
    "guards passed": Service.OPERATOR,
    "pushed": Service.OPERATOR,
    "pull request opened": Service.OPERATOR,
    "fix tested": Service.PLANNER,
}


class Moment(Value):
    at: str
    actor: str
    kind: str


class Summary(Value):
    state: str
    timeline: tuple[Moment, ...]
    rules: tuple[str, ...]
    """The versions of the rules that read its logs."""
    prompts: tuple[str, ...]
    patch: str | None
    """The blob of the patch that was pushed, or else of the last one that was checked."""
    commit: str | None
    runs: tuple[Proof, ...]
    """The last runs of each check, before and after that patch."""
    proven: bool
    completeness: int
    """The percentage of the steps that such an incident should have on record."""
    missing: tuple[str, ...]

    @property
    def blobs(self) -> set[str]:
        logs = {run.log for proof in self.runs for run in (proof.before, proof.after)}
        return logs | ({self.patch} if self.patch else set())


def summarise(entries: Sequence[Entry]) -> Summary:
    """`entries` are those of the incident's own chain, and then those of its runs' chains."""
    by_kind_and_actor = defaultdict(list)
    for entry in entries:
        by_kind_and_actor[entry.kind, entry.actor].append(entry)

    def of(kind: str) -> list[Entry]:
        return by_kind_and_actor[kind, (_ALWAYS | _FOR_AN_ERRAND | _FOR_A_FIX)[kind]]

    pushed = of("pushed")
    patch = next((entry.data["patch"] for entry in reversed(pushed or of("checked"))), None)
    base = pushed[-1].data["base"] if pushed else None
    checked = [one.data for one in of("checked") if one.data["patch"] == patch and base in (None, one.data["base"])]
    proofs = [Proof(before=one["before"], after=one["after"], times=one["times"]) for one in checked]
    # As checks and not as their JSON, in which an earlier release wrote fewer fields.
    claimed, targets = (
        [Check.model_validate(one) for one in pushed[-1].data[name]] if pushed else [] for name in ("checks", "targets")
    )
    last = {proof.after.check.model_dump_json(): proof for proof in proofs}.values()
    runs = tuple(proof for proof in last if not pushed or proof.after.check in claimed)
    mended = [proof.after.check for proof in runs if proof.holds]
    expected = [*_ALWAYS, *(_FOR_A_FIX if pushed else ())]
    if of("news"):
        # No CI run is awaited for an issue or a review.
        expected = [*_FOR_AN_ERRAND, *(kind for kind in expected if kind in _FOR_A_FIX and kind != "fix tested")]
    missing = tuple(kind for kind in expected if not of(kind))
    in_time = sorted(entries, key=lambda entry: entry.at)
    return Summary(
        state=next((entry.data["state"] for entry in reversed(of("decided"))), ""),
        timeline=tuple(Moment(at=entry.at, actor=entry.actor, kind=entry.kind) for entry in in_time),
        rules=tuple(sorted({entry.data["rules"] for entry in of("diagnosed")})),
        prompts=tuple(sorted({entry.data["prompt"] for entry in entries if entry.kind == "model asked"})),
        patch=patch,
        commit=pushed[-1].data["commit"] if pushed else None,
        runs=runs,
        proven=patch is not None and is_proven(runs) and all(target in mended for target in targets),
        completeness=100 * (len(expected) - len(missing)) // len(expected),
        missing=missing,
    )
