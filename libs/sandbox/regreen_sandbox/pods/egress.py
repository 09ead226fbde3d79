"""Where a pod's set-up may go. The operator connects in its place, and could itself reach far more."""

import socket
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from ipaddress import IPv6Address, ip_address, ip_network

import httpx

from regreen_sandbox.gateway import Forbidden, Routes
from regreen_sandbox.registries import origin

# Azure's host agent has a public address, and these IPv6 ranges may stand for any IPv4 address.
_NOT_PUBLIC = tuple(map(ip_network, ("168.63.129.16/32", "::/8", "2002::/16", "fec0::/10")))
_NAT64 = ip_network("64:ff9b::/96")


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and address in _NAT64:
        address = ip_address(address.packed[-4:])
    return address.is_global and not address.is_multicast and not any(address in each for each in _NOT_PUBLIC)


@dataclass(frozen=True)
class Egress:
    routes: Routes
    hosts: Sequence[str]
    """Globs of public hosts."""
    trusted: Collection[tuple[str, int]]
    """The hosts and ports that the server's settings name."""

    @classmethod
    def of(cls, routes: Routes, hosts: Sequence[str], urls: Sequence[str]) -> Routes:
        vet = cls(routes, hosts, {origin(httpx.URL(url))[1:] for url in urls}).vet
        return Routes(routes.transport, routes.proxy, vet)

    def vet(self, url: httpx.URL) -> str:
        """Gives the very address that was judged, since a name may resolve to another the next time."""
        _, host, port = origin(url)
        if (host, port) in self.trusted:
            return host
        if port not in (80, 443):
            raise Forbidden("only ports 80 and 443 are open, unless sandbox.kubernetes.internal_urls names it")
        if not any(fnmatchcase(host, glob.lower()) for glob in self.hosts):
            raise Forbidden("it is not among sandbox.kubernetes.hosts")
        is_proxied = self.routes.proxy(url) is not None
        try:
            found = [str(each[4][0]) for each in socket.getaddrinfo(url.raw_host, port, type=socket.SOCK_STREAM)]
        except socket.gaierror:
            if not is_proxied:
                raise
            found = []  # Behind a company's proxy, often only that can resolve a public name.
        if not all(map(is_public, found)):
            raise Forbidden("its address is not public, and sandbox.kubernetes.internal_urls does not name it")
        return host if is_proxied else found[0]
