"""What `regreen backtest` prints."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from regreen.backtesting.outcome import Action, Outcome
from regreen.diagnosing.showing import as_json
from regreen_llm.calls import Spend

_WOULD = {
    Action.FIX: "Would open a pull request",
    Action.DRAFT: "Would open a draft",
    Action.RERUN: "Would re-run",
    Action.REPORT: "Would report",
    Action.NOTE: "Would only record it",
    Action.SKIP: "Would skip",
    Action.ERROR: "Could not be tried",
}


def run_as_json(outcome: Outcome) -> dict[str, object]:
    run = outcome.run
    return {
        "type": "run",
        "repo": run.repo.key,
        "run": run.ref.id,
        "url": run.url,
        "branch": run.branch,
        "commit": run.commit,
        "started_at": run.started_at.isoformat(),
        "action": outcome.action,
        "proven": outcome.proven,
        "reason": outcome.reason,
        "diagnosis": outcome.diagnosis and as_json(outcome.diagnosis),
        "patch": outcome.patch,
        "message": outcome.message,
        "seconds": round(outcome.seconds, 2),
        "tokens": outcome.spent.tokens,
        "dollars": outcome.spent.dollars,
    }


def run_as_text(outcome: Outcome, with_patch: bool) -> str:
    run = outcome.run
    lines = [
        run.url,
        *(f"{cause.category}: {cause.summary}" for cause in (outcome.diagnosis.causes if outcome.diagnosis else ())),
        f"{_WOULD[outcome.action]}: {outcome.reason}",
        _cost(outcome.seconds, outcome.spent.tokens, outcome.spent.dollars),
        *([outcome.patch.rstrip()] if with_patch and outcome.patch else []),
    ]
    heading = f"{run.repo.path}  {run.branch}  {run.commit[:10]}  {run.started_at:%Y-%m-%d %H:%M}"
    return "\n".join([heading, *(textwrap.indent(line, "  ") for line in lines if line), ""])


def totals(outcomes: Sequence[Outcome], unread: int) -> dict[str, Any]:
    actions, spent = Counter(one.action for one in outcomes), sum((one.spent for one in outcomes), Spend())
    causes = {(one.run.repo, cause.fingerprint) for one in outcomes if one.diagnosis for cause in one.diagnosis.causes}
    return {
        "type": "totals",
        "runs": len(outcomes),
        "causes": len(causes),
        "actions": {action: actions[action] for action in Action},
        "proven": sum(one.proven for one in outcomes),
        "unread_repositories": unread,
        "seconds": round(sum(one.seconds for one in outcomes), 2),
        "tokens": spent.tokens,
        "dollars": spent.dollars,
    }


def totals_as_text(total: dict[str, Any]) -> str:
    rows = [
        ("Failed runs", total["runs"]),
        ("Different causes", total["causes"]),
        ("Fixes proven in the sandbox", total["proven"]),
        *((_WOULD[action], count) for action, count in total["actions"].items() if count),
        *([("Repositories not read", total["unread_repositories"])] if total["unread_repositories"] else []),
    ]
    cost = _cost(total["seconds"], total["tokens"], total["dollars"])
    return "\n".join([*(f"{name:<28}{count:>4}" for name, count in rows), f"{cost}. Nothing was written to the forge."])


def _cost(seconds: float, tokens: int, dollars: float) -> str:
    return f"{seconds:.1f} s, " + (f"{tokens:,} model tokens, ${dollars:.4f}" if tokens else "no model tokens")
