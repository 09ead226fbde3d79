"""The faults. Each is a method that strikes once, and puts right what an administrator would."""

import re
import signal
import threading
import time
from collections import Counter
from contextlib import suppress

import psycopg

from tests.faults.disks import keep_full
from tests.scripted_model import error

WRITES = {"push": "git-receive-pack$", "pull request": r"/pulls$", "issue": r"/issues$", "comment": r"/comments$"}
AWAY_SECONDS = 1
LEASE_SECONDS = 3
TIMEOUT_SECONDS = 4


class Mischief:
    def __init__(self, regreen, random, disks, servers):
        self.regreen, self.random, self.disks, self.servers = regreen, random, disks, servers
        self.operators = [one for one in regreen.processes if one.services in ([], ["operator"])]
        self.struck = Counter()
        self._ambushes, self._model_errors = [], []
        regreen.forge.server.checks.append(self._spring_ambush)

    def kinds(self):
        everywhere = [self.kill, self.kill_after_a_write, self.fill_the_disk]
        everywhere += [self.fail_the_forge, self.hang_the_forge, self.fail_the_model]
        of_a_mesh = [self.restart_a_server, self.wipe_nats, self.freeze, self.fill_the_databases_disk]
        return everywhere + (of_a_mesh if self.servers else [])

    def kill(self):
        process = self.random.choice(self.regreen.processes)
        process.child.kill()
        self.struck["kill -9"] += 1

    def kill_after_a_write(self):
        """The write has taken effect, and its answer has not been sent."""
        what = self.random.choice(list(WRITES))
        self._ambushes.append(("POST", WRITES[what], signal.SIGKILL, f"kill -9 after the {what}"))

    def freeze(self):
        """One operator, which may be the one that has just looked for its earlier write and found none."""
        self._ambushes.append(
            ("GET", self.random.choice(list(WRITES.values())[1:]), signal.SIGSTOP, "freeze past the lease")
        )

    def _spring_ambush(self, request, reply):
        writes = request.headers.get("authorization", "").endswith(self.regreen.forge.write_token)
        for ambush in self._ambushes:
            method, pattern, number, name = ambush
            if request.method == method and re.search(pattern, request.path) and (writes or method == "POST"):
                self._ambushes.remove(ambush)
                self.struck[name] += 1
                if number is None:
                    reply.delay = 2 * TIMEOUT_SECONDS
                    return
                for process in self.operators if number is signal.SIGKILL else [self.random.choice(self.operators)]:
                    process.child.send_signal(number)
                    threading.Timer(3 * LEASE_SECONDS, process.child.send_signal, [signal.SIGCONT]).start()
                return

    def restart_a_server(self):
        name = self.random.choice(list(self.servers))
        with self.servers[name].away():
            time.sleep(AWAY_SECONDS)
        self.struck[f"restart {name}"] += 1

    def wipe_nats(self):
        with self.servers["NATS"].away(wiped=True):
            self.struck["wipe NATS's store"] += 1

    def fill_the_disk(self):
        keep_full(self.disks["state"], AWAY_SECONDS)
        self.struck["fill the disk"] += 1

    def fill_the_databases_disk(self):
        """PostgreSQL refuses what needs a new page, and stops if its log needs a new file."""
        postgres = self.servers["PostgreSQL"]
        keep_full(self.disks["database"], AWAY_SECONDS)
        self.struck["fill PostgreSQL's disk"] += 1
        try:
            psycopg.connect(postgres.url).close()
        except psycopg.OperationalError:
            postgres.restart()

    def fail_the_forge(self):
        server, write = self.regreen.forge.server, self.random.choice(list(WRITES.values()))
        server.fail_next("GET", "", 500, times=3)
        server.fail_next(self.random.choice(["GET", "POST"]), "/api/", 429, headers={"Retry-After": "1"})
        server.fail_next("POST", write, 504, after=True)
        # The connection ends before the answer does.
        server.fail_next("POST", write, 201, after=True, headers={"Content-Length": "9999"})
        self.struck["forge: 429, 500, and two lost answers to writes"] += 1

    def hang_the_forge(self):
        """It has taken the write. Its answer comes after the client has given up."""
        what = self.random.choice(list(WRITES)[1:])
        self._ambushes.append(("POST", WRITES[what], None, f"forge: hang after the {what}"))

    def fail_the_model(self):
        self._model_errors += [429, 500, 504, None]
        self.struck["model: 429, 500, 504, and a hang"] += 1

    def model_reply(self, honest):
        def reply(call):
            with suppress(IndexError):
                if status := self._model_errors.pop():
                    return error(status)
                time.sleep(2 * TIMEOUT_SECONDS)
            return honest(call)

        return reply

    def stop(self):
        self._ambushes.clear()
