"""Check results that our own runner has seen, which are all that a proof may be made of."""

import hashlib
from dataclasses import dataclass

from regreen_checks.runner import Runner
from regreen_events.checks import Check, CheckRun
from regreen_events.forge import Repo
from regreen_repo.mirror import Mirror
from regreen_store.store import Store
from regreen_store.tables import CheckRunRow


@dataclass(frozen=True)
class Witness:
    store: Store
    runner: Runner

    def see(
        self,
        occasion: str,
        repo: Repo,
        mirror: Mirror,
        commit: str,
        check: Check,
        repeat: int = 0,
        confine: bool = False,
    ) -> CheckRun:
        """Run the check, unless it was already run on the same files on the same occasion."""
        facts = (occasion, repo.key, mirror.commit(commit).tree, check.model_dump_json(), str(repeat))
        key = hashlib.sha256("\0".join(facts).encode()).hexdigest()
        with self.store.reading() as session:
            if seen := session.get(CheckRunRow, key):
                return CheckRun.model_validate(seen.result)
        run, log = self.runner.describe(check, commit, self.runner.run(repo, mirror, commit, check, confine=confine))
        with self.store.transaction() as transaction:
            transaction.put_blob(log)
            transaction.insert_new(CheckRunRow, key=key, result=run.model_dump(mode="json"))
        return run
