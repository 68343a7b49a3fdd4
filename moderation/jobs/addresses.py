"""Keeps webhooks from reaching into the server's own network, unless the operator allows it."""

import socket
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings
from django.utils.translation import gettext as _
from urllib3.util import parse_url

from moderation.common.errors import Refused

_NAT64 = ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):  # it may wrap an IPv4 address
        ip = ip.ipv4_mapped or ip.sixtofour or (ip_address(ip.packed[-4:]) if ip in _NAT64 else ip)
    is_site_local = isinstance(ip, IPv6Address) and ip.is_site_local
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or is_site_local)


def _check(addresses: list[str]) -> None:
    if not settings.PRIVATE_WEBHOOKS and not all(map(is_public, addresses)):
        raise Refused(_("That address is private. GHIRBAL_PRIVATE_WEBHOOKS=1 allows such ones."))


def check_literal(url: str) -> None:
    """A name is judged only when it is used, since it may point elsewhere by then."""
    host = (parse_url(url).host or "").strip("[]")
    try:
        ip_address(host := "127.0.0.1" if host == "localhost" else host)
    except ValueError:
        return
    _check([host])


def resolve(host: str, port: int) -> list[str]:
    """Connect to these very addresses, so that a second lookup cannot give another."""
    found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    _check(addresses := list(dict.fromkeys(str(each[4][0]) for each in found)))
    return addresses
