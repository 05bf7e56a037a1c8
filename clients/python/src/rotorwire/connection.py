"""A WebSocket that carries the protocol's messages, with no thread of its own."""
import socket
import ssl
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode, urlsplit

import websocket

from . import proto
from .errors import Disconnected, NotFound, Timeout

_SECURE = {"http": False, "ws": False, "https": True, "wss": True}


def deadline_in(seconds: float | None) -> float | None:
    return None if seconds is None else time.monotonic() + seconds


def _open(address: str, query: Mapping[str, str], timeout: float | None) -> Any:
    url = urlsplit(address if "://" in address else f"http://{address}")
    if url.scheme not in _SECURE or not url.hostname:
        raise ValueError(f"the address must be HOST:PORT or http://HOST:PORT, but is {address!r}")
    secure = _SECURE[url.scheme]
    # A socket of our own, or the library would send even localhost through $http_proxy.
    stream = socket.create_connection((url.hostname, url.port or (443 if secure else 80)), timeout)
    try:
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if secure:
            stream = ssl.create_default_context().wrap_socket(stream, server_hostname=url.hostname)
        path = url.path.rstrip("/").removesuffix("/ws") + "/ws"
        parameters = "&".join(filter(None, [url.query, urlencode(query)]))
        return websocket.create_connection(
            f"{'wss' if secure else 'ws'}://{url.netloc}{path}?{parameters}", timeout,
            socket=stream, suppress_origin=True, redirect_limit=0)
    except BaseException:
        stream.close()
        raise


class Connection:
    def __init__(self, address: str, query: Mapping[str, str], timeout: float | None) -> None:
        self._farewell: tuple[str, int | None] | None = None
        try:
            self._socket = _open(address, query, timeout)
        except (TimeoutError, websocket.WebSocketTimeoutException):
            raise Timeout(f"{address} did not answer in {timeout} s") from None
        except websocket.WebSocketBadStatusException as error:
            if error.status_code == 404:
                raise NotFound(f"{address} has no world \"{query['world']}\"") from None
            raise Disconnected(f"{address} refused with HTTP {error.status_code}") from None
        except (OSError, websocket.WebSocketException) as error:
            raise Disconnected(f"cannot connect to {address}: {error}") from None

    def _end(self, reason: str, code: int | None = None) -> Disconnected:
        if not self._farewell:
            self._farewell = (reason, code)
            self._socket.shutdown()
        return Disconnected(*self._farewell)

    def _wait_until(self, deadline: float | None) -> None:
        if self._farewell:
            raise Disconnected(*self._farewell)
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

    def receive(self, deadline: float | None) -> proto.ServerMessage:
        self._wait_until(deadline)
        try:
            opcode, content = self._socket.recv_data()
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
