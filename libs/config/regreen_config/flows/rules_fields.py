"""The events that a rule can be on, and the fields that each has."""

from enum import StrEnum


class On(StrEnum):
    ISSUE_OPENED = "issue.opened"
    ISSUE_REOPENED = "issue.reopened"
    ISSUE_EDITED = "issue.edited"
    ISSUE_CLOSED = "issue.closed"
    ISSUE_LABELLED = "issue.labelled"
    ISSUE_COMMENTED = "issue.commented"
    PULL_OPENED = "pull_request.opened"
    PULL_REOPENED = "pull_request.reopened"
    PULL_EDITED = "pull_request.edited"
    PULL_CLOSED = "pull_request.closed"
    PULL_MERGED = "pull_request.merged"
    PULL_LABELLED = "pull_request.labelled"
    PULL_PUSHED = "pull_request.pushed"
    PULL_READY = "pull_request.ready"
    PULL_COMMENTED = "pull_request.commented"
    PULL_REVIEWED = "pull_request.reviewed"
    PULL_CHANGED = "pull_request"
    """Only in a rule, where it stands for each of `NEW_CODE`."""
    COMMAND = "command"
    RUN_FAILED = "run.failed"
    RUN_PASSED = "run.passed"
    PUSH = "push"


NEW_CODE = frozenset({On.PULL_OPENED, On.PULL_REOPENED, On.PULL_PUSHED, On.PULL_READY})


class Fact(StrEnum):
    EVENT = "event"
    REPOSITORY = "repository"
    BRANCH = "branch"
    DEFAULT_BRANCH = "default_branch"
    ACTOR = "actor"
    CAN_WRITE = "can_write"
    NUMBER = "number"
    TITLE = "title"
    BODY = "body"
    AUTHOR = "author"
    LABELS = "labels"
    STATE = "state"
    BASE = "base"
    DRAFT = "draft"
    FORK = "fork"
    FILES = "files"
    LABEL = "label"
    COMMENT = "comment"
    COMMAND = "command"
    WORDS = "words"
    MESSAGE = "message"
    WORKFLOW = "workflow"
    TRIGGER = "trigger"
    FAILED_JOBS = "failed_jobs"


FLAGS = frozenset({Fact.DEFAULT_BRANCH, Fact.CAN_WRITE, Fact.DRAFT, Fact.FORK})
LISTS = frozenset({Fact.LABELS, Fact.FILES, Fact.FAILED_JOBS})

_ALWAYS = {Fact.EVENT, Fact.REPOSITORY, Fact.BRANCH, Fact.DEFAULT_BRANCH}
_SUBJECT = {Fact.NUMBER, Fact.TITLE, Fact.BODY, Fact.AUTHOR, Fact.LABELS, Fact.STATE}
_CHANGE = {Fact.BASE, Fact.DRAFT, Fact.FORK, Fact.FILES}
_PERSON = {Fact.ACTOR, Fact.CAN_WRITE}
_BY_PART = {
    "issue": _SUBJECT | _PERSON,
    "pull_request": _SUBJECT | _CHANGE | _PERSON,
    "command": _SUBJECT | _CHANGE | _PERSON | {Fact.COMMENT, Fact.COMMAND, Fact.WORDS},
    "run": _SUBJECT | _CHANGE | {Fact.WORKFLOW, Fact.TRIGGER, Fact.MESSAGE},
    "push": _SUBJECT | _CHANGE | {Fact.MESSAGE},
    "labelled": {Fact.LABEL},
    "commented": {Fact.COMMENT},
    "reviewed": {Fact.COMMENT},
    "failed": {Fact.FAILED_JOBS},
}


def facts_of(event: On) -> set[Fact]:
    """Those of a pull request are only there when there is one."""
    return _ALWAYS.union(*(_BY_PART.get(part, ()) for part in event.split(".")))
