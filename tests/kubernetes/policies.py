"""What NetworkPolicies mean, for TCP."""

from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network


@dataclass(frozen=True)
class Peer:
    """A pod, or with no namespace a machine outside the cluster."""

    namespace: str | None = None
    labels: dict = field(default_factory=dict)
    address: str = ""


def selects(selector, labels):
    expressions = selector.get("matchExpressions", ())
    assert all(each["operator"] == "In" for each in expressions)
    is_in = all(labels.get(each["key"]) in each["values"] for each in expressions)
    return is_in and selector.get("matchLabels", {}).items() <= labels.items()


class Policies:
    def __init__(self, plane):
        self._policies = plane.items("/apis/networking.k8s.io/v1/networkpolicies")
        self._labels = {
            each["metadata"]["name"]: each["metadata"]["labels"] for each in plane.items("/api/v1/namespaces")
        }

    def allow(self, source, target, port):
        return self._lets(source, "Egress", "to", target, port) and self._lets(target, "Ingress", "from", source, port)

    def _lets(self, pod, direction, side, other, port):
        own = [
            each["spec"]
            for each in self._policies
            if each["metadata"]["namespace"] == pod.namespace
            and direction in each["spec"]["policyTypes"]
            and selects(each["spec"]["podSelector"], pod.labels)
        ]
        return not own or any(
            ("ports" not in rule or {"port": port, "protocol": "TCP"} in rule["ports"])
            and (side not in rule or any(self._names(entry, pod.namespace, other) for entry in rule[side]))
            for policy in own
            for rule in policy.get(direction.lower(), ())
        )

    def _names(self, entry, namespace, peer):
        if block := entry.get("ipBlock"):
            ranges = [ip_network(each) for each in (block["cidr"], *block.get("except", ()))]
            return (
                peer.namespace is None and [each for each in ranges if ip_address(peer.address) in each] == ranges[:1]
            )
        spaces = entry.get("namespaceSelector", {"matchLabels": {"kubernetes.io/metadata.name": namespace}})
        is_there = peer.namespace is not None and selects(spaces, self._labels[peer.namespace])
        return is_there and selects(entry.get("podSelector", {}), peer.labels)
