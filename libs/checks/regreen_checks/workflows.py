"""The jobs of a GitHub or Gitea workflow: as declared, and as each leg of their matrices runs."""

import glob
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from regreen_checks.documents import Table, items, join, read_yaml, strings, table
from regreen_checks.expressions import EXPRESSION, Partial, fill, filled, holds
from regreen_checks.jobs import MAX_LEGS, Job, Pipeline, Step, variables
from regreen_repo.files import Files, once_per_files

WORKSPACE = "${GITHUB_WORKSPACE}"
_MAX_NESTING = 4
_MAX_STEPS = 500


def read_workflow(files: Files, path: str) -> Pipeline:
    workflow = read_yaml(files, path)
    jobs = []
    for key in table(workflow, "jobs"):
        job = table(workflow, "jobs", key)
        defaults = table(workflow, "defaults", "run") | table(job, "defaults", "run")
        environment = variables(workflow.get("env")) | variables(job.get("env"))
        shell = {"shell": defaults["shell"]} if "shell" in defaults else {}
        listed = [shell | table(step) for step in items(job.get("steps"))]
        steps = tuple(actions_steps(listed or job, str(defaults.get("working-directory", ".")), environment))
        needs = tuple(strings(job.get("needs")))
        jobs.append(Job(key, str(job.get("name", key)), steps, needs, "environment" in job, settings=job))
    follows = tuple(strings(table(workflow, "on", "workflow_run").get("workflows")))
    return Pipeline(path, str(workflow.get("name", path)), tuple(jobs), follows=follows, settings=workflow)


def actions_steps(steps: object, directory: str = ".", environment: Mapping[str, str] = {}) -> Iterator[Step]:
    for step in map(table, items(steps)):
        shell = str(step.get("shell", "sh"))
        yield Step(
            script=str(step.get("run", "")),
            directory=str(step.get("working-directory", "." if "uses" in step else directory)),
            environment={**environment, **variables(step.get("env"))},
            action=str(step.get("uses", "" if shell.split(" ")[0] in ("bash", "sh") else shell)),
            inputs=table(step, "with"),
            name=str(step.get("name", "")),
            condition=str(step.get("if", "")),
            tolerated=step.get("continue-on-error") == "true",
            pipefail=shell == "bash" or "pipefail" in shell,
        )


def local_action(files: Files, uses: str) -> Table:
    path = join(".", uses)
    return read_yaml(files, f"{path}/action.yml") or read_yaml(files, f"{path}/action.yaml")


def workflow_legs(files: Files, job: Job, shown: str, inputs: Table, depth: int = 0) -> Iterator[Job]:
    """`shown` is the name of the leg that is looked for. It may choose a value that the workflow computes."""
    known = {"inputs": inputs, "github": Partial(workspace=WORKSPACE)}
    declared = filled(table(job.settings, "strategy").get("matrix", {}), known)
    for matrix, own in itertools.islice(_combinations(files, declared, shown), MAX_LEGS):
        context = known | {"matrix": matrix}
        runner = " ".join(_scalars(filled(job.settings.get("runs-on", ""), context)))
        context["runner"] = Partial(os=_system(runner)) if "${{" not in runner else Partial()
        container = filled(job.settings.get("container", ""), context)
        leg = replace(
            job,
            runner=runner,
            image=str(table(container).get("image", container)),
            services=tuple(table(job.settings, "services")),
            shown_as=_names(job.name, context, own),
        )
        uses = str(job.settings.get("uses", ""))
        if uses.startswith("./") and depth < _MAX_NESTING:
            called = read_workflow(files, join(".", uses))
            given = _inputs(table(called.settings, "on", "workflow_call"), filled(table(job.settings, "with"), context))
            legs = (each for inner in called.jobs for each in workflow_legs(files, inner, shown, given, depth + 1))
            for inner in itertools.islice(legs, MAX_LEGS):
                names = tuple(f"{outer} / {name}" for outer in leg.shown_as for name in inner.shown_as)
                yield replace(inner, key=job.key, name=f"{job.name} / {inner.name}", shown_as=names)
        elif depth or not shown or leg.closeness(shown):
            yield replace(leg, steps=tuple(itertools.islice(_steps(files, job.steps, context, {}), _MAX_STEPS)))


def _steps(
    files: Files, steps: Sequence[Step], context: Table, around: Mapping[str, str], depth: int = 0
) -> Iterator[Step]:
    """Those that run, with their expressions filled and the repository's composite actions opened."""
    for step in steps:
        environment = dict(around)
        for name, value in step.environment.items():
            environment[name] = fill(value, context | {"env": Partial(environment)})
        inside = context | {"env": Partial(environment)}
        if holds(step.condition, inside) is False:
            continue
        step = replace(
            step,
            script=fill(step.script, inside),
            directory=fill(step.directory, inside).replace(WORKSPACE, ".") or ".",
            environment=environment,
            inputs=filled(step.inputs, inside),
            name=fill(step.name, inside),
        )
        action = local_action(files, step.action) if step.action.startswith("./") and depth < _MAX_NESTING else {}
        if "steps" in table(action, "runs"):
            github = Partial(workspace=WORKSPACE, action_path=join(WORKSPACE, step.action))
            given = context | {"inputs": _inputs(action, step.inputs), "github": github}
            for inner in _steps(files, list(actions_steps(action["runs"]["steps"])), given, environment, depth + 1):
                spellings = (*inner.spellings, step.action)
                yield replace(inner, tolerated=inner.tolerated or step.tolerated, spellings=spellings)
        else:
            yield step


def _inputs(declaring: Table, given: Mapping[str, object]) -> Table:
    return {name: table(each).get("default", "") for name, each in table(declaring, "inputs").items()} | dict(given)


def _combinations(files: Files, matrix: object, shown: str) -> Iterator[tuple[Table, Table]]:
    """Each leg's values, and those among them that `include` did not add."""
    if isinstance(matrix, str) or isinstance(table(matrix).get("include"), str):
        yield Partial(), {"computed": "${{ matrix }}"}
        return
    axes = {
        name: values if isinstance(values, list) else [*_plain_values(files, shown), values]
        for name, values in table(matrix).items()
        if name not in ("include", "exclude")
    }
    excluded = [table(each) for each in items(table(matrix).get("exclude"))]
    product = itertools.islice(itertools.product(*axes.values()), 16 * MAX_LEGS) if axes else ()
    rows = (dict(zip(axes, values, strict=True)) for values in product)
    legs = [(dict(row), row) for row in rows if not any(each and _holds_all(row, each) for each in excluded)]
    added = []
    for extra in map(table, items(table(matrix).get("include"))):
        fitting = [leg for leg, own in legs if all(own.get(name, value) == value for name, value in extra.items())]
        for leg in fitting:
            leg.update(extra)
        added += [] if fitting else [(extra, extra)]
    yield from [*legs, *added] or [({}, {})]


def _holds_all(value: Any, part: Any) -> bool:
    if isinstance(part, dict):
        return all(_holds_all(table(value).get(name), each) for name, each in part.items())
    return bool(value == part)


@once_per_files
def _plain_values(files: Files, shown: str) -> list[str]:
    """The words of a leg's name that are version numbers, runner images or the repository's folders."""
    words = list(dict.fromkeys(re.findall(r"\w[\w./-]*", shown)))[:12]
    return [
        word
        for word in words
        if re.fullmatch(r"\d+(\.(\d+|x))*|(ubuntu|macos|windows)-(latest|[\d.]+)", word, re.ASCII)
        or any(word in path and f"/{word}/" in f"/{path}" for path in files.paths())
    ]


def _names(name: str, context: Table, own: Table) -> tuple[str, ...]:
    """A name with no matrix value in it gets them all: in their order on GitHub, and sorted on Gitea."""
    names = [fill(name, context)]
    if own and not any("matrix" in expression for expression in EXPRESSION.findall(name)):
        rows = (own, context["matrix"] or own, dict(sorted((context["matrix"] or own).items())))
        names = [f"{names[0]} ({', '.join(_scalars(row))})" for row in rows]
    return tuple("*".join(map(glob.escape, EXPRESSION.split(" ".join(each.split()))[::2])) for each in names)


def _scalars(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [each for part in (value.values() if isinstance(value, dict) else value) for each in _scalars(part)]
    return [str(value)] if value else []


def _system(runner: str) -> str:
    return next((name for name in ("Windows", "macOS") if name.lower() in runner.lower()), "Linux")
