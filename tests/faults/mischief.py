"""The faults. Each is a method that strikes once, and puts right what an administrator would."""

import re
import signal
import threading
import time
from collections import Counter
from contextlib import suppress

from tests.scripted_model import error

WRITES = {"push": "git-receive-pack$", "pull request": r"/pulls$", "issue": r"/issues$", "comment": r"/comments$"}
AWAY_SECONDS = 1


class Mischief:
    def __init__(self, regreen, random, lease_seconds, disk, servers):
        self.regreen, self.random, self.lease_seconds, self.disk, self.servers = (
            regreen,
            random,
            lease_seconds,
            disk,
            servers,
        )
        self.operators = [one for one in regreen.processes if one.services in ([], ["operator"])]
        self.struck = Counter()
        self._ambushes, self._model_errors = [], []
        regreen.forge.server.checks.append(self._spring_ambush)

    def kinds(self):
        everywhere = [self.kill, self.kill_after_a_write, self.fill_the_disk, self.fail_the_forge, self.fail_the_model]
        return [*everywhere, *([self.restart_a_server, self.wipe_nats, self.freeze] if self.servers else [])]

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

    def _spring_ambush(self, request, _reply):
        writes = request.headers.get("authorization", "").endswith(self.regreen.forge.write_token)
        for ambush in self._ambushes:
            method, pattern, number, name = ambush
            if request.method == method and re.search(pattern, request.path) and (writes or method == "POST"):
                self._ambushes.remove(ambush)
                self.struck[name] += 1
                for process in self.operators if number is signal.SIGKILL else [self.random.choice(self.operators)]:
                    process.child.send_signal(number)
                    threading.Timer(3 * self.lease_seconds, process.child.send_signal, [signal.SIGCONT]).start()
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
        with (self.disk / "filler").open("wb", buffering=0) as filler:
            until = time.monotonic() + AWAY_SECONDS
            while time.monotonic() < until:
                with suppress(OSError):
                    while filler.write(bytes(1 << 20)):
                        pass
                time.sleep(0.02)
        (self.disk / "filler").unlink()
        self.struck["fill the disk"] += 1

    def fail_the_forge(self):
        server, write = self.regreen.forge.server, self.random.choice(list(WRITES.values()))
        server.fail_next("GET", "", 500, times=3)
        server.fail_next(self.random.choice(["GET", "POST"]), "/api/", 429, headers={"Retry-After": "1"})
        server.fail_next("POST", write, 504, after=True)
        # The connection ends before the answer does.
        server.fail_next("POST", write, 201, after=True, headers={"Content-Length": "9999"})
        self.struck["forge: 429, 500, and two lost answers to writes"] += 1

    def fail_the_model(self):
        self._model_errors += [429, 500, 504]
        self.struck["model: 429, 500, 504"] += 1

    def model_reply(self, honest):
        def reply(call):
            with suppress(IndexError):
                return error(self._model_errors.pop())
            return honest(call)

        return reply

    def revive(self):
        for process in self.regreen.processes:
            if process.child.poll() is not None:
                process.start()

    def stop(self):
        self._ambushes.clear()
