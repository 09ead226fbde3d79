"""From an event and the policy to firings that are ready to run. It reads the repository, and may ask a model."""

from dataclasses import dataclass

from regreen_checks.images import Images
from regreen_checks.reproducing import FailedJob, stated_check
from regreen_config.flows.rules import EventRule
from regreen_config.flows.rules_fields import Fact
from regreen_config.policy import Policy
from regreen_events.forge import Revision
from regreen_planner.flows.rules import choosing
from regreen_planner.flows.rules.choosing import MAX_FILES, Chooser, NoChoice
from regreen_planner.flows.rules.firings import Firing, Outcome, Task, tasks_for
from regreen_planner.flows.rules.matching import match
from regreen_planner.flows.rules.occasions import Occasion
from regreen_planner.flows.rules.requests import dead_end, menu_for_requests
from regreen_providers.forges import Forges


@dataclass(frozen=True)
class Compiler:
    forges: Forges
    choose: Chooser
    policy: Policy
    occasion: Occasion
    base: Revision

    def firings(self) -> list[Firing]:
        rules = [rule for rule in self.policy.event_rules if match(rule, self.occasion).holds]
        firings = [self._of_rule(rule) for rule in rules] or ([self._of_request()] if self.occasion.asked_by else [])
        for task in (task for firing in firings for task in firing.having(Outcome.WAITING)):
            if name := task.step.check:
                files = self.forges.mirror_with(self.base).files(self.base.commit)
                job = FailedJob(name, images=Images.of(self.forges.settings.sandbox, self.policy))
                task.check = stated_check(files, {name: self.policy.checks[name]}, job, name)
        return firings

    def _firing(self, rule: str) -> Firing:
        asker = self.occasion.asked_by
        return Firing(rule=rule, cause=f"asked for by {asker}" if asker else self.occasion.event, base=self.base)

    def _of_rule(self, rule: EventRule) -> Firing:
        firing = self._firing(rule.name)
        firing.tasks, firing.asked_by = tasks_for(rule.steps, self.occasion, self.policy), self.occasion.asked_by
        if rule.choose and (checks := [task for task in firing.having(Outcome.WAITING) if task.step.check]):
            try:
                self._thin_out(checks)
            except NoChoice as reason:
                firing.note = f"no check is left out: {reason}"
        return firing

    def _thin_out(self, checks: list[Task]) -> None:
        if len(self.occasion.facts.get(Fact.FILES, ())) > MAX_FILES:
            raise NoChoice(f"more than {MAX_FILES} files have changed")
        chosen = self.choose(choosing.FOR_A_CHANGE, [task.step for task in checks], self.occasion)
        for position, task in enumerate(checks):
            if position not in chosen:
                task.bar(Outcome.SKIPPED, "a model judged that this change does not need it")

    def _of_request(self) -> Firing:
        """The person has named no rule, so nothing that deploys or publishes will run."""
        firing, menu = self._firing(""), menu_for_requests(self.policy)
        if reason := dead_end(self.occasion, self.policy):
            firing.note = reason
        else:
            try:
                chosen = [menu[position] for position in self.choose(choosing.FOR_A_REQUEST, menu, self.occasion)]
            except NoChoice as reason:
                firing.note = f"no rule or command matches, and {reason}"
            else:
                firing.tasks = tasks_for(chosen, self.occasion, self.policy)
                firing.note = f"no rule matches, so a model chose {'these' if chosen else 'none'} of the declared steps"
        return firing
