"""Add a case to the knowledge base."""

import re

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select

from regreen_console.access.callers import Caller
from regreen_console.acting.means import Means
from regreen_console.acting.naming import repository_key
from regreen_console.refusals import Conflict, Invalid
from regreen_events.cases import Case, Outcome
from regreen_knowledge.cases import LOCK, remember_all
from regreen_knowledge.entries import entry_key
from regreen_logs.diagnosis import Category
from regreen_store.case_tables import CaseRow
from regreen_store.tables import now

MAX_EVIDENCE = 20_000
_ADDED = "added-"


class NewCase(BaseModel):
    """It has no outcome and no patch: only what was seen to happen on the forge has those."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    repo: str = Field(description="The repository, as HOST:PATH.")
    summary: str = Field(description="What failed, in one line.")
    fix: str = Field(description="What mends it.")
    cause: str = Field(default="", description="Why it failed.")
    category: Category = Category.UNKNOWN
    evidence: str = Field(default="", description="The log lines that show the failure.")
    fingerprint: str = Field(default="", description="From a diagnosis, to tie the case to that very failure.")
    url: str = Field(default="", description="Where to read more.")


def add(means: Means, caller: Caller, new: NewCase) -> Case:
    """Adding the same again changes the first, so that repeating a fix cannot raise its weight."""
    case = _case_of(means, new)
    entry = entry_key(case)
    case = case.model_copy(update={"incident": f"{_ADDED}{entry[:12]}-by-{caller.name}"})
    with means.writing(caller) as transaction:
        transaction.lock(LOCK)
        others = select(CaseRow.incident).filter_by(entry=entry).where(CaseRow.incident != case.incident)
        if other := transaction.session.scalar(others.limit(1)):
            raise Conflict(f"that fix for that failure is on record already, as case {other}")
        remember_all(transaction, [case])
    return case


def _case_of(means: Means, new: NewCase) -> Case:
    from regreen_knowledge.reading.files import NO_REPOSITORY

    repo = repository_key(means.settings, means.name(new.repo, "repository"))
    if repo != NO_REPOSITORY:
        means.require_allowed(repo)
    url, fingerprint = means.link(new.url), means.clean(new.fingerprint, "fingerprint").lower()
    if not re.fullmatch("[0-9a-f]{0,64}", fingerprint):
        raise Invalid("the fingerprint is not one that a diagnosis gives")
    summary, fix = means.clean(new.summary, "summary", required=True), means.clean(new.fix, "fix", required=True)
    return Case(
        incident=f"{summary}\n{fix}",
        repo=repo,
        fingerprint=fingerprint,
        category=new.category,
        summary=summary,
        cause=means.clean(new.cause, "cause"),
        fix=fix,
        evidence=means.clean(new.evidence, "evidence", most=MAX_EVIDENCE),
        url=url,
        patch=None,
        outcome=Outcome.DOCUMENTED,
        at=now(),
    )
