"""A decoder of the compact stream, as docs/compact-format.md specifies it."""
from .frames import Decoder, wants_ack
from .reader import BadFrame

__all__ = ["BadFrame", "Decoder", "wants_ack"]
