"""Which image a check runs in."""

import pytest

from regreen_checks.images import Images
from regreen_checks.reproducing import FailedJob, stated_check
from regreen_checks.selecting import failing_step
from regreen_config.documents import InvalidSettings
from regreen_config.images import matches_image
from regreen_config.policy import Policy
from regreen_config.sandbox import SandboxSettings
from tests.checks.trees import Tree

WORKFLOW = ".github/workflows/ci.yml"
KUBERNETES = SandboxSettings(kind="kubernetes", kubernetes={"images": "library/*, images.example/acme/*"})


def check_of(container, sandbox=KUBERNETES, first="", **policy):
    steps = f"[{first}{{run: go test ./...}}]"
    files = Tree({WORKFLOW: f"on: push\njobs:\n  test:\n    container: '{container}'\n    steps: {steps}\n"})
    job = FailedJob("test", images=Images.of(sandbox, Policy(**policy)))
    return failing_step(files, ["go test ./..."], (), WORKFLOW, job)


@pytest.mark.parametrize("image", ["golang:1.19", "images.example/acme/ci:3"])
def test_a_job_runs_in_its_own_image_whatever_this_machine_has(image):
    check = check_of(image)
    assert (check.image, check.obstacle, check.caveats) == (image, None, ())


@pytest.mark.parametrize(
    "check",
    [
        lambda: check_of("images.example/other/ci:3"),
        lambda: check_of("images.example/acme/ci:3", SandboxSettings()),
        lambda: check_of("images.example/acme/ci:${{ vars.TAG }}"),
    ],
)
def test_an_image_that_cannot_be_run_stays_an_obstacle(check):
    assert check().image is None
    assert check().obstacle


def test_an_image_that_the_job_must_first_fill_gives_way_to_the_default():
    assert check_of("ubuntu:24.04").image is None
    assert check_of("node:22", first="{uses: actions/setup-go@v5}, ").image is None


def test_the_policy_comes_before_the_job_and_the_server_before_the_repository():
    assert check_of("golang:1.19", image="golang:1.22").image == "golang:1.22"
    assert check_of("golang:1.19", SandboxSettings(), image="golang:1.22").image is None
    assert [Policy(image=ours).narrowed_by(b"image: node:20").image for ours in ("", "node:22")] == [
        "node:20",
        "node:22",
    ]
    with pytest.raises(InvalidSettings, match="image"):
        Policy().narrowed_by(b"image: node 20")


@pytest.mark.parametrize("setup", [None, "make deps"])
def test_a_stated_check_runs_in_the_policys_image(setup):
    policy = Policy(image="node:22", checks={"test": {"run": "make test", "setup": setup}})
    job = FailedJob("test", images=Images.of(KUBERNETES, policy))
    assert stated_check(Tree({}), policy.checks, job, "test").image == "node:22"


@pytest.mark.parametrize(
    ("image", "glob", "allowed"),
    [
        ("node:22", "library/*", True),
        ("library/node:22", "node:*", True),
        ("stranger/node:22", "library/*", False),
        ("images.example/library/node", "library/*", False),
        ("images.example:5000/node", "library/*", False),
        ("images.example/acme/../other/ci", "images.example/acme/*", False),
        ("images.example/other/ci", "*", True),
        ("", "*", False),
    ],
)
def test_names_are_matched_in_full(image, glob, allowed):
    assert matches_image(image, [glob]) is allowed
