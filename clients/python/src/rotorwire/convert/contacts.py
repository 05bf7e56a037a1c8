"""MuJoCo's rules for which geoms collide and with what friction, as layers and materials."""
import itertools
from typing import NamedTuple, TypeVar

import mujoco

from .compiled import Compiled
from .links import Link, Links
from .poses import numbers
from .result import Entry, short_name

VISUAL = "visual"
"""The layer of what touches nothing."""


class _Filter(NamedTuple):
    """All that decides what a geom collides with. Geoms that agree in it share a layer."""

    contype: int
    conaffinity: int
    body: int | None  # if that is excluded from another
    geom: int | None  # if that is in an explicit pair


class _Surface(NamedTuple):
    """Likewise for its friction."""

    priority: int
    friction: float
    condim: int
    geom: int | None


_Key = TypeVar("_Key", _Filter, _Surface)


def _named(wishes: dict[_Key, str]) -> dict[_Key, str]:
    """Makes the names unique, and short enough."""
    names: dict[_Key, str] = {}
    taken = {VISUAL, "default"}
    for key, wish in wishes.items():
        name = short_name(wish)
        names[key] = f"{name} #{len(names)}" if name in taken else name
        taken.add(names[key])
    return names


class Contacts:
    def __init__(self, source: Compiled, links: Links) -> None:
        self._source, self._links = source, links
        model = source.model
        self._pairs = {frozenset(geoms): pair for pair, geoms
                       in enumerate(zip(model.pair_geom1.tolist(), model.pair_geom2.tolist()))}
        self._paired = set().union(*self._pairs)
        self._excluded = self._find_excluded()
        special = set().union(*(pair for pair in self._excluded if self._needs_rule(*pair)))
        self._filters: dict[int, _Filter] = {}
        self._surfaces: dict[int, _Surface] = {}
        for geom in filter(self.is_solid, range(model.ngeom)):
            body, own = int(model.geom_bodyid[geom]), geom if geom in self._paired else None
            self._filters[geom] = _Filter(*self._masks(geom), body if body in special else None,
                                          own)
            self._surfaces[geom] = _Surface(int(model.geom_priority[geom]),
                                            numbers(model.geom_friction[geom, 0]),
                                            int(model.geom_condim[geom]), own)
        self._layers = _named({key: self._layer_name(key) for key in self._filters.values()})
        self._materials = _named({key: f"friction {key.friction:g}" + " smooth" * (key.condim == 1)
                                  for key in self._surfaces.values()})

    def _masks(self, geom: int) -> tuple[int, int]:
        model = self._source.model
        return int(model.geom_contype[geom]), int(model.geom_conaffinity[geom])

    def is_solid(self, geom: int) -> bool:
        return self._source.is_enabled("CONTACT") and (any(self._masks(geom))
                                                       or geom in self._paired)

    def _find_excluded(self) -> set[frozenset[int]]:
        """The pairs of bodies whose geoms pass through each other, unless they are a `pair`."""
        source, model = self._source, self._source.model
        excluded = {frozenset(divmod(both, 1 << 16)) for both in model.exclude_signature.tolist()}
        welded: dict[int, list[int]] = {}
        for body, root in enumerate(model.body_weldid.tolist()):
            welded.setdefault(root, []).append(body)
        for root in filter(None, welded):
            near = welded[root]
            parent = int(model.body_weldid[model.body_parentid[root]])
            if parent and source.is_enabled("FILTERPARENT"):
                near = near + welded[parent]
            elif source.is_urdf:  # where MuJoCo would let a fixed base rub on the first link
                near = near + self._fixed_with(model.body_parentid[root], welded[0])
            excluded |= {frozenset((a, b)) for a in welded[root] for b in near if a != b}
        return excluded | (self._overlapping(excluded) if source.is_urdf else set())

    def _fixed_with(self, body: int, fixed: list[int]) -> list[int]:
        roots = self._source.model.body_rootid
        return [other for other in fixed if roots[other] == roots[body]]

    def _overlapping(self, excluded: set[frozenset[int]]) -> set[frozenset[int]]:
        """URDF cannot say which links may overlap, so those may that do so at rest."""
        source, model = self._source, self._source.model
        mujoco.mj_collision(model, source.data)
        found = {frozenset(model.geom_bodyid[geoms].tolist()) for geoms in source.data.contact.geom}
        source.report.note("links that overlap at rest, and so do not collide",
                           sorted(" and ".join(source.names_of("body", sorted(pair)))
                                  for pair in found - excluded))
        return found

    def _needs_rule(self, a: int, b: int) -> bool:
        """Whether two bodies would collide, were it not for their layers."""
        first, second = self._links.of_body[a], self._links.of_body[b]
        if first is second or "dynamic" not in (first.kind, second.kind):
            return False
        if (first.base is second or second.base is first) and not self.collide(first, second):
            return False
        masks_a, masks_b = ({self._masks(geom) for geom in self._geoms(body)} for body in (a, b))
        return any(p[0] & q[1] or p[1] & q[0] for p in masks_a for q in masks_b)

    def _geoms(self, body: int) -> range:
        model = self._source.model
        return range(model.body_geomadr[body], model.body_geomadr[body] + model.body_geomnum[body])

    def collide(self, a: Link, b: Link) -> bool:
        """What a joint between two links says. If it is true, their layers decide."""
        return (any(frozenset(pair) not in self._excluded
                    for pair in itertools.product(a.bodies, b.bodies))
                or any({self._links.of_geom[geom] for geom in pair} == {a, b}
                       for pair in self._pairs))

    def _layer_name(self, key: _Filter) -> str:
        if key.geom is not None:
            return self._source.name_of("geom", key.geom)
        if key.body is not None:
            return self._source.name_of("body", key.body)
        return f"contype {key.contype} conaffinity {key.conaffinity}"

    def _pair_of(self, a: int | None, b: int | None) -> int | None:
        return None if a is None or b is None else self._pairs.get(frozenset((a, b)))

    def _layers_collide(self, a: _Filter, b: _Filter) -> bool:
        return self._pair_of(a.geom, b.geom) is not None or (
            bool(a.contype & b.conaffinity or b.contype & a.conaffinity)
            and frozenset((a.body, b.body)) not in self._excluded)

    def _friction(self, a: _Surface, b: _Surface) -> float:
        model = self._source.model
        if (pair := self._pair_of(a.geom, b.geom)) is not None:
            return float(numbers(model.pair_friction[pair, 0] * (model.pair_dim[pair] > 1)))
        deciding = [each for each in (a, b) if each.priority == max(a.priority, b.priority)]
        return max(each.friction for each in deciding) * any(each.condim > 1 for each in deciding)

    def keys(self, geom: int) -> Entry:
        if geom not in self._filters:
            return {"layer": VISUAL}
        return {"layer": self._layers[self._filters[geom]],
                "material": self._materials[self._surfaces[geom]]}

    def floor_material(self) -> str:
        """That of a geom with MuJoCo's defaults."""
        return self._materials.setdefault(_Surface(0, 1.0, 3, None), "floor")

    def tables(self) -> Entry:
        """The layer "default" is left to what is added later, and meets all that is solid."""
        layers = [*self._layers.values(), VISUAL]
        apart = [(self._layers[a], self._layers[b])
                 for a, b in itertools.combinations_with_replacement(self._layers, 2)
                 if not self._layers_collide(a, b)]
        apart += [(VISUAL, layer) for layer in ["default", *layers]]
        return {
            "layers": layers,
            "layerRules": [{"a": a, "b": b, "collide": False} for a, b in apart],
            "materials": [{"name": name, "friction": key.friction}
                          for key, name in self._materials.items()],
            "materialPairs": [
                {"a": self._materials[a], "b": self._materials[b], "friction": self._friction(a, b)}
                for a, b in itertools.combinations_with_replacement(self._materials, 2)
                if not a.friction == b.friction == self._friction(a, b)],
        }
