"""Finding the ids of bodies and joints from their names."""
from collections.abc import Callable
from functools import cached_property

from . import proto
from .errors import Invalid, NotFound

Id = int | str
"""The id of a body or a joint, or its name."""


class Names:
    """Those of one State, which it asks for when it is first given a name."""

    def __init__(self, get_state: Callable[[], proto.State]) -> None:
        self._get_state = get_state

    @cached_property
    def _ids(self) -> dict[tuple[str, str], list[int]]:
        state = self._get_state()
        ids: dict[tuple[str, str], list[int]] = {}
        for body in [*state.bodies, *state.soft_bodies]:
            ids.setdefault(("body", body.name), []).append(body.id)
        for joint in state.joints:
            ids.setdefault(("joint", joint.name), []).append(joint.id)
        return ids

    def find(self, kind: str, name: str, place: str) -> int:
        """`kind` is "body" or "joint"."""
        found = self._ids.get((kind, name)) if name else None
        if not found:
            raise NotFound(f'{place}: no {kind} is named "{name}"')
        if len(found) > 1:
            raise Invalid(f'{place}: the name "{name}" has the ids {found[0]} and {found[1]}; '
                          "give one of those")
        return found[0]
