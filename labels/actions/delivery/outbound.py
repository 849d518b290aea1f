"""All HTTP that the server sends. It connects only to an address that it has just checked."""

import http.client
import socket
import ssl
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from ipaddress import IPv6Address, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from django.conf import settings

from labels.errors import Invalid

TIMEOUT_SECONDS = 15
# These count as public, but a gateway forwards them to the IPv4 address in their last bits.
_TRANSLATED = (ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0:0/96"))


def resolve(host: str) -> list[str]:
    return [str(each[4][0]) for each in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def checked_addresses(url: str) -> list[str]:
    host = _split(url).hostname or ""
    try:
        addresses = resolve(host)
    except OSError, UnicodeError:
        raise Invalid(f"The host {host!r} cannot be found.") from None
    if not all(map(_is_allowed, addresses)):
        raise Invalid(
            f"The host {host!r} has a private address. "
            "The operator can allow it in REVIEWFLOW_WEBHOOK_NETWORKS."
        )
    return addresses


class Reply(NamedTuple):
    status: int
    retry_after: str = ""


def post(url: str, body: bytes, headers: Mapping[str, str]) -> Reply:
    """Send one request. It follows no redirect, uses no proxy and reads no body."""
    parts = _split(url)
    is_secure = parts.scheme == "https"
    port = parts.port or (443 if is_secure else 80)
    with (
        _connect(checked_addresses(url), port) as plain,
        _deadline(plain),
        closing(http.client.HTTPConnection(parts.netloc)) as connection,
    ):
        host = parts.hostname
        connection.sock = _tls().wrap_socket(plain, server_hostname=host) if is_secure else plain
        target = (parts.path or "/") + (parts.query and f"?{parts.query}")
        connection.request("POST", target, body, {**headers, "Host": parts.netloc})
        with connection.getresponse() as reply:
            return Reply(reply.status, reply.headers.get("Retry-After", ""))


def _split(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = (
            url.isascii() and url.isprintable() and " " not in url and "@" not in parts.netloc
        )
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    raise Invalid(
        "The address must look like https://example.com/hook, in ASCII, with no password."
    )


def _is_allowed(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if any(address in network for network in _TRANSLATED) and not address.is_loopback:
            address = ip_address(address.packed[-4:])
        else:
            address = address.ipv4_mapped or address.sixtofour or address
    if any(address in network for network in settings.WEBHOOK_NETWORKS):
        return True
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)


def _connect(addresses: list[str], port: int) -> socket.socket:
    *others, last = addresses[:3]
    for address in others:
        with suppress(OSError):
            return socket.create_connection((address, port), TIMEOUT_SECONDS)
    return socket.create_connection((last, port), TIMEOUT_SECONDS)


@contextmanager
def _deadline(connection: socket.socket) -> Iterator[None]:
    """Limit the whole exchange. A socket's timeout limits only each single read."""
    is_over = threading.Event()

    def hang_up() -> None:
        is_over.set()
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    with connection.dup() as handle:
        timer = threading.Timer(TIMEOUT_SECONDS, hang_up)
        timer.start()
        try:
            yield
        except (OSError, http.client.HTTPException) as error:
            if is_over.is_set():
                raise TimeoutError from error
            raise
        finally:
            timer.cancel()


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
