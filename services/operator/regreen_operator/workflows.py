"""Start one of the repository's workflows."""

from posixpath import basename

from regreen_checks.pipelines import definitions
from regreen_checks.releases import start_risk
from regreen_config.policy import Mode
from regreen_events.plans import StartWorkflow
from regreen_operator.stops import Declined
from regreen_operator.work import Work


def start_workflow(step: StartWorkflow, work: Work) -> None:
    base = work.plan.base
    files = work.bench.mirror.files(base.commit)
    path = next((one for one in definitions(files) if step.workflow in (one, basename(one))), None)
    if path is None:
        raise Declined(f"there is no workflow {step.workflow} on {base.branch}")
    if (risk := start_risk(files, path)) and not work.is_writer(step.asked_by):
        raise Declined(f"only a person with write access can ask for {step.workflow}, since {risk}")
    with work.writing("start a workflow", Mode.FIX, workflow=path, branch=base.branch, asked_by=step.asked_by):
        work.at_most_once(
            f"workflow:{work.plan.id}:{step.model_dump_json()}",
            lambda: work.forge_writer.start_workflow(work.repo.path, basename(path), base.branch, step.inputs),
        )
