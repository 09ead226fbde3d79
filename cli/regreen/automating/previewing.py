"""`regreen plan`: match and compile as the planner does, and print the result."""

import json
from pathlib import Path
from typing import Any

from regreen.automating.payloads import Fields, read_event
from regreen.errors import UsageError
from regreen_config.documents import InvalidSettings
from regreen_config.flows import Flow
from regreen_config.flows.rules import EventRule
from regreen_config.flows.rules_conditions import spelt
from regreen_config.flows.rules_fields import FLAGS, LISTS, Fact, On, facts_of
from regreen_config.policy import Mode, Policy
from regreen_logs.terminal import on_one_line
from regreen_planner.flows.commands.parsing import Verb, commands_in
from regreen_planner.flows.rules.firings import Outcome, Task, tasks_for
from regreen_planner.flows.rules.matching import match
from regreen_planner.flows.rules.occasions import Occasion
from regreen_planner.flows.rules.requests import dead_end

MAX_PAYLOAD_BYTES = 25 << 20
_ALL_ALLOWED = Policy(mode=Mode.FIX, flows=tuple(Flow))
_USUAL: Fields = {"actor": "somebody", "can_write": True, "state": "open", "draft": False, "fork": False}
_WHEN = {"passed": "", "failed": ", if an earlier step fails", "always": ", whatever came before"}


def preview(
    payload: Path | None, on: str | None, pairs: list[str], comment: str | None, policy_file: Path, as_json: bool
) -> None:
    try:
        policy = _ALL_ALLOWED.narrowed_by(_read(policy_file))
    except InvalidSettings as error:
        raise UsageError(str(error)) from None
    occasion = _occasion(payload, on, pairs, comment)
    note = _why_no_rule_hears(occasion, policy)
    rows = [] if note else [_row(rule, occasion, policy) for rule in policy.event_rules]
    if not note and not any(row["matches"] for row in rows):
        note = "no rule matches"
        if occasion.asked_by:
            note = dead_end(occasion, policy) or "no rule matches, so a model would choose among the declared steps"
    if as_json:
        for row in [*rows, *([{"rule": None, "matches": False, "why": note, "steps": []}] if note else [])]:
            print(json.dumps({"event": occasion.event, **row}))
        return
    lines = [f"  {fact}: {', '.join(values)}"[:120] for fact, values in occasion.facts.items() if fact != Fact.EVENT]
    lines += [line for row in rows for line in _lines(row)]
    for line in [f"Event {occasion.event}", *lines, *(["", f"{note[0].upper()}{note[1:]}."] if note else [])]:
        print(on_one_line(line.encode(errors="replace").decode()))


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            return opened.read(MAX_PAYLOAD_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None


def _from_payload(file: Path) -> tuple[On | None, Fields]:
    if len(content := _read(file)) > MAX_PAYLOAD_BYTES:
        raise UsageError(f"{file} is larger than {MAX_PAYLOAD_BYTES >> 20} MiB, which no webhook is")
    try:
        return read_event(json.loads(content))
    except (ValueError, TypeError, RecursionError):
        raise UsageError(f"{file} is not the JSON of a webhook") from None


def _named(name: str, known: list[str], what: str) -> str:
    try:
        return str(spelt(name, known, what))
    except ValueError as error:
        raise UsageError(f"{name}: {error}") from None


def _given(pairs: list[str]) -> Fields:
    given: dict[str, list[str]] = {}
    for pair in pairs:
        name, has_value, value = pair.partition("=")
        if not has_value:
            raise UsageError(f"--field takes NAME=VALUE, as in branch=main, and not {pair}")
        name = _named(name, [str(fact) for fact in Fact if fact is not Fact.EVENT], "field")
        if name in FLAGS and (value := value.strip().lower()) not in ("true", "false"):
            raise UsageError(f"the field {name} is true or false")
        given[name] = [*given.get(name, []), value] if name in LISTS else [value]
    return dict(given)


def _occasion(payload: Path | None, on: str | None, pairs: list[str], comment: str | None) -> Occasion:
    event, fields = _from_payload(payload) if payload else (On.PULL_COMMENTED if comment else None, {})
    if on:
        event = On(_named(on, list(map(str, On)), "event"))
    if event is None:
        what = f"{payload} shows no event that a rule can be on" if payload else "say what happens"
        raise UsageError(f"{what}: give a payload's file, --on EVENT or --comment TEXT")
    event, given = On.PULL_OPENED if event is On.PULL_CHANGED else event, _given(pairs)
    said = comment or str(fields.get("comment") or "")
    if Fact.COMMENT in facts_of(event) and said:
        fields["comment"] = said
        if commands := commands_in(said):
            event = On.COMMAND
            fields |= {"command": commands[0].verb, "words": commands[0].words}
    if lacking := (given.keys() | ({"comment"} if comment else set())) - facts_of(event):
        raise UsageError(f"the event {event} has no field {min(lacking)}")
    stated = {name: value for name, value in fields.items() if value is not None} | given
    usual = {"trigger": "push", "fork": False} if event.startswith(("run", "push")) else _USUAL
    occasion = Occasion.of(event, False, **usual | stated)
    return Occasion(event, occasion.facts, by_bot=occasion.one(Fact.ACTOR).endswith("[bot]"))


def _why_no_rule_hears(occasion: Occasion, policy: Policy) -> str | None:
    if occasion.event is On.COMMAND:
        if Flow.COMMANDS not in policy.flows:
            return "the policy's `flows` leaves out commands"
        if occasion.doubt:
            return f"the command is ignored, since {occasion.doubt}"
        if (verb := occasion.one(Fact.COMMAND)) in list(Verb):
            return f"`/regreen {verb}` is a built-in command, which no rule hears of"
    if Flow.RULES not in policy.flows:
        return "the policy's `flows` leaves out rules"
    return None if policy.event_rules else "the policy has no `event_rules`"


def _row(rule: EventRule, occasion: Occasion, policy: Policy) -> dict[str, Any]:
    finding = match(rule, occasion)
    tasks = tasks_for(rule.steps, occasion, policy) if finding.holds else []
    steps = [_step(task, policy, rule.choose and not occasion.doubt) for task in tasks]
    return {"rule": rule.name, "matches": finding.holds, "why": finding.why, "steps": steps}


def _step(task: Task, policy: Policy, chosen: bool) -> dict[str, Any]:
    step, check = task.step, policy.checks.get(task.step.check or "")
    shown = step.model_dump(mode="json", include={"check", "workflow", "inputs", "when"})
    more = {"command": check and check.run, "chosen_by_model": chosen and bool(check)}
    return shown | more | {"runs": task.outcome is Outcome.WAITING, "why_not": task.note or None}


def _lines(row: dict[str, Any]) -> list[str]:
    lines = ["", f"Rule {row['rule']} {'matches' if row['matches'] else 'does not match'}: {row['why']}"]
    for number, step in enumerate(row["steps"], 1):
        inputs = "".join(f" {name}={value}" for name, value in step["inputs"].items())
        what = f"check {step['check']}" if step["check"] else f"workflow {step['workflow']}{inputs}"
        if step["runs"]:
            doing = f"run {what} ({step['command']})" if step["check"] else f"start {what}"
            chosen = ", unless a model leaves it out" if step["chosen_by_model"] else ""
            lines.append(f"  {number}. {doing}{_WHEN[step['when']]}{chosen}")
        else:
            lines.append(f"  {number}. no {what}: {step['why_not']}")
    return lines
