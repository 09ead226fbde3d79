"""What rules out running a job's step here, decided before anything runs."""

import re
from collections.abc import Iterator, Sequence

from regreen_checks.actions import action_name, is_own_checkout
from regreen_checks.calls import Call
from regreen_checks.declared import Declaration
from regreen_checks.jobs import Job
from regreen_checks.machine import Machine
from regreen_checks.narrowing import reads_only_source, real_work
from regreen_events.checks import Check

LANGUAGES = {"python": "Python", "node": "Node.js", "go": "Go", "java": "Java"}

_SYSTEMS = {"Windows": r"windows|\bwin(32|64)?\b", "macOS": r"mac-?os|\bosx\b|darwin|\bmac\b", "a GPU": r"gpu|cuda"}
_PLAIN_IMAGE = re.compile(
    r"python|node|golang|rust|ubuntu|debian|alpine|fedora|uv|ruff|eclipse-temurin|openjdk|maven|gradle|gcc|buildpack-deps"
)
_SERVICE_ACTION = re.compile(r"postgres|mysql|mariadb|redis|mongo|elasticsearch|kafka|compose|kind-action|minikube")
_CONTAINERS = {"docker", "docker-compose", "podman", "kind", "kubectl"}
_FETCH_AS_THEY_RUN = {"nox", "hatch", "pixi", "conda", "mamba", "micromamba", "cibuildwheel", "nix"}
FROM_THE_MACHINE = """
    bazel bun bundle cargo clang clang-format cmake composer dart deno dotnet flutter gcc go gofmt golangci-lint gradle
    java just make meson mix mvn ninja node npm php ruby rustfmt sbt shellcheck swift task terraform xcodebuild
""".split()  # noqa: SIM905


def obstacle_to(
    check: Check, declared: Declaration, calls: Sequence[Call], machine: Machine, siblings_passed: bool
) -> str | None:
    """`siblings_passed`: another leg of the matrix passed, so what sets this one apart is what matters."""
    found = list(_lacking(check, calls, machine))
    if declared.job and not all(map(reads_only_source, real_work(calls))):
        found += _surroundings(declared, declared.job, check.image)
        if siblings_passed:
            found += [
                f"only some of the matrix fails, and this machine has no {LANGUAGES[language]} {version}"
                for language, version in lacking_toolchains(declared.job, machine).items()
            ]
    return next(iter(found), None)


def image_name(image: str) -> str:
    """Without its registry, owner and tag."""
    return re.split(r"[:@]", image.rpartition("/")[2])[0]


def lacking_toolchains(job: Job, machine: Machine) -> dict[str, str]:
    return {
        language: version
        for language, version in job.toolchains.items()
        if machine.version(language) != version and not (language == "python" and machine.has_python(version))
    }


def _lacking(check: Check, calls: Sequence[Call], machine: Machine) -> Iterator[str]:
    installed = {word for step in check.setup for word in re.findall(r"[\w-]+", step.command)} - {"npm", "node", "go"}
    for call in (call for call in calls if not (call.conditional or call.tolerated)):
        program = "java" if call.program in ("gradlew", "mvnw") else call.program
        if program in _CONTAINERS:
            yield "the step runs containers"
        elif program in _FETCH_AS_THEY_RUN:
            yield f"{program} installs packages as it runs, and a check has no network"
        elif program in FROM_THE_MACHINE and program not in installed and not machine.has(program):
            yield f"this machine has no {program}"
        elif any(re.match(r"(--?[\w-]+=)?(origin/\w|HEAD[~^])", word) for word in call.arguments):
            yield "the step compares with other commits, and a check sees only one"


def _surroundings(declared: Declaration, job: Job, image: str | None) -> Iterator[str]:
    yield from (f"the job needs {name}" for name, sign in _SYSTEMS.items() if re.search(sign, job.runner.lower()))
    if job.services:
        yield f"the job needs the service {job.services[0][:80]}"
    if job.image and not image and not _PLAIN_IMAGE.fullmatch(image_name(job.image)):
        yield f"the job runs in the image {job.image[:120]}"
    if declared.needs_secret:
        yield "the step is given a secret"
    for step in declared.before:
        name = action_name(step)
        if name == "actions/download-artifact":
            yield "the job takes files from an earlier job"
        elif name == "actions/checkout" and (
            not is_own_checkout(step) or step.inputs.get("submodules", "false") != "false"
        ):
            yield "the job checks out other repositories"
        elif "/" in name and not name.startswith("jenkins/") and _SERVICE_ACTION.search(name):
            yield f"the job starts a service with {name[:80]}"
        elif re.search(
            r"\bdocker[ -](compose\b.* up|run\b.* (-d|--detach))\b|\b(systemctl|service)\b.* start", step.script
        ):
            yield "the job starts a service"
