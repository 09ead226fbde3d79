"""The double's Actions API. Logs and artifacts are on a second server, which refuses any credential."""

import io
import zipfile

from tests.forges.github.access import refusal
from tests.forges.github.api import Handlers, found
from tests.forges.github.documents import WORKFLOW, each
from tests.forges.server import Reply, route


class Store:
    def __init__(self, server):
        self._url, self._blobs = server.url, []
        server.mount(self)

    def redirect(self, data):
        self._blobs.append(data)
        return Reply(302, None, {"Location": f"{self._url}/blobs/{len(self._blobs) - 1}?sig=store-signature"})

    @route("GET", "/blobs/{number:int}")
    def blob(self, request, number):
        if "authorization" in request.headers or "sig" not in request.query:
            return Reply(403, b"<Error><Code>AuthenticationFailed</Code></Error>")
        return Reply(200, self._blobs[number])


class Actions(Handlers):
    @route("GET", "/actions/runs")
    def runs(self, request, **where):
        project = self.project(request, subject="actions", **where)
        latest = sorted({run.id: run for run in project.runs}.values(), key=lambda run: -run.id)
        latest = [run for run in latest if request.query.get("head_sha") in (None, run.commit)]
        return self.listing(request, latest, lambda run: self.documents.run(project, run), "workflow_runs")

    @route("GET", "/actions/runs/{run_id:int}")
    @route("GET", "/actions/runs/{run_id:int}/attempts/{attempt:int}")
    def run(self, request, **where):
        return self.documents.run(*self._run(request, **where))

    @route("GET", "/actions/runs/{run_id:int}/attempts/{attempt:int}/jobs")
    def jobs(self, request, **where):
        project, run = self._run(request, **where)
        return self.listing(request, run.jobs, lambda job: self.documents.job(project, run, job), "jobs")

    @route("POST", "/actions/runs/{run_id:int}/rerun-failed-jobs")
    def rerun(self, request, **where):
        project, run = self._run(request, **where)
        if run.status == "pending":
            raise refusal(403, "This workflow is already running")
        self.double.queue_rerun(project, run)
        return Reply(201, {})

    @route("GET", "/actions/jobs/{job_id:int}/logs")
    def log(self, request, job_id, **where):
        jobs = _jobs(self.project(request, subject="actions", **where))
        return self.double.store.redirect(found(job.log for job in jobs if job.id == job_id and job.log is not None))

    @route("GET", "/actions/runs/{run_id:int}/artifacts")
    def artifacts(self, request, **where):
        project, latest = self._run(request, **where)
        attempts = [run for run in reversed(project.runs) if run.id == latest.id]
        uploads = {job.id: (run, job, len(_archive(job))) for run in attempts for job in run.jobs if job.junit}
        return self.listing(request, [*uploads.values()], lambda up: self.documents.artifact(project, *up), "artifacts")

    @route("GET", "/actions/artifacts/{job_id:int}/zip")
    def artifact(self, request, job_id, **where):
        jobs = _jobs(self.project(request, subject="actions", **where))
        return self.double.store.redirect(_archive(found(job for job in jobs if job.id == job_id and job.junit)))

    @route("GET", "/check-runs/{job_id:int}/annotations")
    def annotations(self, request, job_id, **where):
        """A scripted job without steps has its output as its annotation."""
        job = found(job for job in _jobs(self.project(request, subject="checks", **where)) if job.id == job_id)
        place = {"path": WORKFLOW, "blob_href": self.documents.web, **each("start_line end_line", 1)}
        blanks = each("start_column end_column title raw_details", None)
        return [{"annotation_level": "failure", "message": job.output, **place, **blanks}]

    def _run(self, request, run_id, attempt=None, **where):
        project = self.project(request, subject="actions", **where)
        attempts = (run for run in reversed(project.runs) if run.id == run_id)
        return project, found(run for run in attempts if attempt in (None, run.attempt))


def _jobs(project):
    return (job for run in project.runs for job in run.jobs)


def _archive(job):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("junit.xml", job.junit)
    return archive.getvalue()
