"""Traces, metrics and logs of a mesh, as a collector and a Prometheus would receive them."""

import json
import re
import subprocess
from collections import namedtuple
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import yaml
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from scripts.programs import bin_folder, ensure
from tests.forges.records import Job
from tests.forges.server import Reply, Server
from tests.forges.systems import SYSTEMS
from tests.samples import NO_REVERTS, TOKEN, UNFORMATTED
from tests.scripted_model import ScriptedModel, cause, causes
from tests.stories.installation import Installation
from tests.stories.project import Project

MONITORING = Path(__file__).parents[2] / "deploy/monitoring"
SERVICES = ("collector", "diagnoser", "planner", "operator")
Span = namedtuple("Span", "service name trace id parent attributes")


class Receiver(Server):
    def __init__(self):
        super().__init__()
        self.bodies = []
        self.add("POST", "/v1/traces", lambda request: self.bodies.append(request.body) or Reply(200, b""))

    def spans(self):
        for body in self.bodies:
            for source in ExportTraceServiceRequest.FromString(body).resource_spans:
                service = values(source.resource)["service.name"]
                for span in (span for scope in source.scope_spans for span in scope.spans):
                    ids = (span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex())
                    yield Span(service, span.name, *ids, values(span))


def values(holder):
    return {one.key: getattr(one.value, one.value.WhichOneof("value")) for one in holder.attributes}


@pytest.fixture(scope="module")
def seen(mesh_settings, tmp_path_factory):
    """One failure that is fixed, and one that models vote on."""
    with Receiver() as receiver, ScriptedModel() as model, SYSTEMS["github"]() as forge:
        model.says(causes(cause("config", line="the wicket is shut")))
        settings = mesh_settings() | {"models": {"voters": {name: model.model(name) for name in "ab"}}}
        regreen = Installation(forge, tmp_path_factory.mktemp("telemetry"), [[name] for name in SERVICES], **settings)
        for process in regreen.processes:
            process.environment["OTEL_EXPORTER_OTLP_ENDPOINT"] = receiver.url
        with regreen:
            fixed = Project(regreen)
            fixed.push({"maths.py": UNFORMATTED})
            Project(regreen, NO_REVERTS).script(Job("style", "failed", f"using {TOKEN}\nthe wicket is shut\n", "./odd"))
            for method in ("GET", "POST"):
                httpx.request(method, f"{regreen.front.url}/webhooks/jenkins?token=in-the-query", trust_env=False)
            scrapes = [httpx.get(f"{one.url}/metrics", trust_env=False).text for one in regreen.processes]
            [fix] = fixed.fixes
        logs = [json.loads(line) for one in regreen.processes for line in one.output().splitlines()]
        return SimpleNamespace(spans=list(receiver.spans()), raw=receiver.bodies, scrapes=scrapes, logs=logs, fix=fix)


def trace_of(seen, name):
    trace = next(span.trace for span in seen.spans if span.name == name)
    return [span for span in seen.spans if span.trace == trace]


def test_one_connected_trace_runs_from_the_webhook_to_the_pull_request_over_four_services(seen):
    spans = trace_of(seen, "describe")

    [root] = [span for span in spans if span.parent not in {other.id for other in spans}]
    assert (root.name, root.parent, root.service) == ("POST /webhooks/{instance}", "", "regreen-collector")
    assert {span.service for span in spans} == {f"regreen-{name}" for name in SERVICES}
    assert {"run fixer", "prove", "push"} <= {span.attributes.get("cicd.pipeline.task.name") for span in spans}
    [opened] = [span for span in spans if span.name == "describe"]
    assert opened.attributes["vcs.change.id"] == str(seen.fix.number)
    [diagnosed] = [span for span in spans if span.name == "process run.failed"]
    assert diagnosed.attributes["cicd.pipeline.result"] == "failure"


def test_each_model_call_is_a_span_under_the_diagnosis_and_holds_no_text(seen):
    spans = trace_of(seen, "chat a")

    [diagnosed] = [span for span in spans if span.name == "process run.failed"]
    calls = [span for span in spans if span.attributes.get("gen_ai.operation.name") == "chat"]
    assert {(call.name, call.parent) for call in calls} == {("chat a", diagnosed.id), ("chat b", diagnosed.id)}
    assert {call.attributes["gen_ai.usage.input_tokens"] for call in calls} == {100}
    assert not [
        words for words in (TOKEN, "wicket", "in-the-query") if any(words.encode() in body for body in seen.raw)
    ]


def test_a_log_line_names_the_trace_that_it_belongs_to(seen):
    line = next(line for line in seen.logs if " is proposed: " in line["event"])

    assert line["span_id"] in {span.id for span in trace_of(seen, "describe") if span.trace == line["trace_id"]}


def queries():
    [group] = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"]
    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    return [one["expr"] for one in (*group["rules"], *(target for panel in panels for target in panel["targets"]))]


def test_alerts_and_the_dashboard_ask_only_for_metrics_and_labels_that_exist(seen):
    samples = [
        one for text in seen.scrapes for family in text_string_to_metric_families(text) for one in family.samples
    ]

    for query in queries():
        names = set(re.findall(r"\b(?:regreen|process)_\w+", query))
        assert names
        assert names <= {sample.name for sample in samples}, query
        used = [sample.labels for sample in samples if sample.name in names]
        grouped = re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query)))
        assert {*grouped, *re.findall(r'(\w+)[=!]~?=?"', query)} <= {name for labels in used for name in labels}, query
        for pattern in re.findall(r'route=~"(.*?)"', query):
            assert any(re.fullmatch(pattern, labels["route"]) for labels in used)


def test_promtool_accepts_the_alerts_the_dashboards_queries_and_the_metrics(seen, tmp_path):
    ensure("promtool")
    rules = [{"record": f"query_{n}", "expr": one.replace("$__rate_interval", "5m")} for n, one in enumerate(queries())]
    (tmp_path / "queries.yaml").write_text(yaml.safe_dump({"groups": [{"name": "queries", "rules": rules}]}))

    for arguments in (["rules", MONITORING / "alerts.yaml", tmp_path / "queries.yaml"], ["metrics"]):
        command = [bin_folder() / "promtool", "check", *arguments]
        checked = subprocess.run(command, input=seen.scrapes[1], capture_output=True, text=True)
        assert checked.returncode == 0, checked.stdout + checked.stderr
