"""From the arguments to the exit code."""

import gc
import json
import logging
import os
import signal
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from regreen.errors import UsageError
from regreen.healing import showing
from regreen.healing.choosing import check_from_log, read_log, require_script, withhold_secrets
from regreen.healing.differences import left_out, lend_history
from regreen.healing.healed import Healed, Outcome
from regreen.healing.judging import judge
from regreen.healing.loop import Loop, claim
from regreen.operating.console import refusals_as_usage
from regreen.wiring import Installation
from regreen.wiring.sandboxing import build_runner
from regreen_checks.building import check_for
from regreen_checks.runner import Checkout
from regreen_config.documents import InvalidSettings
from regreen_config.policy import POLICY_FILE, Policy
from regreen_console.reading.chains import bundle
from regreen_providers.local.checkout import NoCheckout, find_head
from regreen_repo.git import GitError
from regreen_sandbox.interface import SandboxUnavailable


def heal_checkout(
    repo: Path,
    command: str | None,
    log: str | None,
    passing: str | None,
    timeout: float | None,
    proof: Path | None,
    as_json: bool,
) -> int:
    command = (command or "").strip()
    if not command and not log:
        raise UsageError("say what is red: give the check with --run COMMAND, or a failed run's log with --log FILE")
    if passing and not log:
        raise UsageError("--passing is compared with a failed run's log; give that with --log FILE")
    if proof and (proof.is_dir() or not os.access(proof.parent, os.W_OK)):
        raise UsageError(f"cannot write the proof to {proof}")
    logging.disable()
    gc.freeze()  # What the imports made need not be walked again, at exit least of all.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        healed = _heal(repo, command, log, passing, timeout, showing.Progress(quiet=as_json))
    except (NoCheckout, GitError, InvalidSettings, SandboxUnavailable) as error:
        raise UsageError(str(error)) from None
    except OSError as error:
        raise UsageError(": ".join(map(str, filter(None, (error.filename, error.strerror or error))))) from None
    if proof:
        _write_proof(healed, proof)
    print(json.dumps(showing.as_json(healed)) if as_json else showing.as_text(healed, repo, sys.stdout.isatty()))
    return 0 if healed.outcome in (Outcome.FIXED, Outcome.PASSING) else 1


def _write_proof(healed: Healed, file: Path) -> None:
    if healed.incident is None:
        print(f"No check failed here, so there is no proof to write to {file}.", file=sys.stderr)
        return
    with closing(Installation.find(look_in=None).open_store()) as store, refusals_as_usage():
        file.write_text(bundle(store, healed.incident))


def _heal(
    repo: Path, command: str, log: str | None, passing: str | None, timeout: float | None, progress: showing.Progress
) -> Healed:
    require_script(command)
    head = find_head(repo)
    logged = read_log(log, passing) if log else None
    if logged and not command and all(cause.transient for cause in logged.diagnosis.causes):
        reason = "the log shows a transient failure, so a re-run is likely to pass"
        return Healed(Outcome.TRANSIENT, reason, logged.diagnosis)
    command, withheld = withhold_secrets(command)
    # A settings file in the current folder may be the repository's own, so only REGREEN_CONFIG names one here.
    installation = Installation.find(look_in=None)
    with claim(installation, head, progress) as mirrors:
        mirror = mirrors.of(head.remote)
        files = mirror.files(head.commit)
        # The collector would only skip the run, where a person at the terminal wants to hear of the mistake.
        Policy().narrowed_by(files.read(POLICY_FILE))
        if logged and not command:
            check = check_from_log(files, logged, head.directory)
        else:
            check = check_for(files, command, head.directory)
        lend_history(head, mirror, check)
        runner, sandbox = build_runner(installation)
        if problem := sandbox.why_unconfined():
            progress.warn(f"Your check and the fixers run without a sandbox, because {problem}.")
        runner = replace(
            runner,
            limits=replace(runner.limits, seconds=timeout or runner.limits.seconds),
            checkout=Checkout(head.root, withheld),
            on_start=progress.running,
        )
        progress.healing(head)
        with Loop(installation, head, check, mirrors, runner, progress, logged.upgrades if logged else {}) as loop:
            return judge(loop, logged.diagnosis if logged else None, left_out(head, files))
