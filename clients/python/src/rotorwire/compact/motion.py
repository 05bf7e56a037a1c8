"""One body in the stream: its quantised coordinates, and how they are predicted."""
import math
from dataclasses import dataclass
from typing import NamedTuple

from .reader import HISTORY, NEGATIVE, NONZERO, PIVOT, PLACE, SIZE, TURN, Reader, require

_POSITION, _ROTOR, _NODE = range(3)
_MAX_POSITION = 1 << 40
_MAX_COMPONENT = 1 << 21
_MAX_VELOCITY = 1 << 30
_MAX_ACCELERATION = 32767


class Grid(NamedTuple):
    dimension: int
    position_steps: int
    rotor_steps: int


@dataclass
class Body:
    id: int
    nodes: int  # 0 for a rigid body
    idle: int
    values: list[int]  # the positions and then the rotor, in steps
    history: list[tuple[int, ...]]  # for each: its velocity and its last two accelerations

    def stay(self) -> None:
        self.idle += 1
        self.history = [(0, 0, 0)] * len(self.values)

    def advance(self, i: int, value: int) -> None:
        old_velocity, acceleration, _ = self.history[i]
        velocity = _clamp(value - self.values[i], _MAX_VELOCITY)
        self.values[i] = value
        self.history[i] = velocity, _clamp(velocity - old_velocity, _MAX_ACCELERATION), acceleration


def _clamp(value: int, limit: int) -> int:
    return -limit if value < -limit else limit if value > limit else value


def _checked(value: int, limit: int) -> int:
    require(-limit <= value <= limit)
    return value


class MotionReader:
    """Reads the bodies of one frame."""

    def __init__(self, bits: Reader, grid: Grid) -> None:
        self._bits = bits
        self._grid = grid
        self._last_placed = [0] * (grid.dimension + (1 << grid.dimension - 1))
        self._surprise = 0

    def place(self, body_id: int, nodes: int, idle: int) -> Body:
        n, last = self._grid.dimension, self._last_placed
        values = []
        for i in range(nodes * n or len(last)):
            slot = i % n if nodes else i
            at, limit = (PLACE + 18 * slot, _MAX_POSITION) if slot < n else (TURN, _MAX_COMPONENT)
            last[slot] = _checked(last[slot] + self._bits.number(at), limit)
            values.append(last[slot])
        return Body(body_id, nodes, idle, values, [(0, 0, 0)] * len(values))

    def history(self, body: Body) -> None:
        limits = _MAX_VELOCITY, _MAX_ACCELERATION, _MAX_ACCELERATION
        body.history = [tuple(_checked(self._bits.number(HISTORY), limit) for limit in limits)
                        for _ in body.values]

    def move(self, body: Body) -> None:
        n, history = self._grid.dimension, body.history
        self._surprise = body.idle = 0
        for i in range(n * (body.nodes or 1)):
            witness = history[i][2] if i < n else history[i - n][1]
            self._track(body, i, _NODE if body.nodes else _POSITION, witness)
        if not body.nodes:
            self._rotor(body)

    def _rotor(self, body: Body) -> None:
        values = body.values
        components = range(self._grid.dimension, len(values))
        pivot = max(components, key=lambda i: abs(values[i]))
        square = self._grid.rotor_steps ** 2
        for i in components:
            if i != pivot:
                self._track(body, i, _ROTOR, body.history[i][2])
                square -= values[i] ** 2
        size = round(math.sqrt(max(square, 0)))
        expected = -size if values[pivot] < 0 else size
        body.advance(pivot, _checked(expected + self._bits.number(PIVOT), _MAX_COMPONENT))

    def _track(self, body: Body, i: int, kind: int, witness: int) -> None:
        velocity, last, _ = body.history[i]
        acceleration = 0 if last * witness <= 0 else last if abs(last) < abs(witness) else witness
        own, other = last - acceleration, witness - acceleration
        past = min((abs(own) + abs(other)).bit_length(), 5)
        present = min((self._surprise >> 1).bit_length(), 4)
        signs = 13 + 9 * _clamp(own, 1) + 3 * _clamp(other, 1) + _clamp(velocity, 1)
        miss = self._bits.signed(
            NONZERO + 120 * kind + 20 * past + 4 * present + 2 * (velocity != 0) + (own != 0),
            NEGATIVE + 54 * kind + 27 * (past > 2) + signs,
            SIZE + 16 * (10 * kind + past + present))
        self._surprise += min(abs(miss), _MAX_ACCELERATION) - (self._surprise >> 2)
        limit = _MAX_COMPONENT if kind == _ROTOR else _MAX_POSITION
        body.advance(i, _checked(body.values[i] + velocity + acceleration + miss, limit))
