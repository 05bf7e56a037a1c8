"""A connection to a world. If that is stored, it is made again when it breaks."""
import math
import random
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from . import proto
from .connection import Connection, Credentials, deadline_in
from .errors import Disconnected, InDoubt, NotFound, Timeout, Unauthorized

# All in seconds.
_IDLE_TIMEOUT = 15.0
_FAILOVER_TIMEOUT = 3.0
_SHORTEST_ATTEMPT = 1.0
_FIRST_PAUSE = 0.1
_LAST_PAUSE = 1.0

_MOVED = 1012
_FINAL_CODES = (1008, 4401, 4403, 4404)


@dataclass
class _Pending:
    seq: int
    message: bytes
    sent_under: proto.Ticket | None = None


class Session:
    """It uses the first address that lets it in. Each new connection is sent `settings`."""

    def __init__(self, addresses: Sequence[str], query: Mapping[str, str], timeout: float | None,
                 credentials: Credentials, resume_for: float) -> None:
        self.settings: dict[str, proto.ClientMessage] = {}
        self._addresses = addresses
        self._index = 0
        self._query = {**query, "session": secrets.token_hex(16)} if resume_for > 0 else query
        self._credentials = credentials
        self._resume_for = resume_for
        self._idle_timeout = _FAILOVER_TIMEOUT if len(addresses) > 1 else _IDLE_TIMEOUT
        self._ticket: proto.Ticket | None = None
        self._pending: _Pending | None = None
        self._is_broken = False
        self._give_up_at = math.inf
        self._unread_welcome: proto.ServerMessage | None = None
        self._open_first(timeout)

    @property
    def address(self) -> str:
        return self._addresses[self._index]

    def start_request(self, seq: int, command: bytes, deadline: float | None) -> None:
        """Sends a command, and again after a break until the next one or `end_request`."""
        numbering = proto.ClientMessage(seq=seq, answered=seq - 1 if self._ticket else 0)
        self._pending = _Pending(seq, command + numbering.SerializeToString(),
                                 None if self._is_broken else self._ticket)
        self.send(self._pending.message, deadline)

    def end_request(self) -> None:
        self._pending = None

    def send(self, message: bytes, deadline: float | None) -> None:
        """The message is lost if the connection breaks."""
        try:
            self._connection.send(message, deadline)
        except Disconnected as error:
            self._resume(error, deadline)

    def receive(self, deadline: float | None) -> proto.ServerMessage:
        """The first from a new connection is its Welcome."""
        while self._unread_welcome is None:
            try:
                return self._connection.receive(deadline)
            except Disconnected as error:
                self._resume(error, deadline)
        welcome, self._unread_welcome = self._unread_welcome, None
        return welcome

    def close(self) -> None:
        self._ticket = None
        self._connection.close()

    def _open(self, timeout: float | None) -> None:
        has_choice = len(self._addresses) > 1
        connect_timeout = min(timeout or math.inf, self._idle_timeout) if has_choice else timeout
        connection = Connection(self.address, self._query, connect_timeout, self._credentials)
        try:
            ticket, self.welcome = connection.welcome(self._query.get("world"),
                                                      deadline_in(timeout))
        except BaseException:
            connection.close()
            raise
        connection.idle_timeout = self._idle_timeout if ticket else None
        self._connection, self._ticket = connection, ticket

    def _open_first(self, timeout: float | None) -> None:
        for self._index in range(len(self._addresses)):
            try:
                return self._open(timeout)
            except (Disconnected, Timeout) as error:
                if isinstance(error, Unauthorized) or self._index == len(self._addresses) - 1:
                    raise

    def _resume(self, error: Disconnected, deadline: float | None) -> None:
        """Raises the error if there is no going on, and Timeout if there may be later."""
        before = self._ticket
        if before is None or error.code in _FINAL_CODES:
            raise error
        if not self._is_broken:
            self._is_broken = True
            self._give_up_at = time.monotonic() + self._resume_for
            self._index = (self._index + (error.code != _MOVED)) % len(self._addresses)
        self._reopen(error, deadline)
        self._is_broken = False
        self._unread_welcome = proto.ServerMessage(welcome=self.welcome)
        is_same = self._ticket is not None and self._ticket.history == before.history
        pending, self._pending = self._pending, self._pending if is_same else None
        try:
            self._resend(deadline)
        except Disconnected:
            pass  # the next call finds it so
        if pending and not is_same:
            raise InDoubt(f"{error}, and the world is another since", error.code)

    def _reopen(self, error: Disconnected, deadline: float | None) -> None:
        pause = _FIRST_PAUSE
        while True:
            cause = self._try_each_address(deadline)
            if cause is None:
                return
            now = time.monotonic()
            if now >= self._give_up_at:
                self._ticket = None
                raise Disconnected(f"{error}, and {cause}", error.code)
            if deadline is not None and now >= deadline:
                raise Timeout(str(cause))
            left = min(self._give_up_at, deadline or math.inf) - now
            time.sleep(min(pause * random.SystemRandom().uniform(0.5, 1), left))
            pause = min(2 * pause, _LAST_PAUSE)

    def _try_each_address(self, deadline: float | None) -> Exception | None:
        """Gives the last failure, unless one lets it in."""
        cause = None
        for _ in self._addresses:
            left = min(self._give_up_at, deadline or math.inf) - time.monotonic()
            try:
                self._open(min(max(left, _SHORTEST_ATTEMPT), _IDLE_TIMEOUT))
                return None
            except Unauthorized:
                self._ticket = None
                raise
            except NotFound as error:
                self._ticket = None
                raise Disconnected(str(error), 4404) from None
            except (Disconnected, Timeout) as error:
                cause = error
            self._index = (self._index + 1) % len(self._addresses)
        return cause

    def _resend(self, deadline: float | None) -> None:
        pending = self._pending
        messages = [each.SerializeToString() for each in self.settings.values()]
        if pending and pending.sent_under:
            resend = proto.Resend(ticket=pending.sent_under, last_seq=pending.seq)
            messages.append(proto.ClientMessage(resend=resend).SerializeToString())
        if pending:
            pending.sent_under = pending.sent_under or self._ticket
            messages.append(pending.message)
        at_least = time.monotonic() + _SHORTEST_ATTEMPT
        for message in messages:
            self._connection.send(message, deadline and max(deadline, at_least))
