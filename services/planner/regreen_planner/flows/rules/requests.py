"""A command that is not built in and that no rule matches: a slip, or a request in plain language."""

from collections.abc import Iterator

from regreen_config.flows.rules import RuleStep, When
from regreen_config.flows.rules_conditions import Condition
from regreen_config.flows.rules_fields import Fact
from regreen_config.policy import Policy
from regreen_events.threads import Command
from regreen_planner.flows.commands.parsing import nearest, no_such_command
from regreen_planner.flows.rules.matching import match
from regreen_planner.flows.rules.occasions import Occasion

MAX_MENU = 60


def menu_for_requests(policy: Policy) -> list[RuleStep]:
    """Checks come first, and all run. A workflow keeps its own condition, and waits for the checks to pass."""
    steps = [step for rule in policy.event_rules for step in rule.steps]
    checks = {
        step.check: step.model_copy(update={"condition": None, "when": When.ALWAYS})
        for step in sorted(steps, key=lambda step: bool(step.about))
        if step.check in policy.checks
    }
    workflows = {
        (step.workflow, str(step.inputs)): step.model_copy(update={"when": When.PASSED})
        for step in steps
        if step.workflow and step.about
    }
    return [*checks.values(), *workflows.values()][:MAX_MENU]


def dead_end(occasion: Occasion, policy: Policy) -> str | None:
    """Why it is not put to a model."""
    command = Command(verb=occasion.one(Fact.COMMAND), words=occasion.one(Fact.WORDS))
    own = {verb: rule for rule in policy.event_rules for verb in _verbs(rule.condition)}
    if rule := own.get(command.verb):
        # A model must not get anybody past the conditions of the rule that they have named.
        return f"rule '{rule.name}' does not match: {match(rule, occasion).why}"
    if nearest(command, own) or not menu_for_requests(policy):
        return no_such_command(command, own)
    return "no rule matches, and code from a fork is not run" if occasion.is_on_a_fork else None


def _verbs(condition: Condition | None) -> Iterator[str]:
    """The commands that it names."""
    if condition and not condition.unless:
        if condition.field is Fact.COMMAND:
            yield from (verb.lower() for verb in condition.among or filter(None, [condition.equals]))
        for part in condition.parts:
            yield from _verbs(part)
