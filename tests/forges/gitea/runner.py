"""A small Gitea Actions runner: it takes one repository's jobs and runs them on this machine with act."""

import hashlib
import io
import json
import subprocess
import tempfile
import zipfile
from base64 import b64decode
from datetime import UTC, datetime
from pathlib import Path

import httpx
import yaml

from scripts.programs import bin_folder, ensure
from tests.forges.repository import git_environment
from tests.forges.workflows import UPLOAD
from tests.servers.process import LOOPBACK

OFFLINE = [
    *("--platform", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--container-daemon-socket", "-"),
    *("--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"),
]
RESULTS = {"success": "RESULT_SUCCESS", "failure": "RESULT_FAILURE", "skipped": "RESULT_SKIPPED"}


class Runner:
    def __init__(self, url, registration_token):
        ensure("act")
        self._client = httpx.Client(base_url=url, timeout=60, **LOOPBACK)
        self._identity = {}
        hello = {"name": "runner", "token": registration_token, "version": "v0.2.13", "labels": ["ubuntu-latest"]}
        runner = self._call("Register", hello)["runner"]
        self._identity = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}

    def run_next(self, repository):
        """False if no job is waiting."""
        task = self._call("FetchTask", {}).get("task")
        if not task:
            return False
        started = _now()
        with tempfile.TemporaryDirectory(prefix="regreen-job-") as scratch:
            passed, entries = _act(task, repository, Path(scratch))
            for report in Path(scratch, "artifacts").iterdir():
                self._upload(task, report)
        rows = [{"time": _now(), "content": line} for entry in entries for line in entry["msg"].splitlines()]
        self._call("UpdateLog", {"taskId": task["id"], "index": 0, "rows": rows, "noMore": True})
        times = {"startedAt": started, "stoppedAt": _now()}
        ended = [entry for entry in entries if entry.get("stage") == "Main" and "stepResult" in entry]
        steps = [{"id": entry["stepID"][0], "result": RESULTS[entry["stepResult"]], **times} for entry in ended]
        result = RESULTS["success" if passed else "failure"]
        self._call("UpdateTask", {"state": {"id": task["id"], "result": result, "steps": steps, **times}})
        return True

    def _call(self, method, body):
        url = f"/api/actions/runner.v1.RunnerService/{method}"
        return self._client.post(url, json=body, headers=self._identity).raise_for_status().json()

    def _upload(self, task, report):
        """What actions/upload-artifact@v4 sends."""
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as files:
            files.write(report, "junit.xml")
        data, context = archive.getvalue(), task["context"]
        service = "/twirp/github.actions.results.api.v1.ArtifactService"
        headers = {"Authorization": f"Bearer {context['gitea_runtime_token']}"}
        artifact = {"workflowRunBackendId": context["run_id"], "workflowJobRunBackendId": "1", "name": report.name}
        created = self._client.post(f"{service}/CreateArtifact", json=artifact | {"version": 4}, headers=headers)
        target = created.raise_for_status().json()["signedUploadUrl"]
        self._client.put(f"{target}&comp=block", content=data).raise_for_status()
        digest = {"size": len(data), "hash": f"sha256:{hashlib.sha256(data).hexdigest()}"}
        self._client.post(f"{service}/FinalizeArtifact", json=artifact | digest, headers=headers).raise_for_status()


def _act(task, repository, scratch):
    for name in ("work", "artifacts"):
        (scratch / name).mkdir()
    repository.check_out(task["context"]["sha"], scratch / "work")
    [(key, job)] = yaml.safe_load(b64decode(task["workflowPayload"]))["jobs"].items()
    # The upload action cannot be fetched offline, so its file is put aside for the runner to upload.
    for step in job["steps"]:
        if step.get("uses") == UPLOAD["uses"]:
            del step["uses"]
            inputs = step.pop("with")
            step["run"] = f"cp {inputs['path']} {scratch}/artifacts/{inputs['name']} || true"
    workflow = {"name": "CI", "on": "push", "jobs": {key: job}}
    (scratch / "job.yml").write_text(yaml.safe_dump(workflow))
    folders = dict.fromkeys(("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(scratch))
    done = subprocess.run(
        [bin_folder() / "act", "push", "--json", "--use-gitignore=false", "--workflows", scratch / "job.yml", *OFFLINE],
        cwd=scratch / "work",
        # Given no token, act would ask the `gh` program for the user's own.
        env=git_environment() | folders | {"ACT_DISABLE_VERSION_CHECK": "1", "GITHUB_TOKEN": "no-token"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=240,
    )
    entries = [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{")]
    assert entries, f"act ran nothing: {done.stderr.decode()}"
    return done.returncode == 0, [entry for entry in entries if "jobID" in entry]


def _now():
    return datetime.now(UTC).isoformat()
