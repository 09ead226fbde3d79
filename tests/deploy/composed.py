"""docker-compose.yml with no engine: each container's command, with its variables, as a process on loopback."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from scripts.programs import bin_folder, ensure
from tests.checkouts import REGREEN
from tests.servers.mesh import SERVERS
from tests.servers.process import HOST, accepts_connections, free_port, run_unprivileged, server_process
from tests.stories.installation import wait_for

ROOT = Path(__file__).resolve().parents[2]


def compose_config(folder):
    """What Compose makes of the file in a copy of the repository that holds a person's settings and secrets."""
    ensure("compose")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    shutil.copytree(ROOT / "deploy/compose", folder / "deploy/compose", dirs_exist_ok=True)
    command = [bin_folder() / "docker-compose", "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


class Stack:
    """Only addresses differ from the file, since all its containers share one loopback here."""

    def __init__(self, config, folder):
        # Its output escapes each dollar again.
        self.services, self._folder = json.loads(config.replace("$$", "$"))["services"], folder
        self.ports = {name: free_port() for name in [*self.services, "nats-monitor"]}
        self.ours = [name for name in self.services if name not in SERVERS]

    def environment(self, name):
        variables = self.services[name].get("environment", {})
        for server, port in SERVERS.items():
            there, here = f"@{server}:{port}", f"@{HOST}:{self.ports[server]}"
            variables = {variable: value.replace(there, here) for variable, value in variables.items()}
        return variables

    def place(self, name):
        (folder := self._folder / name).mkdir(parents=True, exist_ok=True)
        return folder

    def regreen(self, name, *words):
        """The arguments of a process in this service's container, which has the image's variables and its mounts."""
        for mount in self.services[name]["volumes"]:
            if mount["type"] == "bind":
                shutil.copy(mount["source"], self.place(name) / Path(mount["target"]).relative_to("/etc/regreen"))
        home = str(self.place(name) / "state")
        image = {"PATH": os.environ["PATH"], "HOME": home, "REGREEN_HOME": home}
        return {"args": [REGREEN, *words], "cwd": self.place(name), "env": image | self.environment(name)}

    def is_healthy(self, name):
        kind, *words = self.services[name]["healthcheck"]["test"]
        port = self.ports["nats-monitor" if name == "nats" else name]
        words = [re.sub(r":(8080|8222)/", f":{port}/", word).replace("-cli", f"-cli -p {port}") for word in words]
        environment = {"PATH": self._path(), "PGPORT": str(port)} | self.environment(name)
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return subprocess.run(command, env=environment, capture_output=True).returncode == 0

    @contextmanager
    def up(self):
        ensure("postgresql", "nats", "redis")
        with ExitStack() as running:
            for name, command in (("postgres", self._postgres()), ("nats", self._nats()), ("redis", self._redis())):
                options = {"env": {"PATH": self._path()} | self.environment(name), "cwd": self.place(name)}
                ready = partial(accepts_connections, self.ports[name])
                running.enter_context(server_process(command, ready=ready, stop_signal=signal.SIGINT, **options))
                wait_for(f"{name} to be healthy", partial(self.is_healthy, name))
            self._create_database()
            children = {name: running.enter_context(self._service(name)) for name in self.ours}
            for name, child in children.items():
                wait_for(f"{name} to be healthy", partial(self._is_up, name, child))
            yield self

    @contextmanager
    def _service(self, name):
        command = [*self.services[name]["command"], "--host", HOST, "--port", str(self.ports[name])]
        with (
            (self.place(name) / "output").open("w") as output,
            subprocess.Popen(**self.regreen(name, *command), stdout=output, stderr=output) as child,
        ):
            try:
                yield child
            finally:
                child.terminate()

    def _is_up(self, name, child):
        assert child.poll() is None, (self.place(name) / "output").read_text()
        return accepts_connections(self.ports[name]) and self.is_healthy(name)

    def _path(self):
        beside = [(bin_folder() / program).resolve().parent for program in ("postgres", "redis-server")]
        return os.pathsep.join(map(str, [bin_folder(), *beside, os.environ["PATH"]]))

    def _postgres(self):
        """What its image's entry point does with the variables."""
        variables, data, password = self.environment("postgres"), self.place("postgres"), self._folder / "password"
        password.write_text(variables["POSTGRES_PASSWORD"])
        login = [f"--username={variables['POSTGRES_USER']}", f"--pwfile={password}", "--auth=scram-sha-256"]
        run_unprivileged([bin_folder() / "initdb", "--no-sync", "--encoding=UTF8", "--locale=C", *login, data])
        return [*self.services["postgres"]["command"], "-D", data, "-h", HOST, "-p", self.ports["postgres"], "-k", ""]

    def _create_database(self):
        variables = self.environment("postgres")
        where = ["-h", HOST, "-p", str(self.ports["postgres"]), "-U", variables["POSTGRES_USER"]]
        environment = {"PATH": self._path(), "PGPASSWORD": variables["POSTGRES_PASSWORD"]}
        subprocess.run(["createdb", *where, variables["POSTGRES_DB"]], env=environment, check=True)

    def _nats(self):
        [mount], copy = self.services["nats"]["volumes"], self.place("nats") / "nats.conf"
        text = Path(mount["source"]).read_text().replace("/tmp/nats", str(self.place("nats")))
        copy.write_text(text.replace(":8222", f":{self.ports['nats-monitor']}"))
        command = [copy if word == mount["target"] else word for word in self.services["nats"]["command"]]
        return [*command, "-a", HOST, "-p", self.ports["nats"]]

    def _redis(self):
        *shell, script = self.services["redis"]["command"]
        return [*shell, script.replace("\nEND", f"\nbind {HOST}\nport {self.ports['redis']}\nEND")]
