"""A stand-in for a node: it runs each pod's containers under bubblewrap, as specified, and reports their states.

Each pod has a network namespace, with a way out only where the NetworkPolicies allow one when it starts.
"""

import itertools
import json
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import ExitStack, suppress

import httpx

from scripts.programs import bin_folder
from tests.kubernetes import pod_runner
from tests.kubernetes.containers import Containers
from tests.kubernetes.control_plane import IN_PODS
from tests.kubernetes.images import images
from tests.kubernetes.pod_runner import listen, relay, start
from tests.kubernetes.policies import Peer, Policies
from tests.servers.mesh import SERVERS
from tests.servers.process import HOST

# Every port that a pod might serve, whether or not it declares it.
PORTS = (8080, 8081, 8082, *SERVERS.values())


class Node:
    """A context manager. It starts the pods that `wanted` takes, and leaves the rest pending."""

    def __init__(self, plane, folder, wanted):
        self.plane, self.folder, self.images, self.pods = plane, folder, images(), {}
        self._wanted, self._outside, self._numbers = wanted, {}, itertools.count(1)
        self._cleanup, self._lock = ExitStack(), threading.Lock()

    def __enter__(self):
        self.add_outside(IN_PODS, Peer(address=IN_PODS[0]), really=(HOST, self.plane.port))
        start(self._watch)
        return self

    def __exit__(self, *_):
        self._wanted = lambda pod: False
        for pod in list(self.pods.values()):
            pod.kill()
        self._cleanup.close()

    def want(self, wanted):
        self._wanted = wanted
        for pod in self.plane.items("/api/v1/pods"):
            self._consider(pod)

    def socket_of(self, address, port):
        return str(self.folder / f"{address}:{port}")

    def add_outside(self, place, peer, really=None):
        """Lets pods reach a server of the tests' own, as far as the policies allow for `peer`."""
        self._outside[place] = peer
        self._relay(self.socket_of(*place), really or place)

    def forward(self, address, port):
        """The port on this machine's loopback that leads to a pod or a service."""
        return self._relay((HOST, 0), self.socket_of(address, port)).getsockname()[1]

    def _relay(self, near, far):
        listener = self._cleanup.enter_context(listen(near))
        self._cleanup.callback(listener.shutdown, socket.SHUT_RDWR)
        start(relay, listener, far)
        return listener

    def services(self, namespace):
        """Each with an address on loopback."""
        found = self.plane.items(f"/api/v1/namespaces/{namespace}/services")
        return {f"127.3.0.{each['spec']['clusterIP'].rpartition('.')[2]}": each for each in found}

    def destinations(self, namespace):
        pods = [pod for pod in list(self.pods.values()) if pod.is_alive]
        services = {
            (address, port["port"]): Peer(namespace, service["spec"]["selector"])
            for address, service in self.services(namespace).items()
            for port in service["spec"]["ports"]
        }
        return self._outside | services | {(pod.address, port): pod.peer for pod in pods for port in PORTS}

    def _watch(self):
        with suppress(httpx.TransportError):  # The API server has stopped.
            while True:
                with self.plane.api.stream("GET", "/api/v1/pods?watch=1&resourceVersion=0", timeout=None) as events:
                    for event in map(json.loads, events.raise_for_status().iter_lines()):
                        self._note(event["type"], event["object"])

    def _note(self, change, pod):
        if change == "ADDED":
            self._consider(pod)
        elif "deletionTimestamp" in pod["metadata"] and (running := self.pods.get(pod["metadata"]["uid"])):
            running.kill()

    def _consider(self, pod):
        with self._lock:
            if pod["metadata"]["uid"] not in self.pods and self._wanted(pod):
                number = next(self._numbers)
                running = self.pods[pod["metadata"]["uid"]] = Pod(
                    self, pod, f"127.1.{number // 200}.{number % 200 + 1}"
                )
                start(running.run)


class Pod:
    def __init__(self, node, manifest, address):
        self._node, self.manifest, self.address = node, manifest, address
        about = manifest["metadata"]
        self.peer, self.folder = Peer(about["namespace"], about["labels"]), node.folder / address
        self.path = f"/api/v1/namespaces/{about['namespace']}/pods/{about['name']}"
        self._kinds = {kind: manifest["spec"].get(kind, []) for kind in ("initContainers", "containers")}
        self._all = [container for containers in self._kinds.values() for container in containers]
        self.states = {container["name"]: {"waiting": {"reason": "PodInitializing"}} for container in self._all}
        self.is_alive, self._process = True, None

    def output(self):
        return "\n".join(log.read_text() for log in sorted(self.folder.glob("*.log")))

    def kill(self):
        self.is_alive = False
        if self._process:
            self._process.kill()

    def run(self):
        if missing := [container for container in self._all if container["image"] not in self._node.images]:
            for container in missing:
                message = f'Back-off pulling image "{container["image"]}": not found'
                self.states[container["name"]] = {"waiting": {"reason": "ImagePullBackOff", "message": message}}
            self._report("Pending")
            return
        try:
            self._run_containers()
        except Exception:
            traceback.print_exc()
        if self.is_alive:
            codes = [state.get("terminated", {}).get("exitCode") for state in self.states.values()]
            self._report("Succeeded" if set(codes) == {0} else "Failed")
        self.is_alive = False

    def _run_containers(self):
        self.folder.mkdir()
        plan = json.dumps(self._plan())
        own_network = ["--unshare-user", "--unshare-net", "--uid", "1000", "--gid", "1000", "--die-with-parent"]
        runner = [sys.executable, "-I", "-S", pod_runner.__file__]
        command = [bin_folder() / "bwrap", *own_network, "--dev-bind", "/", "/", *runner]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as self._process:
            self._process.stdin.write(plan if self.is_alive else "")
            self._process.stdin.close()
            for name, state in map(json.loads, self._process.stdout):
                self.states[name] = state
                self._report("Running")

    def _plan(self):
        node, namespace, policies = self._node, self.peer.namespace, Policies(self._node.plane)
        services = node.services(namespace)
        hosts = {"localhost": HOST} | {service["metadata"]["name"]: address for address, service in services.items()}
        containers = Containers(node.plane, self.manifest, self.address, hosts, self.folder)
        places = node.destinations(namespace).items()
        allowed = [at for at, peer in places if peer is not self.peer and policies.allow(self.peer, peer, at[1])]
        relays = [(place, node.socket_of(*place)) for place in allowed]
        own = [
            at for at, service in services.items() if service["spec"]["selector"].items() <= self.peer.labels.items()
        ]
        relays += [(node.socket_of(at, port), (self.address, port)) for at in (self.address, *own) for port in PORTS]
        return {"relays": relays, "restartPolicy": self.manifest["spec"]["restartPolicy"]} | {
            kind: [
                {
                    "name": each["name"],
                    "command": containers.command(each, node.images[each["image"]]),
                    "log": str(self.folder / f"{each['name']}.log"),
                    "tells": each["terminationMessagePolicy"] == "FallbackToLogsOnError",
                }
                for each in listed
            ]
            for kind, listed in self._kinds.items()
        }

    def _report(self, phase):
        statuses = {
            f"{kind.removesuffix('s')}Statuses": [
                {"name": each["name"], "image": each["image"], "imageID": "", "state": self.states[each["name"]]}
                for each in listed
            ]
            for kind, listed in self._kinds.items()
        }
        answer = self._node.plane.patch(f"{self.path}/status", {"status": {"phase": phase, **statuses}})
        assert answer.is_success or answer.status_code == 404, answer.text
