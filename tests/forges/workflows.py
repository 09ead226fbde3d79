"""The Actions workflow that runs a set of jobs, on GitHub and on Gitea."""

import re

import yaml

UPLOAD = {"uses": "actions/upload-artifact@v4", "if": "always()"}


def dispatchable(*inputs):
    """A workflow that only a person or the API starts."""
    on = {"workflow_dispatch": {"inputs": {name: {"type": "string"} for name in inputs}}}
    return yaml.safe_dump({"on": on, "jobs": {"work": {"runs-on": "ubuntu-latest", "steps": [{"run": "true"}]}}})


def write_workflow(jobs):
    defined = {}
    for name, command in jobs.items():
        key = re.sub(r"\W+", "-", name).strip("-")
        steps = [{"uses": "actions/checkout@v4"}, {"run": command}]
        if "junit.xml" in command:
            steps.append(UPLOAD | {"with": {"name": f"test-results-{key}", "path": "junit.xml"}})
        defined[key] = ({} if key == name else {"name": name}) | {"runs-on": "ubuntu-latest", "steps": steps}
    return "name: CI\non: [push, pull_request]\n" + yaml.safe_dump({"jobs": defined}, sort_keys=False, width=1000)


def read_workflow(text):
    """Each job's name and its `run` steps as one script."""
    return {
        job.get("name", key): "\n".join(step["run"] for step in job["steps"] if "run" in step)
        for key, job in yaml.safe_load(text)["jobs"].items()
    }
