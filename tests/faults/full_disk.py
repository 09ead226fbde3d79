"""Heal one failure again and again, each time with the disk full during another of the programs that this starts.

    python -m tests.faults.full_disk [WORD...]

With words, only programs whose command line holds one of them are struck.
"""

import os
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from regreen_store.tables import IncidentRow
from scripts.programs import tool_path
from tests.faults import workload
from tests.faults.disks import small_disks
from tests.faults.storm import wait_until
from tests.forges.github.double import GitHubDouble
from tests.forges.records import BOT
from tests.samples import CLEAN, FORMAT, UNFORMATTED
from tests.stories.installation import Installation

# A full disk still takes what fits into a file's last block, so the formatted file needs several more.
BODY = "".join(f"\n\ndef times_{number}(x):\n    return [x, x, x, x, x, x, {number}]\n" for number in range(300))
SHIM = """#!/bin/sh
case "{name} $*" in {wanted}) ;; *) exec {real} "$@" ;; esac
echo "{name} $*" | cut -c 1-60 | head -n 1 >> {folder}/started
[ "$(wc -l < {folder}/started)" = "$(cat {folder}/victim)" ] || exec {real} "$@"
cat /dev/zero > {disk}/filler 2> /dev/null
{real} "$@"
code=$?
rm {disk}/filler
exit $code
"""


def write_shims(folder, disk, words):
    wanted = "|".join(f"*{shlex.quote(word)}*" for word in words) or "*"
    (folder / "bin").mkdir()
    for name in ("git", "bwrap"):
        shim = folder / "bin" / name
        shim.write_text(SHIM.format(name=name, real=shutil.which(name), wanted=wanted, folder=folder, disk=disk))
        shim.chmod(0o755)
    (folder / "victim").write_text("0")


def heal(regreen, folder, victim):
    """The programs that were started, and what differs from a proven fix."""
    forge = regreen.forge
    with forge.hold_webhooks() as held:
        files = {"maths.py": UNFORMATTED + BODY.replace(", ", ",")}
        path = forge.create_repository(f"disk-{victim}", files, {"style": FORMAT})
        forge.script_run(path, [workload.RED["tidy"][1]])
    (folder / "started").write_text("")
    (folder / "victim").write_text(str(victim))
    forge.deliver(held[-1])
    wait_until(regreen, lambda _opened, _done, left: not left)
    fixes = [pull for pull in forge.pull_requests(path) if pull.author == BOT]
    found = [(pull.draft, forge.read_file(path, pull.branch, "maths.py") == CLEAN + BODY) for pull in fixes]
    reasons = [incident.reason for incident in regreen.rows(IncidentRow, path)]
    is_tainted = any("No space left" in line for line in workload.history(regreen, path))
    is_right = found == [(False, True)] and not is_tainted
    wrong = None if is_right else f"(draft, right file) = {found}, a run had no room = {is_tainted}: {reasons}"
    return (folder / "started").read_text().splitlines(), wrong


def main():
    os.environ["PATH"] = tool_path("bubblewrap")
    disk = small_disks(__spec__.name, state=32)["state"]
    with tempfile.TemporaryDirectory() as scratch, GitHubDouble() as forge:
        folder = Path(scratch)
        write_shims(folder, disk, sys.argv[1:])
        installation = Installation(forge, disk, database_url=f"sqlite:///{folder}/regreen.db")
        installation.front.environment["PATH"] = f"{folder}/bin:{os.environ['PATH']}"
        with installation as regreen:
            outcomes = [heal(regreen, folder, victim) for victim in (-1, 0)]
            programs = outcomes[-1][0]
            for victim, program in enumerate(programs, 1):
                outcomes.append(heal(regreen, folder, victim))
                print(f"{re.sub(r' /.*', '', program):40}  {outcomes[-1][1] or 'proven'}", flush=True)
    wrong = sum(bool(wrong) for _, wrong in outcomes)
    print(f"{len(programs)} programs struck, {wrong} wrong")
    return min(1, wrong)


if __name__ == "__main__":
    sys.exit(main())
