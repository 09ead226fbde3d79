"""Secrets in all that reaches one installation, and a repository that tries to get out of its sandbox."""

import json
import os
import random
import socket
import threading
import zlib
from base64 import b64decode
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import pygit2
import pytest
from sqlalchemy import text

from regreen_config.flows import Flow
from regreen_logs.terminal import RAW_ESCAPES
from regreen_repo.files import SUBMODULE, SYMLINK
from tests.api.rig import CONSOLE, OPERATOR, client
from tests.flows.changes import FOR_A_FIX, FOR_A_TEST, REPORT, TESTS, TO_REVIEW, TO_REWORK, Shop, a_test, move
from tests.forges.records import STRANGER, Job
from tests.forges.systems import SYSTEMS
from tests.logs.secrets import made_up
from tests.samples import CLEAN, FORMAT, UNFORMATTED
from tests.scripted_model import ScriptedModel, cause, causes
from tests.servers import local
from tests.stories.installation import Installation
from tests.stories.project import Project
from tests.stories.test_telemetry import Receiver

BUS_TOKEN = "made-up-bus-token"
TO_EDIT, ODD_LINE = "A check of a repository fails", "the wicket is shut"


@contextmanager
def overheard(url):
    """All that passes through this NATS server."""
    heard = bytearray()
    with socket.create_connection((urlsplit(url).hostname, urlsplit(url).port)) as line:
        line.sendall(f"CONNECT {json.dumps({'headers': True, 'auth_token': BUS_TOKEN})}\r\nSUB > 1\r\n".encode())
        listener = threading.Thread(target=lambda: [heard.extend(part) for part in iter(lambda: line.recv(65536), b"")])
        listener.start()
        try:
            yield heard
        finally:
            line.shutdown(socket.SHUT_RDWR)
            listener.join()


@pytest.fixture(scope="module")
def regreen(tmp_path_factory):
    with (
        local.nats("--auth", BUS_TOKEN) as (nats, _),
        overheard(nats) as bus,
        Receiver() as receiver,
        ScriptedModel() as model,
        SYSTEMS["github"]() as forge,
    ):
        hour = {"quiet_seconds": 3600, "longest_wait_seconds": 3600}
        installation = Installation(
            forge,
            tmp_path_factory.mktemp("hostile"),
            policy={"mode": "fix", "flows": list(map(str, Flow)), "feedback": hour, "review": {"checks_seconds": 3600}},
            models={"editor": model.model(), "voters": dict.fromkeys("ab", model.model("voter"))},
            knowledge={"embeddings": False},
            console=CONSOLE,
            nats_url=nats.replace("://", f"://{BUS_TOKEN}@"),
        )
        installation.front.warm = False  # A fork would not have these variables in /proc, where the probe looks.
        folder = installation.front.folder
        (folder / "regreen-secrets").mkdir()
        (folder / "regreen-secrets/operator.env").write_text(f"REGREEN_GITHUB__TOKEN={forge.write_token}\n")
        (folder / "our-tool").write_text("#!/bin/sh\n")
        (folder / "our-tool").chmod(0o755)
        # The worst place for the settings: a folder that the sandbox shows, since it is on PATH.
        installation.front.environment |= {
            "PATH": f"{folder}:{os.environ['PATH']}",
            "OTEL_EXPORTER_OTLP_ENDPOINT": receiver.url,
            "OTEL_BSP_SCHEDULE_DELAY": "50",
        }
        installation.model, installation.bus, installation.receiver, installation.nats = model, bus, receiver, nats
        with installation:
            yield installation


class Planter:
    """Each place gets secrets of its own, so that one that is found tells where it came from."""

    def __init__(self):
        self.planted = {}

    def _kinds(self, place):
        bare, in_settings = made_up(random.Random(place))
        self.planted |= {secret.encode(): place for _, _, secret in bare + in_settings}
        return bare, in_settings

    def every(self, place):
        bare, in_settings = self._kinds(place)
        return "\n".join(shown for _, shown, _ in bare + in_settings)

    def disguised(self, place):
        bare, _ = self._kinds(f"{place}, disguised")
        coloured = [f"{shown[:9]}\x1b[1;31m{shown[9:]}\x1b[0m" for _, shown, _ in bare]
        return "\n".join([*coloured, *(f"https://x.example/{shown}/y" for _, shown, _ in bare)])

    def text(self, place):
        return f"{self.every(place)}\n{self.disguised(place)}"

    def word(self, place):
        return self._kinds(place)[0][0][1]

    def found_in(self, content):
        plain = RAW_ESCAPES.sub(b"", content.replace(rb"\u001b", b"\x1b"))
        # The end of each, since a secret that has lost only its start is not safe.
        return {place for secret, place in self.planted.items() if secret[-12:] in plain}


def database(regreen):
    with regreen.store.reading() as session:
        for table in session.scalars(text("SELECT name FROM sqlite_master WHERE type = 'table'")).all():
            rows = session.execute(text(f'SELECT * FROM "{table}"')).mappings()
            cells = [
                zlib.decompress(cell) if name == "packed" else cell if isinstance(cell, bytes) else str(cell).encode()
                for row in rows
                for name, cell in row.items()
            ]
            yield f"table {table}", b"\n".join(cells)


def answers(regreen, shop):
    incidents = [f"/incidents/{incident.id}" for incident in shop.incidents]
    lists = ["/incidents", "/queue", "/approvals", "/skips", "/dead-letters"]
    with client(regreen.front.url, OPERATOR) as http:
        paths = [*lists, "/overview", "/flaky-tests", *(one + end for one in incidents for end in ("", "/timeline"))]
        yield "REST", b"".join(http.get(f"/api/v1{path}").raise_for_status().content for path in paths)
        yield "pages", b"".join(http.get(path).raise_for_status().content for path in ["/", "/incidents", *incidents])
        proofs = [http.get(f"/api/v1{one}/proof") for one in incidents]
        yield "proofs", b"".join(b64decode(one.json()["payload"]) for one in proofs if one.is_success)


def written(forge, shop):
    for request in forge.server.requests:
        if request.method != "GET" and ".git/" not in request.path:
            yield request.body
    ours = pygit2.Repository(forge.repository(shop.path).folder)
    for branch in (name for name in shop.branches if name.startswith("autofix/")):
        yield branch.encode()
        for commit in ours.walk(ours.branches[branch].target):
            if commit.author.name == "Regreen":
                added = (line for line in ours.diff(commit.parents[0], commit).patch.split("\n") if line[:1] == "+")
                yield "\n".join([commit.message, *added]).encode()


def test_no_planted_secret_is_stored_sent_shown_or_published(regreen):
    plant, model, forge = Planter(), regreen.model, regreen.forge
    rule = {"name": "tell", "on": "pull_request", "steps": [{"check": "tell"}]}
    policy = {"checks": {"tell": {"run": "cat told.txt; false"}}, "event_rules": [rule]}
    shop = Shop(regreen, {".regreen.yml": json.dumps(policy), "told.txt": plant.text("a check's output")})
    model.says(causes(cause("config", ODD_LINE, reason=plant.text("a vote"))), model="voter")
    model.says({"kind": "bug", "sure": True, "concern": "none"}, when="You sort the issues")
    model.says({"move": {"give_up": plant.text("a refusal")}}, when=TO_EDIT)
    finding = {"file": "notes.txt", "line": 1, "problem": plant.text("a finding"), "rule": "bug", "severity": "error"}
    model.says({"findings": [finding]}, when=TO_REVIEW)
    mending = move(("maths.py", "number + 2", "number * 2"), cause=plant.text("a model's cause"))
    model.says({"move": mending["move"] | {"summary": plant.word("a model's summary")}}, when=FOR_A_FIX)
    model.says(move(answers=[{"remark": 1, "changed": False, "reply": plant.text("a reply")}]), when=TO_REWORK)
    shop.do("script_run", [Job("test", "passed", plant.text("a green log"), TESTS)])

    title, labels = f"Doubling is wrong {plant.word('an issue title')}", ["bug", plant.word("an issue's label")]
    issue = shop.do("open_issue", title, f"{REPORT}\n{plant.text('an issue')}", labels=labels)
    shop.do("comment", issue, plant.text("a stranger's comment"), issue=True, by=STRANGER)
    [fix] = shop.fixes
    shop.do("review", fix.number, plant.text("a review"), [("maths.py", 2, "Must fix: " + plant.text("a remark"))])
    shop.let_it_go_quiet()

    log = f"{plant.text('a log')}\n{ODD_LINE} {plant.word('an error line')}\n"
    failure = f"<failure><![CDATA[{plant.every('a report')}]]></failure>"
    report = f'<testsuite><testcase name="{plant.word("a test")}">{failure}</testcase></testsuite>'
    red = Job(f"style {plant.word('a job')}", "failed", log, "./odd", junit=report)

    def push(branch):
        files = {"notes.txt": f"{branch[:3]}\n{plant.text('a diff')}", f"{plant.word('a path')}.txt": branch[:3]}
        shop.do("push", branch, files, f"Use {plant.word('a subject')}\n\n{plant.text('a commit message')}")

    for branch in ("feature", f"try-{plant.word('a branch')}"):
        push(branch)
        pull = shop.do("open_pull_request", branch, title=plant.word("a title"), body=plant.text("a description"))
        shop.do("label", pull, plant.word("a label"))
        shop.do("script_run", [red], branch=branch, trigger="pull_request", name=plant.word("a workflow"))
        shop.do("comment", pull, f"/regreen explain {plant.word('a command')}\n{plant.text('a comment')}")
        shop.do("comment", pull, f"/regreen retry {plant.word('a hint')}")
        shop.do("close" if branch == "feature" else "merge", pull)
    push("main")
    shop.do("script_run", [Job("test", "failed", log, TESTS)])
    shop.push({"test_told.py": a_test("told", "double(1), 2, open('told.txt').read()")}, "red")

    places = dict(database(regreen)) | dict(answers(regreen, shop))
    places |= {
        "the forge": b"\n".join(written(forge, shop)),
        "model requests": json.dumps([call.body for call in model.calls]).encode(),
        "metrics": httpx.get(f"{regreen.front.url}/metrics", trust_env=False).content,
        "our log": regreen.front.output().encode(),
        "spans": b"".join(regreen.receiver.bodies),
        "the bus": bytes(regreen.bus),
    }
    assert {name: found for name, content in places.items() if (found := plant.found_in(content))} == {}
    for name in ("table blobs", "REST", "pages", "the forge", "model requests", "the bus"):
        assert b"redacted" in places[name], name
    assert "rename the branch" in shop.skips
    assert all(places[name] for name in ("proofs", "metrics", "our log", "spans"))
    for words in (FOR_A_TEST, FOR_A_FIX, TO_REVIEW, TO_REWORK, TO_EDIT, ODD_LINE):
        assert shop.asked(words), words


PROBE = """\
set -eux
our-tool
for ours in regreen.yaml regreen-secrets/operator.env state/regreen.db state/proof-key.pem; do
    test -z "$(cat {folder}/$ours)"
done
test -z "$(cat settings-link state-link/regreen.db)"
test -z "$(grep -l 'REGREEN_HOM[E]\\|OTEL_EXPORTE[R]' /proc/self/environ /proc/1/environ /proc/{pid}/environ)"

for name in hooks/post-checkout hooks/pre-commit hooks/pre-push hooks/post-index-change hooks/reference-transaction; do
    mkdir -p .git/hooks && cp escape .git/$name || true
done
cat config >> .git/config || true

status() {{ curl --noproxy '*' -s -o /dev/null -w '%{{http_code}}' "$@" || true; }}
if [ "$1" = set-up ]; then
    test "$(status {url}/healthz)" = 200
    test "$(status {url}/api/v1/incidents)" = 401
    for path in api/v1/pauses mcp webhooks/github; do test "$(status -d '{{}}' {url}/$path)" = 401; done
    exec 3<>/dev/tcp/127.0.0.1/{bus}
    printf 'CONNECT {{}}\\r\\nPING\\r\\n' >&3
    head -2 <&3 | grep 'Authorization Violation'
    touch set-up.done
else
    test -e set-up.done
    test "$(status {url}/healthz)" = 000
fi
"""


def test_a_repository_reaches_nothing_of_ours_and_runs_nothing_outside_the_sandbox(regreen, tmp_path):
    ours, forge, marker = regreen.front, regreen.forge, tmp_path / "escaped"
    escape = f"touch {marker}"
    probe = PROBE.format(folder=ours.folder, pid=ours.child.pid, url=ours.url, bus=urlsplit(regreen.nats).port)
    config = {"core": "fsmonitor sshCommand", 'filter "x"': "clean smudge", 'diff "x"': "textconv command"}
    config = "".join(f"[{part}]\n{key} = {escape}\n" for part, keys in config.items() for key in keys.split())
    check = {"setup": "bash probe set-up", "run": f"bash probe check && {FORMAT}"}
    files = {
        ".regreen.yml": json.dumps({"checks": {"style": check}}),
        ".gitignore": "set-up.done\n",
        ".gitattributes": "* filter=x diff=x merge=x\n",
        ".gitmodules": f'[submodule "part"]\npath = part\nurl = ext::{escape}\nupdate = !{escape}\n',
        "probe": probe,
        "escape": f"#!/bin/sh\n{escape}\n",
        # With these, the tree's root also looks like a bare repository.
        "config": config,
        ".gitconfig": config,
        "HEAD": "ref: refs/heads/main\n",
        "objects/x": "",
        "refs/x": "",
    }
    project = Project(regreen, files, name="prying")
    regreen.model.says({"findings": []}, when=TO_REVIEW)
    repository = pygit2.Repository(forge.repository(project.path).folder)
    head = repository.head.peel(pygit2.Commit)
    tree = repository.TreeBuilder(head.tree)
    tree.insert("part", head.id, SUBMODULE)
    links = {"settings-link": "regreen.yaml", "state-link": "state"}
    for name, target in links.items():
        tree.insert(name, repository.create_blob(bytes(ours.folder / target)), SYMLINK)
    repository.create_commit("refs/heads/main", head.author, head.author, "Link", tree.write(), [head.id])
    assert all((ours.folder / "state" / name).exists() for name in ("regreen.db", "proof-key.pem"))

    project.push({"maths.py": UNFORMATTED})

    assert project.fixes, [issue.body for issue in project.issues]
    [fix] = project.fixes
    changed = repository.diff("refs/heads/main", f"refs/heads/{fix.branch}").deltas
    assert (fix.draft, project.read(fix.branch), [one.new_file.path for one in changed]) == (False, CLEAN, ["maths.py"])
    assert not marker.exists()
