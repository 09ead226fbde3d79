"""The action and the templates are valid, keep outside text from their shell, and really run."""

import os
import shutil
import subprocess
from pathlib import Path

import yaml

from scripts.programs import bin_folder, ensure
from tests.checkouts import Checkout
from tests.flows.ci_jobs import JOB_TOKEN, Serverless
from tests.forges.gitea.runner import OFFLINE
from tests.forges.systems import SYSTEMS
from tests.samples import UNFORMATTED

ROOT = Path(__file__).parents[2]
STEPS = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
GITLAB = yaml.safe_load((ROOT / "templates/regreen.gitlab-ci.yml").read_text())
WORKFLOW = (ROOT / "templates/regreen.github.yml").read_text()
ACTION = "OWNER/regreen@COMMIT"


def using_the_action(folder, workflow):
    checkout = Checkout(
        folder, {".github/workflows/regreen.yml": workflow, "regreen/action.yml": (ROOT / "action.yml").read_text()}
    )
    return checkout.folder


def test_actionlint_accepts_the_workflow_and_the_actions_own_steps(tmp_path):
    ensure("actionlint")
    folder = using_the_action(
        tmp_path, WORKFLOW.replace(ACTION, "./regreen") + "        with: {mode: fix, this-run: true}\n"
    )
    # It reads an action's inputs but not its steps, so those are given to it as a workflow's.
    inputs = {name: {"type": "string"} for name in ("mode", "this-run")}
    unfolded = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": {"runs-on": "ubuntu-24.04", "steps": STEPS}}}
    (folder / ".github/workflows/steps.yml").write_text(yaml.safe_dump(unfolded))

    done = subprocess.run([bin_folder() / "actionlint"], cwd=folder, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert not [step for step in STEPS if "${{" in step["run"]]


def test_act_runs_the_action_as_github_actions_bot(tmp_path):
    ensure("act")
    folder = using_the_action(tmp_path / "work", WORKFLOW.replace("ubuntu-24.04", "ubuntu-latest"))
    # Should act ever call itself a hosted runner, the sandbox's step must not change this machine.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/sudo").symlink_to(shutil.which("true"))
    with SYSTEMS["github"]() as forge:
        shop = Serverless(forge, tmp_path)
        issue = forge.open_issue(shop.path, "$(touch injected)")
        forge.comment(
            shop.path, issue, f'/regreen help "; touch {tmp_path}/injected; `touch {tmp_path}/injected`', issue=True
        )
        event = shop.event("issue_comment")["GITHUB_EVENT_PATH"]
        variables = [f"--env={name}={shop.variables[name]}" for name in ("GITHUB_API_URL", "GITHUB_REPOSITORY")]
        folders = dict.fromkeys(("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(tmp_path))
        own = {
            "ACT_DISABLE_VERSION_CHECK": "1",
            "GITHUB_TOKEN": JOB_TOKEN,
            "PATH": f"{tmp_path}/bin:{os.environ['PATH']}",
        }

        done = subprocess.run(
            [
                bin_folder() / "act",
                "issue_comment",
                "--eventpath",
                event,
                f"--local-repository={ACTION}={folder}/regreen",
                f"--secret=GITHUB_TOKEN={JOB_TOKEN}",
                *variables,
                *OFFLINE,
            ],
            cwd=folder,
            env=os.environ | folders | own,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

        assert done.returncode == 0, done.stdout + done.stderr
        assert "`/regreen reject REASON`" in shop.said(issue, issue=True)
    assert not list(tmp_path.rglob("injected"))


def test_gitlabs_job_reports_the_pipeline_that_it_is_part_of(tmp_path):
    jobs = [GITLAB[job["extends"]] | job for name, job in GITLAB.items() if not name.startswith(".")]
    assert [job["rules"][0]["when"] for job in jobs] == ["on_failure", "on_success"]
    with SYSTEMS["gitlab"]() as forge:
        shop = Serverless(forge, tmp_path)
        variables = os.environ | shop.variables | shop.push({"maths.py": UNFORMATTED})

        subprocess.run(["bash", "-ec", "\n".join(jobs[0]["script"])], env=variables, cwd=tmp_path, check=True)

        assert "Root cause" in shop.issues[0].body
