"""A real etcd, kube-apiserver and kube-controller-manager on loopback."""

import json
import secrets
import ssl
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import httpx
import trustme
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from scripts.programs import bin_folder, ensure
from tests.servers.process import HOST, accepts_connections, free_port, server_process

IN_PODS = ("127.2.0.1", 6443)
"""Where pods find the API server."""
CONTROLLERS = "job,ttl-after-finished,garbagecollector,resourcequota,deployment,replicaset,statefulset"


class ControlPlane:
    def __init__(self, folder):
        self.folder, self.port, self._token = folder, free_port(), secrets.token_hex(16)
        self.url, self.ca_file, self.kubeconfig = f"https://{HOST}:{self.port}", folder / "ca.pem", folder / "config"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert(HOST, IN_PODS[0]).private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        (folder / "accounts.pem").write_bytes(ec.generate_private_key(ec.SECP256R1()).private_bytes(*form))
        (folder / "tokens.csv").write_text(f"{self._token},admin,1,system:masters\n")
        config = {
            "clusters": [{"name": "c", "cluster": {"server": self.url, "certificate-authority": str(self.ca_file)}}],
            "users": [{"name": "u", "user": {"token": self._token}}],
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        }
        self.kubeconfig.write_text(json.dumps({"apiVersion": "v1", "kind": "Config", "current-context": "c"} | config))
        self.api = self.client(self._token)

    def client(self, token):
        trust, login = ssl.create_default_context(cafile=self.ca_file), {"authorization": f"Bearer {token}"}
        return httpx.Client(base_url=self.url, verify=trust, headers=login, trust_env=False, timeout=60)

    def get(self, path, **parameters):
        return self.api.get(path, params=parameters).raise_for_status().json()

    def items(self, path, **parameters):
        return self.get(path, **parameters)["items"]

    def patch(self, path, changes):
        return self.api.patch(path, json=changes, headers={"content-type": "application/merge-patch+json"})

    def token_of(self, namespace, account):
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        return self.api.post(path, json={"spec": {}}).raise_for_status().json()["status"]["token"]

    def kubectl(self, *arguments):
        own = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.folder}/cache", "--warnings-as-errors"]
        done = subprocess.run([bin_folder() / "kubectl", *own, *arguments], capture_output=True, text=True, env={})
        assert done.returncode == 0, done.stderr
        return done.stdout

    def is_ready(self):
        with suppress(httpx.TransportError):
            return self.api.get("/readyz").is_success
        return False


@contextmanager
def control_plane(folder):
    ensure("kubernetes")
    programs, plane, etcd_port = (bin_folder() / "kube-apiserver").resolve().parent, ControlPlane(folder), free_port()
    clients, peers = f"http://{HOST}:{etcd_port}", f"http://{HOST}:{free_port()}"
    etcd = f"""--data-dir={folder}/etcd --listen-client-urls={clients} --advertise-client-urls={clients}
        --listen-peer-urls={peers} --initial-advertise-peer-urls={peers} --initial-cluster=default={peers}
        --unsafe-no-fsync"""
    server = f"""--etcd-servers={clients} --bind-address={HOST} --advertise-address={HOST} --secure-port={plane.port}
        --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/24
        --tls-cert-file={folder}/server.pem --tls-private-key-file={folder}/server.pem
        --token-auth-file={folder}/tokens.csv --authorization-mode=RBAC --service-account-issuer={plane.url}
        --service-account-key-file={folder}/accounts.pem --service-account-signing-key-file={folder}/accounts.pem"""
    controllers = f"""--kubeconfig={plane.kubeconfig} --controllers={CONTROLLERS},serviceaccount,root-ca-cert-publisher
        --root-ca-file={plane.ca_file} --secure-port=0 --leader-elect=false --kube-api-qps=500 --kube-api-burst=500"""
    with ExitStack() as running:
        for program, options, ready in (
            ("etcd", etcd, partial(accepts_connections, etcd_port)),
            ("kube-apiserver", server, plane.is_ready),
            ("kube-controller-manager", controllers, lambda: plane.items("/api/v1/serviceaccounts")),
        ):
            arguments = [programs / program, *options.split()]
            running.enter_context(server_process(arguments, ready=ready, seconds=180, stop_signal=9))
        yield plane
