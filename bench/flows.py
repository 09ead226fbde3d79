"""From a webhook to what people see on the forge, for each flow, on usual and ten-times inputs.

    python -m bench.flows [--requests] [WORD...]

The forge is the GitHub double and the model is scripted, so what is timed is Regreen. Words choose flows by name.
"""

import argparse
import os
import random
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from bench.burst import cpu_seconds
from regreen_config.flows import Flow
from scripts.programs import tool_path
from tests.flows.changes import TO_REVIEW, TO_REWORK, TO_SORT, rework
from tests.forges.github.double import GitHubDouble
from tests.forges.records import BOT, PERSON, REVIEWER, STRANGER, Comment, Issue, Job, Review, now
from tests.scripted_model import ScriptedModel
from tests.stories.installation import Installation, wait_for

Act = Callable[[], object]
IsSeen = Callable[[], object]

TOPICS = ("cart", "invoice", "export", "login", "search", "upload", "cache", "queue", "report", "theme", "backup")
TROUBLES = ("crashes", "hangs", "leaks", "repeats", "vanishes", "overflows", "stalls", "flickers", "truncates")
REMARKS = ("Please rename {0} here", "This {0} {1} when it is empty, which must be fixed", "Nice {0}", "Why the {0}?")
SMALL = "def total(prices):\n    return sum(prices)\n"


class Scene:
    """One repository, filled behind Regreen's back."""

    def __init__(self, forge: GitHubDouble, name: str) -> None:
        self.forge, self.chance = forge, random.Random(name)
        self.path = forge.create_repository(
            name, {"shop.py": SMALL, ".regreen.yml": "reverts: false\n"}, {"ci": "true"}
        )
        forge.add_labels(self.path, "bug", "enhancement", "question")
        self.project = forge.projects[self.path]

    def words(self, template: str) -> str:
        return template.format(self.chance.choice(TOPICS), self.chance.choice(TROUBLES), self.chance.choice(TOPICS))

    def module(self, functions: int = 8) -> str:
        names = [f"{self.chance.choice(TOPICS)}_{self.chance.randrange(10**6)}" for _ in range(functions)]
        body = "def {0}(rows):\n    kept = [row for row in rows if row.{0}]\n    return sorted(kept)[:{1}]\n"
        return "\n\n".join(body.format(name, self.chance.randrange(99)) for name in names)

    def pull_request(self, comments: int = 0, files: int = 1) -> int:
        """Half of its comments are on lines, in discussions of five."""
        self.forge.push(self.path, "topic", {f"pkg{n // 50}/part{n}.py": self.module() for n in range(files)})
        number = self.forge.open_pull_request(self.path, "topic")
        pull, ids = self.project.pulls[-1], self.forge.ids
        for _ in range(comments // 10):
            pull.comments += [Comment(next(ids), PERSON, self.words(self.chance.choice(REMARKS))) for _ in range(5)]
            pull.reviews.append(Review(next(ids), REVIEWER, "", "comment"))
            place = {"path": "pkg0/part0.py", "line": self.chance.randint(1, 30), "review": pull.reviews[-1].id}
            pull.line_remarks.append(first := Comment(next(ids), REVIEWER, self.words(REMARKS[1]), **place))
            for _ in range(4):
                text = self.words(self.chance.choice(REMARKS))
                pull.line_remarks.append(Comment(next(ids), PERSON, text, reply_to=first.id, **place))
        return number

    def jobs(self, count: int, status: str) -> list[Job]:
        log = "".join(f"tests/test_{topic}.py ........\n" for topic in TOPICS * 20)
        log += "FAILED tests/test_cart.py::test_total - AssertionError: assert 1 == 2\n1 failed, 2400 passed\n"
        return [Job(f"test ({number})", status, log, "./test") for number in range(count)]

    def says(self, words: str) -> IsSeen:
        return lambda: any(one.author == BOT and words in one.body for one in self.project.pulls[0].comments)


def triage(scene: Scene, size: int) -> tuple[Act, IsSeen]:
    body = "Steps to reproduce: open the {0} in 2.4.1. Expected it to work, but it {1} and takes the {2} with it."
    times = dict.fromkeys(("opened_at", "changed_at"), now() - timedelta(days=7))
    for number in range(1, size + 1):
        title = scene.words("The {0} {1} beside the {2}")
        labels = [scene.chance.choice(scene.project.labels)]
        scene.project.issues.append(Issue(number=number, title=title, body=scene.words(body), labels=labels, **times))
    report = scene.words("[Bug] The {0} {1} on start"), scene.words(body)
    return lambda: scene.forge.open_issue(scene.path, *report), lambda: scene.project.issues[-1].labels


def review(scene: Scene, size: int) -> tuple[Act, IsSeen]:
    number = scene.pull_request(files=size)
    scene.forge.script_run(scene.path, scene.jobs(size // 6, "passed"), "topic", "pull_request")
    return lambda: scene.forge.comment(scene.path, number, "/regreen review"), scene.says("Review of")


def feedback(scene: Scene, size: int) -> tuple[Act, IsSeen]:
    number = scene.pull_request(comments=size)
    remark = [("pkg0/part0.py", 2, "This loses rows, and must be fixed")]
    return lambda: scene.forge.review(scene.path, number, lines=remark), scene.says("Review feedback")


def feedback_fix(scene: Scene, size: int) -> tuple[Act, IsSeen]:
    number = scene.pull_request(comments=size)
    return lambda: scene.forge.comment(scene.path, number, "/regreen fix"), scene.says("The latest changes are in")


def command(scene: Scene, size: int) -> tuple[Act, IsSeen]:
    number = scene.pull_request(comments=size)
    return lambda: scene.forge.comment(scene.path, number, "/regreen explain"), scene.says("nothing to tell")


def locating(scene: Scene, size: int) -> tuple[Act, IsSeen]:
    """An outsider's report with a dozen names in it, for which no fix is tried."""
    files = {f"pkg{n // 50}/part{n}.py": scene.module(functions=2) for n in range(size)}
    scene.forge.push(scene.path, "main", files)
    names = [files[path].split("(")[0].removeprefix("def ") for path in scene.chance.sample(list(files), 10)]
    body = f'In 2.4.1, {", ".join(f"`{name}`" for name in names)} all fail with "the rows could not be sorted".'
    issues = scene.project.issues
    return (
        lambda: scene.forge.open_issue(scene.path, "[Bug] Sorting crashes", body, by=STRANGER),
        lambda: any(names[0] in comment.body for comment in issues[0].comments),
    )


def matrix(scene: Scene, size: int) -> tuple[Act, IsSeen]:
    scene.pull_request()
    jobs = scene.jobs(size, "failed")
    return lambda: scene.forge.script_run(scene.path, jobs, "topic", "pull_request"), scene.says("Root cause")


CASES = {
    "A repository's first issue is labelled": (triage, 300, "open issues"),
    "A reported bug is located": (locating, 5000, "files, not yet cloned"),
    "A review is posted": (review, 300, "files, and a sixth as many checks"),
    "Review feedback is sorted": (feedback, 100, "comments"),
    "`/regreen fix` has acted on feedback": (feedback_fix, 100, "comments"),
    "`/regreen explain` is answered": (command, 100, "comments"),
    "A red matrix is reported": (matrix, 50, "failed jobs"),
}


def doubles_cpu() -> float:
    """They are this process's other threads, and the git programs that those start."""
    return sum(os.times()[:4]) - time.thread_time()


def measure(
    regreen: Installation, name: str, prepare: Callable[[Scene, int], tuple[Act, IsSeen]], size: int
) -> tuple[str, Counter[str]]:
    """Its figures, and the forge's requests by kind. All but the first figure include what follows the result."""
    forge = regreen.forge
    with forge.hold_webhooks():
        act, is_seen = prepare(Scene(forge, name), size)
    with forge.hold_webhooks() as held:
        act()
    forge.server.requests.clear()
    own, began = cpu_seconds(regreen.front), time.perf_counter()
    doubles = doubles_cpu()
    for hook in held:
        forge.deliver(hook)
    wait_for(f"the result of {name}", is_seen, seconds=600)
    seconds = time.perf_counter() - began
    regreen.settle(seconds=600)
    own, doubles = cpu_seconds(regreen.front) - own, doubles_cpu() - doubles
    kinds = Counter(
        f"{one.method} {re.sub(r'[0-9a-f]*[0-9][0-9a-f]*', 'N', one.path)}" for one in forge.server.requests
    )
    return f"{seconds:.2f} s | {own:.2f} s | {doubles:.2f} s | {kinds.total():,}", kinds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--requests", action="store_true", help="list the commonest requests under each row")
    options = parser.parse_args()
    os.environ["PATH"] = tool_path("bubblewrap")
    with tempfile.TemporaryDirectory() as scratch, GitHubDouble() as forge, ScriptedModel() as model:
        model.says({"kind": "bug", "sure": True, "concern": "none"}, when="You sort the issues")
        model.says({"findings": []}, when=TO_REVIEW)
        model.says({"remarks": []}, when=TO_SORT)
        model.says(lambda call: rework((f"notes/{len(model.calls)}.txt", "", "Done\n"))(call), when=TO_REWORK)
        policy = {"mode": "fix", "flows": [flow.value for flow in Flow]}
        policy |= {"feedback": {"quiet_seconds": 0}, "review": {"checks_seconds": 3600}}
        models = {"editor": model.model(), "reviewer": model.model()}
        only_triage = [{"match": "*/triage-*", "flows": ["triage"]}]
        settings = {"policy": policy, "policies": only_triage, "models": models, "knowledge": {"embeddings": False}}
        with Installation(forge, Path(scratch), **settings) as regreen:
            measure(regreen, "models-warm-up", review, 10)
            print("| Until | Input | Time | Regreen's CPU | The doubles' CPU | Forge requests |\n" + "|---" * 6 + "|")
            for title, (prepare, usual, unit) in CASES.items():
                if options.words and prepare.__name__ not in options.words:
                    continue
                measure(regreen, f"{prepare.__name__}-warm-up", prepare, 10)
                for size in (usual, 10 * usual):
                    figures, kinds = measure(regreen, f"{prepare.__name__}-{size}", prepare, size)
                    print(f"| {title} | {size:,} {unit} | {figures} |", flush=True)
                    for kind, count in kinds.most_common(8 if options.requests else 0):
                        print(f"{count:7} {kind}")


if __name__ == "__main__":
    main()
