"""What the converter is given, and what it gives back."""
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

Entry = dict[str, Any]
"""A body, a joint or another object of a scene file."""


class Options(NamedTuple):
    """The arguments of `load`."""

    dimension: int
    moving: bool
    floor: bool
    up: str | None
    keep: Sequence[str]
    scale: float | None
    mass: float | None


class ModelWarning(UserWarning):
    """The scene will not move quite as the model does."""


class Actuator(NamedTuple):
    """A control from `low` to `high`, which times `gear` is an effort on `joint`."""

    name: str
    joint: str
    gear: float
    low: float
    high: float


class Frame(NamedTuple):
    """Where a body or a site of the model is, in the frame of one of the scene's bodies."""

    body: str
    position: list[float]
    rotor: list[float]


class Model(dict[str, Any]):
    """A scene with the keys of a scene file, and what else is known of its model.

    `changes` lists what was left out or altered and bears on the motion, and `notes` the rest.
    """

    def __init__(self) -> None:
        super().__init__()
        self.actuators: list[Actuator] = []
        self.frames: dict[str, Frame] = {}
        self.sites: dict[str, Frame] = {}
        self.changes: list[str] = []
        self.notes: list[str] = []


class Report:
    """Collects names under what happened to them, so that each cause takes one line."""

    def __init__(self) -> None:
        self._changes: dict[str, list[str]] = {}
        self._notes: dict[str, list[str]] = {}

    def change(self, what: str, names: Iterable[str]) -> None:
        self._changes.setdefault(what, []).extend(names)

    def note(self, what: str, names: Iterable[str]) -> None:
        self._notes.setdefault(what, []).extend(names)

    def write(self, model: Model) -> None:
        model.changes, model.notes = (
            [printable(f"{what}: {', '.join(dict.fromkeys(names))}")
             for what, names in causes.items() if names] for causes in (self._changes, self._notes))


def short_name(text: str) -> str:
    """One that the engine takes, with room for a suffix."""
    return printable(text).encode()[:120].decode(errors="ignore")


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)
