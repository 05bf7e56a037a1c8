"""A WebSocket that carries the protocol's messages, with no thread of its own."""
import os
import re
import secrets
import socket
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import websocket

from . import proto
from .errors import Disconnected, Invalid, NotFound, Timeout, Unauthorized

_SECURE = {"http": False, "ws": False, "https": True, "wss": True}
_UNAUTHORIZED = (4401, 4403)
_BAD_REQUEST = 4400
_NO_WORLD = 4404


@dataclass(frozen=True)
class Credentials:
    """What lets a client in, and the file of the certificates by which it trusts the server."""

    token: str | None = field(default=None, repr=False)
    ca: str | os.PathLike[str] | None = None
    # By which a player is the same owner on its next connection.
    owner_secret: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)


def split_invitation(link: str) -> tuple[str, dict[str, str]]:
    """The address alone, and those of the world, the role and the token that the link has."""
    rest, _, fragment = link.strip().partition("#")
    address, _, query = rest.partition("?")
    fields: dict[str, str] = {}
    for key, value in parse_qsl(f"{fragment}&{query}"):
        if key in ("world", "role", "token") and fields.setdefault(key, value) != value:
            raise Invalid(f"the address gives the {key} twice, with different values")
    others = [part for part in query.split("&") if not re.match("(world|role|token)=|$", part)]
    address += "?" + "&".join(others) if others else ""
    return address, fields


def _encode(address_query: str, query: Mapping[str, str]) -> str:
    """The server would refuse these characters without a reason that the library passes on."""
    for key, value in [*parse_qsl(address_query), *query.items()]:
        if re.search(r"[\r\n\0]", value):
            raise Invalid(f"the {key} must not hold a line break or NUL")
    return "&".join(filter(None, [address_query, urlencode(query)]))


def _subprotocols(token: str | None) -> list[str]:
    """Offering "rotorwire" gets a refusal as a close frame, whose reason the library passes on."""
    token = (token or "").strip()
    if not re.fullmatch(r"\w{0,100}", token, re.ASCII):
        raise Invalid("a token has at most 100 letters, digits and underscores, and nothing else")
    return ["rotorwire", f"token.{token}"] if token else ["rotorwire"]


def _trust_in(ca: str | os.PathLike[str] | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca and os.fspath(ca))
    except OSError as error:
        raise Invalid(f"cannot read certificates from {ca}: {error}") from None


def deadline_in(seconds: float | None) -> float | None:
    return None if seconds is None else time.monotonic() + seconds


def _open(address: str, query: Mapping[str, str], timeout: float | None,
          credentials: Credentials) -> Any:
    url = urlsplit(address if "://" in address else f"http://{address}")
    if url.scheme not in _SECURE or not url.hostname:
        raise ValueError(f"the address must be HOST:PORT or http://HOST:PORT, but is {address!r}")
    secure = _SECURE[url.scheme]
    subprotocols = [*_subprotocols(credentials.token), f"owner.{credentials.owner_secret}"]
    parameters = _encode(url.query, query)
    trust = _trust_in(credentials.ca) if secure else None
    # A socket of our own, or the library would send even localhost through $http_proxy.
    stream = socket.create_connection((url.hostname, url.port or (443 if secure else 80)), timeout)
    try:
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if trust:
            stream = trust.wrap_socket(stream, server_hostname=url.hostname)
        path = url.path.rstrip("/").removesuffix("/ws") + "/ws"
        return websocket.create_connection(
            f"{'wss' if secure else 'ws'}://{url.netloc}{path}?{parameters}", timeout,
            socket=stream, subprotocols=subprotocols, suppress_origin=True, redirect_limit=0)
    except BaseException:
        stream.close()
        raise


class Connection:
    """It ends once it has waited for `idle_timeout` seconds in vain, with a ping half-way."""

    def __init__(self, address: str, query: Mapping[str, str], timeout: float | None,
                 credentials: Credentials) -> None:
        self.idle_timeout: float | None = None
        self._waited = 0.0
        self._has_pinged = False
        self._address = address
        self._close_reason: tuple[str, int | None] | None = None
        try:
            self._socket = _open(address, query, timeout, credentials)
        except (TimeoutError, websocket.WebSocketTimeoutException):
            raise Timeout(f"{address} did not answer in {timeout} s") from None
        except websocket.WebSocketBadStatusException as error:
            raise Disconnected(f"{address} refused with HTTP {error.status_code}") from None
        except (OSError, websocket.WebSocketException) as error:
            raise Disconnected(f"cannot connect to {address}: {error}") from None

    def welcome(self, world: str | None,
                deadline: float | None) -> tuple[proto.Ticket | None, proto.Welcome]:
        """What comes first, unless the server turns the client away."""
        try:
            first = self.receive(deadline)
            if first.HasField("ticket"):
                return first.ticket, self.receive(deadline).welcome
            return None, first.welcome
        except Disconnected as error:
            if error.code == _BAD_REQUEST:
                raise Invalid(str(error)) from None
            if error.code == _NO_WORLD:
                missing = f'"{world}"' if world else "for this token"
                raise NotFound(f"{self._address} has no world {missing}") from None
            raise

    def _last_error(self) -> Disconnected:
        assert self._close_reason
        kind = Unauthorized if self._close_reason[1] in _UNAUTHORIZED else Disconnected
        return kind(*self._close_reason)

    def _end(self, reason: str, code: int | None = None) -> Disconnected:
        if not self._close_reason:
            self._close_reason = (reason, code)
            self._socket.shutdown()
        return self._last_error()

    def _wait_until(self, deadline: float | None) -> None:
        if self._close_reason:
            raise self._last_error()
        # A timeout of 0 would make the socket one that never blocks, which the library cannot take.
        left = None if deadline is None else max(deadline - time.monotonic(), 1e-6)
        self._socket.settimeout(left)

    def send(self, message: bytes, deadline: float | None) -> None:
        self._wait_until(deadline)
        try:
            self._socket.send_binary(message)
        except (OSError, websocket.WebSocketException) as error:
            # Also after a timeout, since half a frame may have gone out.
            raise self._end(f"cannot send to the server: {error}") from None

    def _read_with_keepalive(self, idle_timeout: float,
                             deadline: float | None) -> tuple[int, bytes]:
        while True:
            start = time.monotonic()
            ping_at = start + idle_timeout / 2 - self._waited
            self._wait_until(ping_at if deadline is None else min(deadline, ping_at))
            try:
                opcode, content = self._socket.recv_data(control_frame=True)
            except (TimeoutError, websocket.WebSocketTimeoutException):
                self._waited += time.monotonic() - start
                if self._waited >= idle_timeout / 2:
                    self._ping()
                if deadline is not None and time.monotonic() >= deadline:
                    raise
                continue
            self._waited, self._has_pinged = 0, False
            if opcode not in (websocket.ABNF.OPCODE_PING, websocket.ABNF.OPCODE_PONG):
                return opcode, content

    def _ping(self) -> None:
        if self._has_pinged:
            raise ConnectionError("the server does not answer")
        self._waited, self._has_pinged = 0, True
        self._socket.ping()

    def receive(self, deadline: float | None) -> proto.ServerMessage:
        self._wait_until(deadline)
        try:
            opcode, content = (self._read_with_keepalive(self.idle_timeout, deadline)
                               if self.idle_timeout else self._socket.recv_data())
        except (TimeoutError, websocket.WebSocketTimeoutException):
            raise Timeout("the server sent nothing in time") from None
        except (OSError, websocket.WebSocketException) as error:
            raise self._end(f"the connection was lost: {error}") from None
        if opcode == websocket.ABNF.OPCODE_CLOSE:
            reason = content[2:].decode(errors="replace")
            raise self._end(f"the server closed the connection: {reason}",
                            int.from_bytes(content[:2], "big") or None)
        message = proto.ServerMessage()
        message.ParseFromString(content)
        return message

    def close(self) -> None:
        self._end("the client has been closed")
