"""What can go wrong."""
from . import proto


class Error(Exception):
    """The base of all of this package's own exceptions."""


class Disconnected(Error, ConnectionError):
    """There is no connection, or no longer. `code` is the WebSocket's close code, if one came."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class Unauthorized(Disconnected):
    """A token is needed, or this one is not known, was revoked, or is for another world."""


class InDoubt(Disconnected):
    """The connection broke, and the world cannot tell whether the command was applied.

    The client is connected again, and can be used further.
    """


class Timeout(Error, TimeoutError):
    """Nothing came in time. A command may still take effect, and the client can be used further."""


class MessagesLost(Error):
    """Too many were left unread, and the oldest `count` are gone. The rest can be read next."""

    def __init__(self, message: str, count: int) -> None:
        super().__init__(message)
        self.count = count


class Refused(Error):
    """The server refused a command, and nothing has changed."""


class Invalid(Refused, ValueError):
    pass


class NotFound(Refused, LookupError):
    pass


class Forbidden(Refused):
    pass


class LimitExceeded(Refused):
    pass


class Unavailable(Refused):
    pass


_ERRORS: dict[object, type[Error]] = {
    proto.Error.INVALID: Invalid,
    proto.Error.NOT_FOUND: NotFound,
    proto.Error.FORBIDDEN: Forbidden,
    proto.Error.LIMIT: LimitExceeded,
    proto.Error.UNAVAILABLE: Unavailable,
    proto.Error.IN_DOUBT: InDoubt,
}


def checked(reply: proto.Reply) -> proto.Reply:
    """Raise the error that a reply holds, if it holds one."""
    if reply.HasField("error"):
        raise _ERRORS.get(reply.error.code, Refused)(reply.error.message)
    return reply
