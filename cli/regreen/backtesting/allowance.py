"""What one replay may spend on models. It comes out of the installation's own caps."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from regreen.wiring import Installation
from regreen_config.models import Caps, DayCap, RepositoryCap
from regreen_events.forge import Repo
from regreen_llm.budget import Budget, settle, spent_in_a_day
from regreen_llm.calls import MICRO, Payer, Spend
from regreen_store.store import Store

PAYER = "backtest"


def _left(cap: RepositoryCap | DayCap, used: Spend) -> dict[str, float]:
    return {"dollars": max(0, round(cap.dollars - used.dollars, 6)), "tokens": max(0, cap.tokens - used.tokens)}


@contextmanager
def allowance(installation: Installation, repo: Repo, scratch: Store) -> Iterator[Caps]:
    """Gives the caps for the replay on `scratch`. As for one call, the worst case is reserved first."""
    models = installation.settings.models
    if not (models.voters or models.editor):
        yield models.caps
        return
    with closing(installation.open_store()) as live:
        with live.transaction(PAYER) as transaction:
            budget = Budget(transaction, models.caps, Payer(PAYER, repo.key, PAYER, PAYER))
            caps = Caps(
                incident=models.caps.incident,
                repository=RepositoryCap.model_validate(
                    _left(models.caps.repository, spent_in_a_day(transaction.session, repo.key))
                ),
                day=DayCap.model_validate(_left(models.caps.day, spent_in_a_day(transaction.session))),
            )
            each = (caps.incident, caps.repository, caps.day)
            worst = Spend(min(cap.tokens for cap in each), round(min(cap.dollars for cap in each) * MICRO))
            reservation = budget.reserve(PAYER, worst)
        try:
            yield caps
        finally:
            with scratch.reading() as session:
                spent = spent_in_a_day(session)
            with live.transaction(PAYER) as transaction:
                settle(transaction, reservation, spent, "answered")
