"""The arithmetic decoder, and where each of its chances lives."""
from ..errors import Error

AMOUNT, INDEX, ID, NODES, IDLE, SKIP = range(0, 96, 16)
MOVES, KEPT, LEARNT = 96, 104, 105
PLACE, TURN, HISTORY, PIVOT = 106, 250, 268, 286
NONZERO, NEGATIVE, SIZE = 304, 664, 826
CHANCE_COUNT = 1306
CHANCE_BITS = 12
EVEN = 2048

_MAX_EXPONENT = 47
_IMPLIED_ZEROS = 3
_SPARE = CHANCE_COUNT  # for raw bits, whose chance is even again each time


class BadFrame(Error, ValueError):
    """A frame was refused. The decoder then waits for a key frame."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"the compact frame {fault}")


def require(condition: object) -> None:
    if not condition:
        raise BadFrame("is malformed")


class Reader:
    """Works on a copy of the chances."""

    def __init__(self, payload: bytes, chances: list[int]) -> None:
        self.chances = [*chances[:CHANCE_COUNT], EVEN]
        self._bytes = payload + bytes(_IMPLIED_ZEROS)
        self._taken = 4
        self._window = int.from_bytes(self._bytes[:4], "big")
        self._low = 0
        self._high = 0xffffffff

    def finish(self) -> None:
        require(self._taken == len(self._bytes))

    def bit(self, at: int) -> bool:
        low, high, chance = self._low, self._high, self.chances[at]
        middle = low + ((high - low) * chance >> CHANCE_BITS)
        bit = self._window <= middle
        if bit:
            self._high = high = middle
            self.chances[at] = chance + (4096 - chance >> 5)
        else:
            self._low = low = middle + 1
            self.chances[at] = chance - (chance >> 5)
        while low ^ high < 1 << 24:
            require(self._taken < len(self._bytes))
            self._low = low = low << 8 & 0xffffffff
            self._high = high = high << 8 & 0xffffffff | 0xff
            self._window = self._window << 8 & 0xffffffff | self._bytes[self._taken]
            self._taken += 1
        return bit

    def raw(self, count: int) -> int:
        value = 0
        for _ in range(count):
            self.chances[_SPARE] = EVEN
            value = 2 * value + self.bit(_SPARE)
        return value

    def count(self, at: int, most: int) -> int:
        exponent = 0
        while self.bit(at + min(exponent, 15)):
            exponent += 1
            require(exponent <= _MAX_EXPONENT)
        count = (1 << exponent) + self.raw(exponent) - 1
        require(count <= most)
        return count

    def signed(self, nonzero: int, negative: int, size: int) -> int:
        if not self.bit(nonzero):
            return 0
        return (-1 if self.bit(negative) else 1) * (1 + self.count(size, 1 << _MAX_EXPONENT))

    def number(self, at: int) -> int:
        return self.signed(at, at + 1, at + 2)
