import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regreen_checks.selecting import select_check
from regreen_logs.diagnosis import Category
from tests.checks.trees import Tree

WORKFLOW = ".github/workflows/ci.yml"
PACKAGE = {
    "name": "web",
    "version": "1.0.0",
    "scripts": {"fix": "prettier --write .", "all": "npm run style && jest", "style": "prettier --check src"},
    "devDependencies": {"prettier": "3"},
}


def workflow(*steps, **job):
    return {WORKFLOW: {"jobs": {"check": {"steps": list(steps), **job}}}}


def selected(files, echoed=(), *diagnosis, **more):
    check = select_check(Tree(files), echoed, *diagnosis, **more)
    return check and (check.command, check.directory)


def test_a_workflow_step_comes_with_its_folder_variables_and_installs():
    files = {"web/package.json": PACKAGE, "web/package-lock.json": {}} | workflow(
        {"run": "sudo apt-get install -y libx"},
        {"run": "npm ci --legacy-peer-deps"},
        {"run": "npm run style", "env": {"MODE": "strict", "SHA": "${{ github.sha }}"}},
        {"run": "npm install later"},
        defaults={"run": {"working-directory": "./web"}},
    )
    check = select_check(Tree(files), ["npm run style"])
    assert (check.command, check.directory, check.environment) == ("npm run style", "web", {"MODE": "strict"})
    assert [(step.command, step.directory) for step in check.setup] == [("npm ci --legacy-peer-deps", "web")]


def test_steps_that_start_alike_are_told_apart_by_the_rest():
    files = workflow({"run": "pip install -U pip\npytest"}, {"run": "pip install -U pip\nblack --check src"})
    assert selected(files, ["pip install -U pip\nblack --check src"]) == ("black --check src", ".")
    assert selected(files, ["pip install -U pip"], "black", Category.FORMAT) == ("black --check src", ".")


def test_the_named_definition_comes_first():
    other = {".gitea/workflows/b.yml": workflow({"run": "pytest", "working-directory": "b"})[WORKFLOW]}
    files = workflow({"run": "pytest", "working-directory": "a"}) | other
    assert selected(files, ["pytest"], definition=WORKFLOW) == ("pytest", "a")
    assert selected(files, ["pytest"], definition=".gitea/workflows/b.yml") == ("pytest", "b")


GITLAB = """
include: [{local: /ci/base.yml}]
.variables: &variables
  variables: {LEVEL: 3.10}
lint:
  <<: *variables
  extends: .python
  script:
    - !reference [.enter, script]
    - export MODE=strict
    - ruff check src
"""


def test_a_gitlab_line_keeps_the_state_of_its_shell():
    base = ".python: {before_script: [pip install ruff==0.4.1]}\n.enter: {script: [cd api]}"
    check = select_check(Tree({".gitlab-ci.yml": GITLAB, "ci/base.yml": base}), ["ruff check src"])
    assert (check.directory, check.environment) == ("api", {"LEVEL": "3.10", "MODE": "strict"})
    assert "pip install ruff==0.4.1" in check.setup[0].command


JENKINSFILE = """
pipeline { stages {
  stage('Lint') { steps {
    dir('api') { sh(script: 'black --check "my src"') }
    sh '''
      isort -c .
    '''
    sh "pytest ${params.ARGS}"
  } }
  stage('Scan') { steps { withCredentials([string(variable: 'A')]) { sh 'scan' } } }
} }
"""


@pytest.mark.parametrize(
    ("echoed", "expected"),
    [
        ("black --check 'my src'", ('black --check "my src"', "api")),
        ("isort -c .", ("isort -c .", ".")),
        ("pytest ${params.ARGS}", None),
        ("scan", None),
    ],
)
def test_jenkins_steps(echoed, expected):
    assert selected({"Jenkinsfile": JENKINSFILE}, [echoed]) == expected


@pytest.mark.parametrize("echoed", ["npm run style", "yarn style", "web@1.0.0 style"])
def test_a_package_script(echoed):
    assert selected({"package.json": PACKAGE}, [echoed]) == ("npm run style", ".")


def test_the_failing_file_tells_which_package_is_meant():
    files = {"a/package.json": PACKAGE, "b/package.json": PACKAGE, "b/src/x.js": ""}
    for echoed in (["npm run style"], []):
        assert selected(files, echoed, "prettier", Category.FORMAT, ["src/x.js"]) == ("npm run style", "b")


MAKEFILE = (
    "fix:\n\truff format\nsoft:\n\t-ruff format --check\nlint:\n\truff check\nstyle:\n\truff format --check src\n"
)


@pytest.mark.parametrize(("category", "expected"), [(Category.LINT, "make lint"), (Category.FORMAT, "make style")])
def test_without_an_echo_the_narrowest_command_that_can_fail_in_that_way(category, expected):
    assert selected({"Makefile": f"all: lint style\n{MAKEFILE}"}, [], "ruff", category) == (expected, ".")


@pytest.mark.parametrize(
    ("tool", "category", "expected"),
    [
        ("ruff", Category.FORMAT, ("ruff format --check .", ".")),
        ("npm", Category.LOCKFILE, ("npm ci", ".")),
        ("npm", Category.CREDENTIALS, None),
        ("anything", Category.LINT, None),
    ],
)
def test_else_the_tools_own_check(tool, category, expected):
    assert selected({"Makefile": "fix:\n\truff format"}, ["make fix"], tool, category) == expected


@pytest.mark.parametrize(
    ("step", "job"),
    [
        ({"run": "npm test && npm publish"}, {}),
        ({"run": "npm run fix"}, {}),
        ({"run": "ruff check --fix"}, {}),
        ({"run": "black ."}, {}),
        ({"run": "cargo fmt"}, {}),
        ({"run": "pytest || true"}, {}),
        ({"run": "pytest -k ${{ vars.part }}"}, {}),
        ({"run": "pytest -k $PART", "env": {"PART": "${{ vars.part }}"}}, {}),
        ({"run": "pytest", "env": {"A": "${{ secrets.A }}"}}, {}),
        ({"run": "pytest --key $API_TOKEN"}, {}),
        ({"run": "pytest", "working-directory": "${{ vars.folder }}"}, {}),
        ({"run": "pytest", "shell": "pwsh"}, {}),
        ({"run": "./go"}, {"environment": "live"}),
        ({"run": "./go"}, {"name": "Deploy"}),
    ],
)
def test_what_is_never_selected(step, job):
    assert selected(workflow(step, **job) | {"package.json": PACKAGE}, [step["run"]]) is None


@pytest.mark.parametrize("opening", ["[", "{a: ", "- "])
def test_a_pipeline_that_nests_without_end_reads_as_empty(opening):
    assert selected({".gitlab-ci.yml": f"job: {{script: pytest}}\nmore:\n  {opening * 200_000}"}, ["pytest"]) is None


def test_aliases_cannot_multiply_without_end():
    levels = "\n".join(f".{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12))
    for text in (f".0: &a0 [pytest]\n{levels}\njob: {{script: *a11}}", "job: &a {script: [pytest, *a]}"):
        assert selected({".gitlab-ci.yml": text}, ["pytest"]) is None


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.sampled_from(["npm run style", "make lint", "ruff check"]), st.text("; &|$()`'\n-X", max_size=8))
def test_the_log_never_supplies_text(start, more):
    tree = Tree({"package.json": PACKAGE, "Makefile": MAKEFILE})
    check = select_check(tree, [start + more], "ruff", Category.LINT, [more], more)
    assert check.command in ("npm run style", "make lint")
