"""What `bench.console` times: for each feature, its calls through each way that it has."""

import itertools
from functools import partial

import yaml

from tests.api.rig import HONEST, client, sign_in
from tests.checkouts import run_regreen
from tests.console import scenes
from tests.forges.records import REVIEWER, Job
from tests.samples import LOGIC_BUG, NO_REVERTS
from tests.stories.project import Project

API = "/api/v1"
GLOBS = ("", "repo=acme/cart-api", "repo=acme/*-sdk*", "repo=acme/*", "repo=nobody/*")
SEARCHES = (
    "words=imported+unused",
    "words=test_cart_api_17",
    "words=zeppelin",
    "words=pytest+failed+zeppelin",
    "words=größe",
    "words=e&repo=acme/*&state=cancelled",
    "state=reverted&category=compile",
    "kind=review",
    "words=zeppelin&repo=acme/*&kind=failure",
)
USUAL_LOG_LINES, USUAL_RULES = 2000, 5


class Site:
    """The real incidents, around which the history is made up."""

    def __init__(self, regreen):
        self.regreen, self.scale = regreen, 0
        self.fixed = scenes.seen_before(regreen)
        scenes.held(regreen)
        scenes.flaky(regreen)
        self.red = scenes.reported(regreen)
        self.red.forge.push(self.red.path, "main", {"README": "Still red"})
        self.red.script(Job("assets", "failed", "the atlas is behind its sprites\n", command="./pack-assets"))
        self.long = self.red.incidents[0].id
        self.browser, self.api = client(regreen.front.url), client(regreen.front.url, scenes.OPERATOR)
        self.csrf = sign_in(self.browser, scenes.OPERATOR)


def long_log(lines):
    passed = (f"tests/test_part_{number % 40}.py::test_case_{number} PASSED\n" for number in range(lines))
    return "".join(passed) + "FAILED tests/test_maths.py::test_double - assert 5 == 6\n"


class Calls:
    """A call is its way, a label, and a function."""

    def __init__(self, site):
        self.site, self.regreen, self.forge = site, site.regreen, site.regreen.forge
        self.log = long_log(site.scale * USUAL_LOG_LINES)
        self.shop = Project(self.regreen, NO_REVERTS, {"test": "true"}, name="ledger")
        self.forge.push(self.shop.path, "main", {"maths.py": LOGIC_BUG})
        self.run = self.shop.script(Job("test", "failed", self.log))
        self.incident = self.shop.incidents[0].id

    def others(self):
        return self._single_things() | self._orders() | self._other_commands()

    def get(self, path):
        return self.site.api.get(API + path).raise_for_status().json()

    def pages(self, path, *queries):
        def ask(address):
            self.site.browser.get(address).raise_for_status()

        return [("page", f"{path}?{one}", partial(ask, f"{path}?{one}")) for one in queries or [""]]

    def form(self, path, **fields):
        def post():
            assert self.site.browser.post(path, data=fields | {"csrf": self.site.csrf}).is_redirect

        return "page", f"POST {path}", post

    def rest(self, path, method="GET", **body):
        def ask():
            self.site.api.request(method, API + path, json=body or None).raise_for_status()

        return "REST", f"{method} {path}", ask

    def tool(self, name, /, **arguments):
        def ask():
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
            answer = self.site.api.post("/mcp", json=call, headers={"Accept": "application/json, text/event-stream"})
            assert b'"isError":true' not in answer.raise_for_status().content, answer.text

        return "MCP", name, ask

    def command(self, *words, stdin=None):
        def run():
            front = self.regreen.front
            done = run_regreen(*words, environment=front.environment, cwd=front.folder, input=stdin)
            assert done.returncode == 0, (words, done.stdout, done.stderr)

        return "command", " ".join(map(str, words)), run

    def listed(self, page, call, *queries):
        return [*self.pages(page, *queries), *(self.rest(f"{call}?{query}") for query in queries)]

    def far_back(self, path):
        """The cursor of the last page, or else of the 10,000th row."""
        after = ""
        for _ in range(50):
            if (following := self.get(f"{path}?limit=200&after={after}")["next"]) is None:
                break
            after = following
        return f"after={after}"

    def lists(self):
        listed, far_back, tool, command = self.listed, self.far_back, self.tool, self.command
        return {
            "Baseline: who asks, or `--help`": [self.rest("/me"), command("--help")],
            "Overview": [
                *listed("/", "/overview", *(f"{glob}&days=90" for glob in GLOBS)),
                *map(self.rest, ("/waiting", "/repositories")),
                command("overview", "--days", 90),
            ],
            "Incidents": [
                *listed("/incidents", "/incidents", *GLOBS, far_back("/incidents"), *SEARCHES),
                tool("list_incidents", words="zeppelin", repo="acme/*"),
                command("incidents", "--search", "zeppelin"),
            ],
            "On-call queue": [*listed("/queue", "/queue", *GLOBS, far_back("/queue")), command("queue")],
            "Approvals": [
                *listed("/approvals", "/approvals", *GLOBS, "pending=1", f"past=1&{far_back('/approvals')}"),
                tool("list_approvals"),
                command("approvals", "--all"),
            ],
            "Flaky tests": [*listed("/flaky", "/flaky-tests", *GLOBS), command("flaky")],
            "Knowledge": [*listed("/knowledge", "/cases", *GLOBS, *SEARCHES[:5]), tool("search_cases", words="unused")],
            "Skips": [
                *listed("/skips", "/skips", *GLOBS, "fold=1", "repeats=1", far_back("/skips")),
                tool("list_skips"),
                command("skips"),
            ],
            "Dead letters and pauses": [
                *listed("/dead-letters", "/dead-letters", ""),
                *listed("/pauses", "/pauses", ""),
                command("dead-letters"),
            ],
        }

    def _single_things(self):
        tool, command, long = self.tool, self.command, self.site.long
        fixed, held = self.site.fixed.incidents[-1].id, self.get("/approvals?repo=acme/billing-*")["items"][0]["id"]
        log = self.get(f"/incidents/{self.incident}")["causes"][0]["jobs"][0]["log"]
        self.rest(f"/incidents/{long}/accept", "POST")[-1]()  # So that its bundle is signed again.
        self.regreen.settle()
        bundle = self.regreen.front.folder / "proof.json"
        bundle.write_bytes(self.site.api.get(f"{API}/incidents/{long}/proof").content)

        def both(path):
            return [*self.pages(path), self.rest(path)]

        return {
            "An incident, a long log, an approval": [
                *itertools.chain(*(both(f"/incidents/{one}") for one in (fixed, self.incident))),
                *both(f"/incidents/{self.incident}/logs/{log}"),
                *both(f"/approvals/{held}"),
                tool("get_incident", incident=fixed),
                tool("read_log", incident=self.incident, log=log),
                command("incident", fixed),
            ],
            "An incident with a long chain": [
                *both(f"/incidents/{long}"),
                tool("get_incident", incident=long),
                command("incident", long),
            ],
            "Every step of it": [
                *self.pages(f"/incidents/{long}", "every_step=1"),
                self.rest(f"/incidents/{long}/timeline"),
                command("ledger", long),
            ],
            "Its proof": [
                self.rest(f"/incidents/{long}/proof"),
                tool("get_proof", incident=long),
                command("proof", long),
            ],
            "`verify` of that": [command("verify", bundle)],
        }

    def _orders(self):
        form, tool, command, post = self.form, self.tool, self.command, partial(self.rest, method="POST")
        about, repo = f"/incidents/{self.incident}", f"github:{self.shop.path}"
        work = {"repo": repo, "branch": "main", "tool": "an-agent"}
        case = {"repo": repo, "summary": "The cache was stale", "fix": "Clear it"}
        issue = self.forge.open_issue(self.shop.path, "Double is wrong", "It adds.")
        return {
            "Judging a diagnosis": [
                form(f"{about}/steer", order="accept"),
                post(f"{about}/correct", category="config", cause="A stale cache"),
                command("accept", self.incident),
            ],
            "Asking and deciding an approval": self._approvals(),
            "Starting a run or an issue": [
                post("/runs", run=self.run.id, repo=repo),
                tool("start_issue", issue=issue, repo=repo),
                command("start", self.run.id, "--repo", repo),
            ],
            "Registering work": [
                self.rest("/registrations", "PUT", **work),
                *(tool(name, **work) for name in ("register_work", "release_work")),
                tool("get_branch_work", repo=repo, branch="main"),
                command("register", repo, "main", "--tool", "an-agent"),
            ],
            "Adding a case": [form("/knowledge/new", **case), post("/cases", **case), tool("add_case", case=case)],
            "Pausing and resuming": [
                form("/pauses", glob="acme/cart-*"),
                post("/pauses", glob="acme/cart-*"),
                command("pause", "acme/cart-*"),
                self.rest("/pauses", "DELETE"),
            ],
            "Diagnosing the long log": [post("/diagnose", log=self.log), tool("diagnose_log", log=self.log)],
            "Submitting a patch": [
                post(f"{about}/patches", patch=HONEST, description="Multiply"),
                tool("submit_patch", incident=self.incident, patch=HONEST, description="Multiply"),
            ],
        }

    def _approvals(self):
        incident, token = self.site.fixed.incidents[-1].id, self.forge.token_of(REVIEWER)

        def ask_and_deny():
            asked = self.site.api.post(f"{API}/incidents/{incident}/approvals", json={"action": "merge"}).json()
            seen = {"version": asked["version"], "commit": asked["commit"]}
            self.rest(f"/approvals/{asked['id']}/deny", "POST", forge_token=token, **seen)[-1]()

        return [
            ("REST", "ask and deny", ask_and_deny),
            self.form(f"/incidents/{incident}/approvals", action="merge"),
            self.tool("request_approval", incident=incident, action="merge"),
            self.command("request", incident, "merge"),
        ]

    def _other_commands(self):
        scale, policy = self.site.scale, self.regreen.front.folder / "policy.yml"
        condition = [{"field": "files", "endsWith": [".py", ".pyi"]}, {"not": {"field": "labels", "equals": "skip"}}]
        rule = {"on": "pull_request", "if": condition, "steps": [{"check": "lint"}]}
        rules = [rule | {"name": f"rule {number}"} for number in range(scale * USUAL_RULES)]
        policy.write_text(yaml.safe_dump({"checks": {"lint": {"run": "ruff check ."}}, "event_rules": rules}))
        files = [f"--field=files=src/part_{number}.txt" for number in range(scale * 30)]
        past = Project(self.regreen, NO_REVERTS, {"test": "true"}, name="past")
        for _ in range(scale):
            past.script(Job("test", "failed", long_log(USUAL_LOG_LINES)))
        return {
            "`plan`, 5 / 50 rules": [self.command("plan", "--policy", policy, "--on", "pull_request.opened", *files)],
            "`doctor`": [self.command("doctor", *(f"--only={part}" for part in ("config", "servers", "sandbox")))],
            "`backtest`, 1 / 10 runs": [self.command("backtest", past.path, "--runs", scale)],
        }
