"""Key frames and delta frames."""
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from .. import proto
from .motion import Body, Grid, MotionReader
from .reader import (AMOUNT, CHANCE_BITS, CHANCE_COUNT, EVEN, ID, IDLE, INDEX, KEPT, LEARNT, MOVES,
                     NODES, SKIP, BadFrame, Reader, require)

_VERSION = 1
_FLAG_KEY, _FLAG_ACK = 1, 2
_CHECK_SIZE = 4
_COLD = 8
_MAX_ID = 0xffffffff
_MAX_NODES = _MAX_STEPS = 1 << 20
_MAX_SEQUENCE = 1 << 47


class Stream(NamedTuple):
    grid: Grid
    sequence: int
    chances: list[int]
    bodies: list[Body]


def _identities(bits: Reader) -> Iterator[tuple[int, int]]:
    """Reads an amount, and then yields that many ids with their counts of nodes."""
    body_id = 0
    for _ in range(bits.count(AMOUNT, _MAX_ID)):
        body_id += 1 + bits.count(ID, _MAX_ID - body_id - 1)
        yield body_id, bits.count(NODES, _MAX_NODES)


def _read_key(payload: bytes, old: Stream | None) -> Stream:
    bits = Reader(payload, [EVEN] * CHANCE_COUNT)
    grid = Grid(*(bits.count(AMOUNT, most) for most in (8, _MAX_STEPS, _MAX_STEPS)))
    sequence, since = bits.count(AMOUNT, _MAX_SEQUENCE), bits.count(AMOUNT, _MAX_SEQUENCE)
    require(grid.dimension >= 2 and all(grid))
    require(not since or old and since <= old.sequence and grid == old.grid)
    chances = [bits.raw(CHANCE_BITS) if bits.bit(LEARNT) else EVEN for _ in range(CHANCE_COUNT)]
    known = {(body.id, body.nodes): body for body in old.bodies} if old else {}
    motion = MotionReader(bits, grid)
    bodies = []
    for identity in _identities(bits):
        if since and bits.bit(KEPT):
            require(identity in known)
            bodies.append(known[identity])
            continue
        bodies.append(motion.place(*identity, idle=bits.count(IDLE, _COLD)))
        if bodies[-1].idle == 0:
            motion.history(bodies[-1])
    bits.finish()
    return Stream(grid, sequence, chances, bodies)


def _read_removals(bits: Reader, bodies: list[Body]) -> list[Body]:
    removed, index = set(), -1
    for _ in range(bits.count(AMOUNT, len(bodies))):
        index += 1 + bits.count(INDEX, len(bodies) - index - 2)
        removed.add(index)
    return [body for i, body in enumerate(bodies) if i not in removed]


def _read_moves(bits: Reader, motion: MotionReader, bodies: list[Body]) -> None:
    skip = bits.count(SKIP, len(bodies))
    for body in bodies:
        if body.idle < _COLD:
            if bits.bit(MOVES + body.idle):
                motion.move(body)
            else:
                body.stay()
        elif skip > 1:
            skip -= 1
        elif skip == 1:
            motion.move(body)
            skip = bits.count(SKIP, len(bodies))
    require(skip == 0)


def _read_delta(payload: bytes, old: Stream) -> Stream:
    bits = Reader(payload, old.chances)
    motion = MotionReader(bits, old.grid)
    bodies = _read_removals(bits, old.bodies)
    _read_moves(bits, motion, bodies)
    added = [motion.place(*identity, idle=1) for identity in _identities(bits)]
    if added:
        bodies = sorted(bodies + added, key=lambda body: body.id)
        require(len({body.id for body in bodies}) == len(bodies))
    bits.finish()
    return Stream(old.grid, old.sequence + 1, bits.chances, bodies)


def wants_ack(frame: bytes) -> bool:
    return bool(frame and frame[0] & _FLAG_ACK)


class Decoder:
    """Takes a connection's compact snapshots, in order."""

    def __init__(self) -> None:
        self._stream: Stream | None = None

    def read(self, tick: int, frame: bytes) -> Stream:
        """Raises BadFrame for a frame that it refuses, and then for all but a whole key frame."""
        old, self._stream = self._stream, None
        if len(frame) < 2 + _CHECK_SIZE:
            raise BadFrame("is cut short")
        if frame[0] >> 4 != _VERSION:
            raise BadFrame("has a version that this decoder does not know")
        base = None if frame[0] & _FLAG_KEY else old
        if not base and not frame[0] & _FLAG_KEY:
            raise BadFrame("needs a key frame before it")
        content, check = frame[:-_CHECK_SIZE], frame[-_CHECK_SIZE:]
        place = struct.pack("<II", tick % 2**32, (base.sequence + 1) % 2**32 if base else 0)
        if zlib.crc32(place + content) != int.from_bytes(check, "little"):
            raise BadFrame("is corrupt or out of order")
        self._stream = _read_delta(content[1:], base) if base else _read_key(content[1:], old)
        return self._stream

    def expand(self, snapshot: proto.Snapshot) -> None:
        """Reads a compact snapshot, and fills in the fields that a plain one has."""
        (n, position_steps, rotor_steps), _, _, bodies = self.read(snapshot.tick, snapshot.compact)
        rigid = [body for body in bodies if not body.nodes]
        snapshot.ids.extend([body.id for body in rigid])
        snapshot.positions.extend([x / position_steps for body in rigid for x in body.values[:n]])
        snapshot.rotors.extend([x / rotor_steps for body in rigid for x in body.values[n:]])
        for body in bodies:
            if body.nodes:
                snapshot.soft_bodies.add(id=body.id,
                                         positions=[x / position_steps for x in body.values])
