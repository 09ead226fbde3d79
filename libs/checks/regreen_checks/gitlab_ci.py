"""The jobs of a GitLab configuration, with its includes, `extends`, defaults and matrices worked in."""

import fnmatch
import glob
import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from regreen_checks.documents import Table, items, join, read_yaml, strings, table
from regreen_checks.jobs import MAX_LEGS, Job, Pipeline, Step, variables
from regreen_repo.files import Files, paths_ending

_INHERITED = ("image", "services", "before_script", "after_script")
_KEYWORDS = {"default", "include", "stages", "variables", "workflow", "cache", "spec", *_INHERITED}


def read_gitlab(files: Files, path: str) -> Pipeline:
    config, complete = _with_includes(files, path, set())
    stages = [".pre", *(strings(config.get("stages")) or ["build", "test", "deploy"]), ".post"]
    defaults = {key: config[key] for key in _INHERITED if key in config} | table(config, "default")
    resolved: dict[str, Table] = {}
    declared = {}
    for key in (key for key in config if key not in _KEYWORDS and not key.startswith(".")):
        job = _extended(config, key, resolved)
        own = _inherited(variables(config.get("variables")), job, "variables") | variables(job.get("variables"))
        rules = {"rules": list(_entries(config, job["rules"], set()))} if "rules" in job else {}
        declared[key] = _inherited(defaults, job, "default") | job | rules | {"variables": own}
    order = {
        key: stages.index(stage) if (stage := job.get("stage", "test")) in stages else len(stages)
        for key, job in declared.items()
    }
    jobs = []
    for key, job in declared.items():
        steps = [
            Step(line, tolerated=part == "after_script", pipefail=True)
            for part in ("before_script", "script", "after_script")
            for line in strings(list(_entries(config, job.get(part), set())))
        ]
        steps += [Step(action=f"gitlab/{keyword}") for keyword in ("trigger", "release", "pages") if keyword in job]
        needs = [str(table(need).get("job", need)) for need in items(job.get("needs"))]
        after = needs if "needs" in job else [other for other in declared if order[other] < order[key]]
        deploys = "environment" in job or job.get("stage") == "deploy"
        secrets = "secrets" in job or "id_tokens" in job
        jobs.append(_with_variables(Job(key, key, tuple(steps), tuple(after), deploys, secrets, settings=job), {}))
    return Pipeline(path, "", tuple(jobs), complete, one_shell=True, settings=config)


def gitlab_legs(job: Job) -> Iterator[Job]:
    parallel = job.settings.get("parallel")
    if isinstance(parallel, str) and parallel.isdecimal():
        for index in range(1, min(int(parallel[:4]), MAX_LEGS) + 1):
            leg = _with_variables(job, {"CI_NODE_INDEX": str(index), "CI_NODE_TOTAL": parallel})
            yield replace(leg, shown_as=(glob.escape(f"{job.name} {index}/{parallel}"),))
    elif rows := items(table(parallel).get("matrix")):
        for row in map(table, rows):
            for values in itertools.islice(itertools.product(*map(strings, row.values())), MAX_LEGS):
                leg = _with_variables(job, dict(zip(row, values, strict=True)))
                yield replace(leg, shown_as=(glob.escape(f"{job.name}: [{', '.join(values)}]"),))
    else:
        yield replace(job, shown_as=(glob.escape(job.name),))


def _with_variables(job: Job, more: Mapping[str, str]) -> Job:
    given = {**job.settings["variables"], **more}

    def expand(text: object) -> str:
        return re.sub(r"\$\{(\w+)\}|\$(\w+)", lambda found: given.get(found[1] or found[2], found[0]), str(text))

    def named(value: object) -> str:
        return expand(table(value).get("name", value))

    environment = {name: expand(value) for name, value in given.items()}
    return replace(
        job,
        steps=tuple(replace(step, environment=environment) for step in job.steps),
        runner=" ".join(map(expand, strings(job.settings.get("tags")))),
        image=named(job.settings.get("image", "")),
        services=tuple(map(named, items(job.settings.get("services")))),
    )


def _inherited(values: Table, job: Table, kind: str) -> Table:
    wanted = table(job, "inherit").get(kind, "true")
    return {name: value for name, value in values.items() if wanted == "true" or name in strings(wanted)}


def _with_includes(files: Files, path: str, seen: set[str]) -> tuple[Table, bool]:
    if path in seen:
        return {}, True
    seen.add(path)
    own = read_yaml(files, path)
    config: Table = {}
    complete = bool(own)
    for include in items(own.get("include")):
        pattern = join(".", str(table(include).get("local", include)).lstrip("/"))
        paths = fnmatch.filter(paths_ending(files, ".yml", ".yaml"), pattern)
        complete &= bool(paths)
        for each in paths:
            included, whole = _with_includes(files, each, seen)
            config, complete = _merged(config, included), complete and whole
    return _merged(config, own), complete


def _merged(base: Table, over: Table) -> Table:
    both = {key: _merged(base[key], over[key]) for key in over if table(base, key) and table(over, key)}
    return base | over | both


def _extended(config: Table, key: str, resolved: dict[str, Table]) -> Table:
    if key not in resolved:
        base: Table = {}
        resolved[key] = base
        for name in strings(table(config, key).get("extends")):
            base = _merged(base, _extended(config, name, resolved))
        resolved[key] = _merged(base, table(config, key))
    return resolved[key]


def _entries(config: Table, listed: object, seen: set[str]) -> Iterator[object]:
    """A list's entries, with those that each `!reference` stands for."""
    for entry in items(listed):
        if not (keys := strings(table(entry).get("!reference"))):
            yield entry
        elif str(keys) not in seen:
            seen.add(str(keys))
            yield from _entries(config, table(config, *keys[:-1]).get(keys[-1]), seen)
