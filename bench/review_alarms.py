"""How often the review rules that need no model speak up on a repository's real history.

    python -m bench.review_alarms REPOSITORY... [--commits N] [--show]

Each commit with one parent counts as a pull request. With --show, every finding is printed, to be judged by eye.
"""

import argparse
import time
from collections import Counter
from itertools import islice

import pygit2

from regreen_config.flows.review import BuiltIn, Review
from regreen_diagnoser.reviewing.diffs import read_diff
from regreen_diagnoser.reviewing.passing_over import Passing
from regreen_diagnoser.reviewing.plain_checks import plain_findings


def measure(folder: str, most: int, show: bool) -> str:
    repository, flagged = pygit2.Repository(folder), Counter[str]()
    commits = list(islice((each for each in repository.walk(repository.head.target) if len(each.parents) == 1), most))
    lines, began = 0, time.process_time()
    for commit in commits:
        diff = read_diff(repository, str(commit.parent_ids[0]), str(commit.id), Passing((), b""))
        findings = plain_findings(diff, Review())
        lines += sum(len(file.added) + len(file.removed) for file in diff.files)
        flagged.update({finding.rule for finding in findings})
        for each in findings if show else []:
            print(commit.short_id, each.severity, f"{each.path}:{'-' * each.removed}{each.line}", each.message)
    counts = ", ".join(f"{rule} on {flagged[rule]}" for rule in (BuiltIn.SECRETS, BuiltIn.WEAKENED_TESTS))
    return f"{folder}: {len(commits)} commits, {lines:,} changed lines, {counts}, {time.process_time() - began:.1f} s"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--commits", type=int, default=500)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    for each in arguments.repositories:
        print(measure(each, arguments.commits, arguments.show))
