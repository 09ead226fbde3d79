"""Tells whether the CI would run a job on a branch of ours, or on that branch's pull request.

A condition that only the CI can decide counts as met: a job that is then skipped proves nothing, and costs a draft.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import re2  # type: ignore[import-untyped]

from regreen_checks.documents import Table, items, strings, table
from regreen_checks.expressions import Partial, holds, matches_pattern, rule_holds
from regreen_checks.groovy import Statement
from regreen_checks.jobs import Job, Pipeline, variables
from regreen_checks.pipelines import is_jenkinsfile, is_shown_as, is_workflow, legs_shown_as, read_pipeline
from regreen_repo.files import Files


@dataclass(frozen=True)
class _Proposal:
    branch: str
    base: str
    draft: bool
    changed: Sequence[str]
    default_branch: str | None

    def touches(self, patterns: Sequence[str]) -> bool:
        return not self.changed or any(_is_listed(path, patterns) for path in self.changed)


def why_not_run(
    files: Files,
    definition: str | None,
    job_name: str,
    branch: str,
    base: str,
    draft: bool,
    changed: Sequence[str] = (),
    default_branch: str | None = None,
) -> str | None:
    """None if the job would run for `branch` or its pull request into `base`. Path filters need `changed`."""
    if not definition or files.read(definition) is None:
        return "its pipeline is not defined in the repository"
    pipeline = read_pipeline(files, definition)
    keys = {leg.key for leg in legs_shown_as(files, pipeline, job_name)}
    jobs = [job for job in pipeline.jobs if (job.key in keys if keys else is_shown_as(job, job_name))]
    proposal = _Proposal(branch, base, draft, changed, default_branch)
    if is_jenkinsfile(definition):
        # Without Stage View, Jenkins names no stage.
        return _stage_reason(jobs[0], proposal) if jobs else None
    if not jobs:
        return f"the job is not in {definition}"
    reason = _workflow_reason if is_workflow(definition) else _gitlab_reason
    reasons = [reason(pipeline, job, proposal, as_request) for job in jobs for as_request in (True, False)]
    return None if None in reasons else ", and ".join(dict.fromkeys(filter(None, reasons[:2])))


def _workflow_reason(pipeline: Pipeline, job: Job, proposal: _Proposal, as_request: bool) -> str | None:
    on, event = pipeline.settings.get("on"), "pull_request" if as_request else "push"
    what = "a pull request" if as_request else "a push"
    if event not in (*table(on), *strings(on)):
        return f"the workflow does not start on {what}"
    filters, branch = table(on, event), proposal.base if as_request else proposal.branch
    only_tags = filters.keys() & {"tags", "tags-ignore"} and not filters.keys() & {"branches", "branches-ignore"}
    wanted = _is_listed(branch, strings(filters.get("branches", "**")))
    if only_tags or not wanted or _is_listed(branch, strings(filters.get("branches-ignore"))):
        return f"the workflow does not start on {what} to {branch}"
    if "opened" not in strings(filters.get("types", "opened")):
        return "the workflow does not start when a pull request is opened"
    ignored = [f"!{pattern}" for pattern in strings(filters.get("paths-ignore"))]
    if not proposal.touches([*strings(filters.get("paths", "**")), *ignored]):
        return "the workflow's path filter leaves out the changed files"
    context = {"github": _github(proposal, as_request)}
    for each in pipeline.reach([job], lambda job, other: other.key in job.after):
        condition = str(each.settings.get("if", ""))
        if holds(condition, context) is False:
            return f"the condition of the job {each.key!r} is false for {what}"
        if "always()" in condition or "cancelled()" in condition:
            break
    return None


def _github(proposal: _Proposal, as_request: bool) -> Partial:
    repository = Partial(fork=False)
    request = Partial(
        draft=proposal.draft,
        merged=False,
        head=Partial(ref=proposal.branch, repo=repository),
        base=Partial(ref=proposal.base, repo=repository),
    )
    return Partial(
        event_name="pull_request" if as_request else "push",
        ref="refs/pull/0/merge" if as_request else f"refs/heads/{proposal.branch}",
        ref_name="0/merge" if as_request else proposal.branch,
        ref_type="branch",
        head_ref=proposal.branch if as_request else "",
        base_ref=proposal.base if as_request else "",
        event=Partial(pull_request=request, action="opened") if as_request else Partial(pull_request=None),
    )


def _is_listed(name: str, patterns: Sequence[str]) -> bool:
    """By a filter's globs, of which the last that matches decides."""
    matching = [pattern for pattern in patterns if _fits(name, pattern.removeprefix("!"))]
    return bool(matching) and not matching[-1].startswith("!")


def _fits(name: str, pattern: str) -> bool:
    meanings = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "?", "+": "+", "{": "(?:", ",": "|", "}": ")"}
    parts = re2.findall(r"\*\*/?|\[[^\]]+\]|.", pattern)
    regex = "".join(meanings.get(part) or (part if len(part) > 2 else re2.escape(part)) for part in parts)
    return bool(matches_pattern(f"/^(?:{regex})$/", name))


def _gitlab_reason(pipeline: Pipeline, job: Job, proposal: _Proposal, as_request: bool) -> str | None:
    what = "a merge request" if as_request else "a push"
    known = _gitlab_variables(proposal, as_request)
    workflow = table(pipeline.settings, "workflow")
    shared = variables(pipeline.settings.get("variables")) | known
    if "rules" in workflow and _when(workflow["rules"], shared, proposal) == "never":
        return f"the pipeline's rules do not start it for {what}"
    settings, known = job.settings, job.settings["variables"] | known
    if "rules" in settings:
        when = _when(settings["rules"], known, proposal, settings.get("when", "on_success"))
    else:
        by_default = ["branches", *(["merge_requests"] if "rules" in workflow else [])]
        included = _selects(settings.get("only", by_default), known, proposal, deciding=False) is not False
        excluded = "except" in settings and _selects(settings["except"], known, proposal, deciding=True) is True
        when = settings.get("when", "on_success") if included and not excluded else "never"
    if when == "manual":
        return "the job must be started by hand"
    return f"the job's rules leave it out for {what}" if when in ("never", "on_failure") else None


def _gitlab_variables(proposal: _Proposal, as_request: bool) -> Table:
    request = {
        "ID": "0",
        "IID": "0",
        "SOURCE_BRANCH_NAME": proposal.branch,
        "TARGET_BRANCH_NAME": proposal.base,
        "DRAFT": str(proposal.draft).lower(),
    }
    return {f"CI_MERGE_REQUEST_{name}": value if as_request else None for name, value in request.items()} | {
        "CI_PIPELINE_SOURCE": "merge_request_event" if as_request else "push",
        "CI_COMMIT_BRANCH": None if as_request else proposal.branch,
        "CI_COMMIT_REF_NAME": proposal.branch,
        "CI_COMMIT_REF_PROTECTED": "false",
        "CI_COMMIT_TAG": None,
        "CI_DEFAULT_BRANCH": proposal.default_branch or proposal.base,
        # The branch is pushed before its merge request is opened.
        "CI_OPEN_MERGE_REQUESTS": "project!0" if as_request else None,
    }


def _when(rules: object, known: Table, proposal: _Proposal, default: object = "on_success") -> object:
    for rule in map(table, items(rules)):
        met = rule_holds(str(rule["if"]), known) if "if" in rule else True
        if "changes" in rule and met is not False:
            met = _changes(rule["changes"], proposal) and met
        when = rule.get("when", default)
        if (met and "exists" not in rule) or (met is not False and when not in ("never", "manual")):
            return when
    return "never"


def _changes(changes: object, proposal: _Proposal) -> bool | None:
    patterns = strings(table(changes).get("paths", changes))
    return proposal.touches(patterns) if proposal.changed and "$" not in "".join(patterns) else None


def _selects(policy: object, known: Table, proposal: _Proposal, deciding: bool) -> bool | None:
    """Whether `only` (all of its keys) or `except` (any of them) applies."""
    keys = table(policy) or {"refs": policy}
    kinds = ("merge_requests",) if known["CI_COMMIT_BRANCH"] is None else ("branches", "pushes", proposal.branch)
    results = [_changes(keys["changes"], proposal)] if "changes" in keys else []
    if "refs" in keys:
        refs = [ref.partition("@")[0] for ref in strings(keys["refs"])]
        by_pattern = (matches_pattern(ref, proposal.branch) for ref in refs if ref.startswith("/"))
        results.append(any(ref in kinds for ref in refs) or ("branches" in kinds and any(by_pattern)))
    if "variables" in keys:
        results.append(_joined([rule_holds(each, known) for each in strings(keys["variables"])], deciding=True))
    return _joined(results, deciding)


def _joined(results: Sequence[bool | None], deciding: bool) -> bool | None:
    """Their `or` if true decides, and their `and` if false does."""
    return deciding if deciding in results else None if None in results else not deciding


def _stage_reason(job: Job, proposal: _Proposal) -> str | None:
    blocks = job.settings.get("when", [])
    if all(False in [_stage_holds(when, proposal, as_request) for when in blocks] for as_request in (True, False)):
        return "the stage's `when` leaves out our branch and its pull request"
    return None


def _stage_holds(condition: Statement, proposal: _Proposal, as_request: bool) -> bool | None:
    inner = [_stage_holds(each, proposal, as_request) for each in condition.block if each.words]
    if condition.name in ("when", "allOf", "anyOf"):
        return _joined(inner, deciding=condition.name == "anyOf")
    if condition.name == "not":
        return None if not inner or inner[0] is None else not inner[0]
    if condition.name == "branch" and len(condition.texts) == 1:
        return fnmatchcase("PR-0" if as_request else proposal.branch, condition.text)
    if condition.name == "changeRequest":
        targets = [text.value() for text in condition.texts if text.label == "target"]
        return as_request and (len(condition.texts) > 1 or all(fnmatchcase(proposal.base, each) for each in targets))
    return False if condition.name in ("buildingTag", "tag") else None
