"""The scene's bodies, called links here, and their masses.

A model's body may have no joint or several, while a link hangs on its base by one. So bodies that
are fixed to each other become one link, and light links go between the joints of one body.
"""
from collections.abc import Sequence
from dataclasses import dataclass, field

import mujoco
import numpy as np

from ..errors import Invalid
from ..rotors import Doubles
from .compiled import Compiled
from .poses import inertia_keys, numbers, pose
from .result import Entry

# What a link with next to no mass takes from the one that hangs on it. More would change the
# motion, and less would make its joints soft.
_LENT_SHARE = 3e-4
# What it takes of the mass that can cross a joint without changing the motion.
_NEUTRAL_SHARE = 0.3
# In m. It gives a mass to a rotor that has only an inertia.
_MAX_SPREAD = 1e4


@dataclass(eq=False)
class Link:
    name: str
    pose: Doubles
    kind: str = "dynamic"
    base: "Link | None" = None
    joint: int | None = None
    """The model's joint to the base. With a base and no joint, it is welded."""
    locked: Entry | None = None
    bodies: list[int] = field(default_factory=list)
    geoms: list[int] = field(default_factory=list)
    moments: Doubles = field(default_factory=lambda: np.zeros((4, 4)))
    """The integral of (x, 1)(x, 1)^T over its mass, in the world. These add up when links merge."""
    weight: float = 0
    """The mass on which gravity acts."""
    armature: float = 0
    """What its joint has for mass that the link gave to its base."""
    id: int = 0

    @property
    def mass(self) -> float:
        return float(self.moments[3, 3])


class Links:
    """Each comes after its base. The world is not among them, and has the id 0."""

    def __init__(self, source: Compiled, keep: Sequence[str]) -> None:
        self._source = source
        model = source.model
        if unknown := set(keep) - set(source.names_of("body", range(model.nbody))):
            raise Invalid(f'keep: no body is named "{min(unknown)}"')
        self.all: list[Link] = []
        self.of_body = [Link("", pose(), "static", bodies=[0])]
        self.of_geom: list[Link] = []
        for body in range(1, model.nbody):
            self.of_body.append(self._link_for_body(body, source.name_of("body", body) in keep))
            self.of_body[body].bodies.append(body)
            self.of_body[body].moments += _moments(source, body)
            self.of_body[body].weight += model.body_mass[body] * (1 - model.body_gravcomp[body])
        for geom in range(model.ngeom):
            self.of_geom.append(self._link_for_geom(geom))
            self.of_geom[geom].geoms.append(geom)
        _lend_mass(source, [link for link in self.all if link.kind == "dynamic"])

    def _add(self, link: Link) -> Link:
        self.all.append(link)
        link.id = len(self.all)
        return link

    def _link_for_body(self, body: int, is_kept: bool) -> Link:
        source, model = self._source, self._source.model
        name, placed = source.name_of("body", body), source.body_pose(body)
        base = self.of_body[int(model.body_parentid[body])]
        joints = [model.body_jntadr[body] + index for index in range(model.body_jntnum[body])]
        if model.body_mocapid[body] >= 0:
            return self._add(Link(name, placed, "kinematic"))
        if not joints and base.kind == "static":
            return self._add(Link(name, placed, "static"))
        if not joints and is_kept:
            return self._add(Link(name, placed, base=base))
        if not joints:
            source.report.note("bodies without a joint, merged into their parents", [name])
            return base
        if model.jnt_type[joints[0]] == mujoco.mjtJoint.mjJNT_FREE:
            return self._add(Link(name, placed))
        if base.kind == "static" and (locked := _planar_locks(source, joints)):
            source.report.note("joints of a planar base, which is a free body with locks",
                               source.names_of("joint", joints))
            return self._add(Link(name, placed, locked=locked))
        for joint in joints[:-1]:
            between = pose(source.vector(source.data.xanchor[joint]), placed[:3, :3])
            base = self._add(Link(f"{name}/{source.name_of('joint', joint)}", between, base=base,
                                  joint=joint))
        return self._add(Link(name, placed, base=base, joint=joints[-1]))

    def _link_for_geom(self, geom: int) -> Link:
        source, model = self._source, self._source.model
        link = self.of_body[int(model.geom_bodyid[geom])]
        if link.id and not is_ground(model, geom):
            return link
        name = source.name_of("geom", geom)
        if link.kind != "static":
            source.report.change("planes and height fields on moving bodies, made static", [name])
        if mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, name) > 0:
            name = f"geom {name}"
        return self._add(Link(name, source.geom_pose(geom), "static"))


def is_ground(model: mujoco.MjModel, geom: int) -> bool:
    """Such a shape cannot be part of a compound."""
    return model.geom_type[geom] in (mujoco.mjtGeom.mjGEOM_PLANE, mujoco.mjtGeom.mjGEOM_HFIELD)


def _is_used(model: mujoco.MjModel, joint: int) -> bool:
    """Whether anything but its bodies acts along a joint."""
    dof = model.jnt_dofadr[joint]
    on_joint = np.isin(model.actuator_trntype, [int(mujoco.mjtTrn.mjTRN_JOINT),
                                                int(mujoco.mjtTrn.mjTRN_JOINTINPARENT)])
    couples = model.eq_type == int(mujoco.mjtEq.mjEQ_JOINT)
    return bool(model.jnt_limited[joint] or model.jnt_stiffness[joint] or model.dof_damping[dof]
                or model.dof_armature[dof] or model.dof_frictionloss[dof]
                or joint in model.actuator_trnid[on_joint, 0]
                or joint in model.eq_obj1id[couples] or joint in model.eq_obj2id[couples]
                or joint in model.wrap_objid[model.wrap_type == int(mujoco.mjtWrap.mjWRAP_JOINT)])


def _planar_locks(source: Compiled, joints: list[int]) -> Entry | None:
    """For two slides and a hinge that let a body move freely in a plane of the world's axes."""
    model, n = source.model, source.dimension
    slide, hinge = int(mujoco.mjtJoint.mjJNT_SLIDE), int(mujoco.mjtJoint.mjJNT_HINGE)
    if list(model.jnt_type[joints]) != [slide, slide, hinge]:
        return None
    directions = np.abs([source.vector(source.data.xaxis[joint]) for joint in joints])
    axes = directions.argmax(axis=1).tolist()
    if (len(set(axes)) < 3 or not np.allclose(directions, np.eye(3)[axes], atol=1e-6)
            or any(_is_used(model, joint) for joint in joints)):
        return None
    return {"axes": [axis for axis in range(n) if axis not in axes[:2]],
            "planes": [plane for plane in range(n * (n - 1) // 2) if plane != 2 - axes[2]]}


def _moments(source: Compiled, body: int) -> Doubles:
    inertia = source.model.body_inertia[body]
    frame = source.turn @ pose(source.data.xipos[body], source.data.ximat[body])
    principal = np.diag([*(inertia.sum() / 2 - inertia), source.model.body_mass[body]])
    return np.asarray(frame @ principal @ frame.T)


def _inertia(moments: Doubles) -> Doubles:
    """The tensor about the centre of mass."""
    spread = moments[:3, :3] - np.outer(moments[:3, 3], moments[:3, 3]) / moments[3, 3]
    return np.asarray(np.trace(spread) * np.eye(3) - spread)


def _is_slight(link: Link, beside: Link) -> bool:
    return bool(link.mass < _LENT_SHARE * beside.mass / 2 or np.trace(_inertia(link.moments))
                < _LENT_SHARE * np.trace(_inertia(beside.moments)) / 2)


def _move(moments: Doubles, giver: Link, taker: Link) -> None:
    """A giver that never moves has all that is asked of it."""
    if giver.kind == "dynamic":
        weight = giver.weight * moments[3, 3] / giver.mass
        giver.weight, taker.weight = giver.weight - weight, taker.weight + weight
        giver.moments = giver.moments - moments
    taker.moments = taker.moments + moments


def _is_slider(source: Compiled, link: Link) -> bool:
    return link.joint is not None and bool(
        source.model.jnt_type[link.joint] == mujoco.mjtJoint.mjJNT_SLIDE)


def _neutral(source: Compiled, link: Link, moments: Doubles) -> Doubles:
    """The part of some moments that moves alike on either side of a link's joint, as in Gautier and
    Khalil's base parameters. Across a slider it is the spread without the mass. Across a hinge it
    is as much as could lie on the axis, which is a Schur complement."""
    if _is_slider(source, link):
        return np.asarray(moments - np.outer(moments[3], moments[3]) / moments[3, 3])
    if link.joint is None or source.model.jnt_type[link.joint] != mujoco.mjtJoint.mjJNT_HINGE:
        return np.zeros((4, 4))
    line = np.array([[*source.vector(source.data.xanchor[link.joint]), 1],
                     [*source.vector(source.data.xaxis[link.joint]), 0]]).T
    blurred = moments + 1e-12 * moments[3, 3] * np.eye(4)  # a flat body's are singular
    return np.asarray(line @ np.linalg.solve(line.T @ np.linalg.solve(blurred, line), line.T))


def _slides_squarely(source: Compiled, link: Link) -> bool:
    """Whether only sliders lie between it and the world, at right angles to each other."""
    axes = []
    while link.base and _is_slider(source, link):
        axes.append(source.data.xaxis[link.joint])
        link = link.base
    return link.kind == "static" and np.allclose(np.inner(axes, axes), np.eye(len(axes)), atol=1e-6)


def _lend_mass(source: Compiled, links: list[Link]) -> None:
    """The engine judges a joint's spring and effort by its two bodies alone, so light links get a
    mass like their neighbours', in ways that leave the motion as it is."""
    lenders: dict[Link, Link] = {}
    for link in reversed(links):
        base, lender = link.base, lenders.get(link, link)
        if lender.mass and base and base.kind == "dynamic" and _is_slight(base, lender):
            _move(_LENT_SHARE * lender.moments, lender, base)
            lenders[base] = lender
    for link in links:
        if (base := link.base) is None or base.kind == "kinematic":
            continue
        if link in lenders and base not in lenders:
            like = base if base.kind == "dynamic" else lenders[link]
            _move(_NEUTRAL_SHARE * _neutral(source, link, like.moments), base, link)
        elif base in lenders and link not in lenders:
            _move(_NEUTRAL_SHARE * _neutral(source, link, link.moments), link, base)
        elif link.joint is None and link.mass < _LENT_SHARE * base.mass:
            _move(_LENT_SHARE * base.moments, base, link)
    for link in reversed(links):
        if link.base and link.base in lenders and _slides_squarely(source, link):
            link.armature = _NEUTRAL_SHARE * link.mass
            link.base.moments = link.base.moments + _NEUTRAL_SHARE * link.moments
            link.moments = (1 - _NEUTRAL_SHARE) * link.moments


def mass_keys(link: Link) -> Entry:
    to_local = np.linalg.inv(link.pose)
    moments = to_local @ link.moments @ to_local.T
    tensor = _inertia(moments)
    mass = max(link.mass, np.trace(tensor) / _MAX_SPREAD ** 2)
    keys = inertia_keys(mass, moments[:3, 3] / link.mass, tensor)
    gravity_scale = numbers(link.weight / link.mass)
    return keys if gravity_scale == 1 else keys | {"gravityScale": gravity_scale}
