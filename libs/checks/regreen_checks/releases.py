"""Tells what deploys or publishes, so that it is never run or re-run. In doubt, it does."""

import re
from collections.abc import Iterator, Sequence

from regreen_checks.calls import Call, trace
from regreen_checks.documents import join, table
from regreen_checks.jobs import Job, Pipeline, Step
from regreen_checks.packages import MANAGERS
from regreen_checks.pipelines import definitions, is_jenkinsfile, is_shown_as, read_pipeline
from regreen_checks.shell import Shell, is_literal
from regreen_checks.workflows import actions_steps, local_action
from regreen_repo.files import Files

_NAME = re.compile(
    r"(pre|re|un|auto)?(deploy|publish|releas|promot|rollout|rollback|provision)[a-z]*"
    r"|cd|ship|deliver|delivery|production|prod|staging|pages|pypi|testpypi|goreleaser"
)
_SUBCOMMANDS = {
    "aws": "sync cp rm put-object update-service update-function-code create-invalidation create-stack update-stack",
    "buildah crane docker git oras podman regctl skopeo": "push copy --push",
    "changeset lerna": "version",
    "dotnet gem nuget pod": "push",
    "helm helmfile": "install upgrade uninstall push apply sync",
    "kubectl oc": "apply create replace patch delete set scale run",
    "npm pnpm yarn": "deprecate dist-tag",
    "pulumi": "up destroy",
    "terraform terragrunt tofu cdk": "apply destroy import",
    "argocd flux": "sync reconcile",
    "az gsutil rclone": "up cp rsync sync copy upload-batch",
    "gh glab": "merge",
    "curl": "-T --upload-file",
}
_SUBCOMMANDS_OF = {
    program: set(words.split()) for programs, words in _SUBCOMMANDS.items() for program in programs.split()
}
_VERB = re.compile(r"(.*[:-])?(deploy|publish|unpublish|release|upload|rollout|promote)([:A-Z-].*)?")
_ALWAYS = {"ansible-playbook", "executor", "fastlane", "gh-pages", "ghp-import", "np", "scp", "sftp", "ssh", "vercel"}
_READERS = {"echo", "printf", "cat", "ls", "grep", "test", "mkdir", "rm", "cp", "mv", "chmod", "find", "pip", "pytest"}
_READERS |= {"ruff", "black", "isort", "flake8", "mypy", "pylint", "eslint", "prettier", "shellcheck", "yamllint"}
_ACTION = re.compile(
    r"deploy|publish|releas|gh-pages|pages-action|changesets/|wrangler|vercel|netlify|heroku|ssh|scp|s3|pulumi|helm-"
    r"|git-auto-commit|add-and-commit|github-push|-tag|^gitlab/|^jenkins/(push|build|input|kubernetes|ansible|.*upload)",
    re.IGNORECASE,
)
_MAX_NESTING = 5


def releases(text: str) -> bool:
    """Whether a job's or workflow's name, or a command taken by itself, speaks of deploying or publishing."""
    calls = (Call(simple.words, ".") for simple in Shell().read(text) if simple.words)
    return name_releases(text) or any(map(_call_releases, calls))


def command_releases(files: Files, command: str, directory: str = ".") -> bool:
    """Whether the command, or anything that its wrappers run, deploys or publishes."""
    traced = trace(files, command, directory)
    return not traced.complete or any(map(_call_releases, traced.calls))


def rerun_risk(files: Files, definition: str | None, failed_jobs: Sequence[str]) -> str | None:
    """Why re-running these jobs might deploy or publish, or None if it would not."""
    if named := next(filter(name_releases, failed_jobs), None):
        return f"the job {named!r} is named like a deployment or release"
    pipelines = [read_pipeline(files, path) for path in definitions(files)]
    candidates = [read_pipeline(files, definition)] if definition else pipelines
    for name in failed_jobs or [""]:
        matches = [
            (each, jobs) for each in candidates if (jobs := [job for job in each.jobs if is_shown_as(job, name)])
        ]
        if not matches:
            return f"the job {name!r} is not in {definition or 'any pipeline'}, so what it starts is unknown"
        for pipeline, jobs in matches:
            if reason := next(_pipeline_risks(files, pipeline, jobs, pipelines), None):
                return reason
    return None


def start_risk(files: Files, definition: str) -> str | None:
    """Why starting this whole pipeline might deploy or publish, or None if it would not."""
    pipeline = read_pipeline(files, definition)
    if name_releases(pipeline.name):
        return "it is named like a deployment or release"
    others = [read_pipeline(files, path) for path in definitions(files) if path != definition]
    return next(_pipeline_risks(files, pipeline, list(pipeline.jobs), others), None)


def job_risk(files: Files, job: Job, depth: int = 0) -> str | None:
    """What makes the job a deployment or release, as the end of a sentence about it."""
    if job.has_environment:
        return "deploys to an environment"
    if name_releases(job.name) or name_releases(job.key):
        return "is named like a deployment or release"
    return next(filter(None, (_step_risk(files, step, depth) for step in job.steps)), None)


def _pipeline_risks(files: Files, pipeline: Pipeline, failed: list[Job], others: list[Pipeline]) -> Iterator[str]:
    if not pipeline.complete:
        yield f"{pipeline.path} includes jobs from outside the repository, which may deploy"
    # Jenkins can only run a whole build again.
    started = pipeline.jobs if is_jenkinsfile(pipeline.path) else failed
    for job in pipeline.reach(started, lambda job, other: job.key in other.after):
        if reason := job_risk(files, job):
            yield (
                f"the job {job.name!r} {reason}"
                if job in failed
                else f"it would start the job {job.name!r}, which {reason}"
            )
    for other in others:
        if pipeline.name in other.follows:
            rest = [each for each in others if each is not other]
            if name_releases(other.name) or any(_pipeline_risks(files, other, list(other.jobs), rest)):
                yield f"it would start the workflow {other.name!r}, which deploys or publishes"


def _step_risk(files: Files, step: Step, depth: int) -> str | None:
    script = re.sub(r"\$\{\{.*?\}\}", "$EXPRESSION", step.script)
    directory = join(".", step.directory) if is_literal(step.directory) else "."
    if script and command_releases(files, script, directory):
        return "runs a command that deploys or publishes"
    action = step.action.partition("@")[0]
    if _ACTION.search(action) or str(step.inputs.get("push", "false")) != "false" or "apply" in step.inputs.values():
        return f"uses {action}"
    if not action.startswith("./"):
        return f"calls {action}, which cannot be read from here" if "/workflows/" in action else None
    path = join(".", action)
    if "/workflows/" in path:
        jobs = read_pipeline(files, path).jobs
    else:
        runs = table(local_action(files, action), "runs")
        jobs = (Job("", "", tuple(actions_steps(runs["steps"]))),) if "steps" in runs else ()
    if not jobs or depth > _MAX_NESTING:
        return f"calls {action}, which cannot be read from here"
    return next(filter(None, (job_risk(files, job, depth + 1) for job in jobs)), None)


def name_releases(name: str) -> bool:
    """Whether the name of a job, step or script speaks of deploying or publishing."""
    # Among a matrix's values, "release" is a build type.
    name = re.sub(r"\(.*", lambda values: re.sub(r"(?i)\brelease\b", "", values[0]), name)
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name).lower())
    pushes = {"push", "upload"} & set(words) and {"image", "images", "docker", "package", "wheels", "build"} & set(
        words
    )
    return bool(pushes) or any(map(_NAME.fullmatch, words))


def _call_releases(call: Call) -> bool:
    program, arguments = call.program, call.arguments
    if program in _READERS or (program == "git" and "push" not in arguments):
        return False
    if program in _ALWAYS or name_releases(program) or _SUBCOMMANDS_OF.get(program, set()) & set(arguments):
        return True
    if program == "rsync":
        return any(":" in word or not is_literal(word) for word in arguments)
    if program in ("sh", "bash", "python", "node") and name_releases("".join(arguments[:1]).rpartition("/")[2]):
        return True
    # `--config release` names a build type, so a word after an option counts only for programs that take tasks.
    takes_tasks = program in (*MANAGERS, "make", "mvn", "mvnw", "gradle", "gradlew", "tox", "nox", "twine")
    return any(
        _VERB.fullmatch(word)
        and not word.startswith("-")
        and (takes_tasks or word != "release" or not before.startswith("-"))
        for before, word in zip(call.words, arguments, strict=False)
    )
