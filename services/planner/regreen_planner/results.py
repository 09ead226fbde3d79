"""What the operator's answer to a plan means for its incident."""

from datetime import datetime

from regreen_events.incidents import Incident, Pull, State
from regreen_events.plans import DeleteBranch, Merge, Push, RaiseIssue, Rerun, Result, Step, Stop, StopKind
from regreen_planner.messages import digest, place_of


def absorb(incident: Incident, result: Result, deadline: datetime) -> None:
    """For a plan that writes. `deadline` is how long to wait for a CI run that it has caused."""
    first = result.plan.steps[0]
    if result.stop and result.stop.kind is StopKind.HELD and not (result.pushed and incident.pull):
        return
    if isinstance(first, Push):
        _after_push(incident, result, deadline)
    elif isinstance(first, Rerun):
        incident.reruns_asked.add(first.run.ref.key)
        _after_rerun(incident, result, deadline)
    elif isinstance(first, Merge | DeleteBranch):
        incident.approved.remove(first)
    else:
        _after_message(incident, first, result)


def give_up(incident: Incident, stop: Stop) -> None:
    if incident.open_pull:
        incident.move(State.PROPOSED, f"the pull request was not updated: {stop.reason}")
    elif stop.kind is StopKind.SUPERSEDED:
        incident.move(State.NOTED, f"the work was dropped: {stop.reason}")
    else:
        incident.move(State.REPORTED, stop.reason)


def _after_push(incident: Incident, result: Result, deadline: datetime) -> None:
    request = result.pull_request or (incident.pull and incident.pull.request)
    if result.pushed and request and incident.pushing:
        incident.attempts += 1
        earlier = incident.pull.earlier_commits | {incident.pull.commit} if incident.pull else set()
        incident.pull = Pull(request=request, commit=result.pushed.commit, fix=incident.pushing, ci_deadline=deadline)
        incident.pull.earlier_commits = earlier
        for step in result.plan.steps[1:]:
            incident.told[place_of(step)] = digest(step)
        if incident.state is State.PROPOSING:
            incident.move(State.PROPOSED, incident.reason)
    elif result.stop and incident.state is State.PROPOSING:
        give_up(incident, result.stop)
    incident.pushing = None


def _after_rerun(incident: Incident, result: Result, deadline: datetime) -> None:
    if not result.stop:
        incident.attempts += 1
        incident.reruns += 1
        incident.rerun_at = result.plan.made_at
    if result.plan.steps[0] != Rerun(run=incident.rerun or incident.run):
        return
    incident.rerun, incident.rerun_deadline = None, deadline
    if result.stop and incident.state is State.RERUNNING:
        dropped = result.stop.kind is StopKind.SUPERSEDED
        reason = f"the failure looks transient, but it was not re-run: {result.stop.reason}"
        incident.move(State.NOTED if dropped else State.REPORTED, reason)


def _after_message(incident: Incident, step: Step, result: Result) -> None:
    # A message that the forge refused counts as sent, or it would be sent for ever.
    incident.told[place_of(step)] = digest(step)
    if isinstance(step, RaiseIssue) and step.topic == incident.issue_topic:
        incident.issue_url = result.issue_url or incident.issue_url
    if incident.pull and result.pull_request and step.step == "withdraw":
        incident.pull.request = result.pull_request
