"""The scene's joints, from the model's joints, tendons and equality constraints."""
import math

import mujoco
import numpy as np

from ..rotors import Doubles
from .compiled import Compiled
from .contacts import Contacts
from .links import Link, Links
from .poses import numbers, placement, pose, relative
from .result import Entry

_JOINT, _EQUALITY, _WRAP = mujoco.mjtJoint, mujoco.mjtEq, mujoco.mjtWrap


def _frame_around(axis: Doubles) -> Doubles:
    """A rotation whose first column is the axis."""
    second = np.cross(np.eye(3)[np.abs(axis).argmin()], axis)
    second /= np.linalg.norm(second)
    return np.stack([axis, second, np.cross(axis, second)], axis=1)


def _nonzero(**values: float) -> Entry:
    return {key: numbers(value, 0) for key, value in values.items() if value}


class Joints:
    def __init__(self, source: Compiled, links: Links, contacts: Contacts) -> None:
        self._source, self._links, self._contacts = source, links, contacts
        self.all: list[Entry] = []
        self.of_joint: dict[int, Entry] = {}
        self.of_tendon: dict[int, tuple[Entry, float]] = {}
        """With the tendon's length for each unit of the joint's position."""
        self._taken = set(source.names_of("joint", range(source.model.njnt)))
        for link in links.all:
            if link.base and link.joint is not None:
                self.of_joint[link.joint] = self._add_joint(link, link.base, link.joint)
            elif link.base:
                self._add(self._unique("weld", link.name), "weld",
                          self._mounts(link, link.base, link.pose, link.pose))
        for tendon in range(source.model.ntendon):
            self._add_tendon(tendon)
        for equality in range(source.model.neq):
            self._add_equality(equality)

    def _unique(self, kind: str, name: str) -> str:
        """MuJoCo lets a tendon or a constraint have the name of a joint."""
        while name in self._taken:
            name = f"{kind} {name}"
        self._taken.add(name)
        return name

    def _add(self, name: str, kind: str, keys: Entry) -> Entry:
        self.all.append({"id": len(self.all) + 1, "name": name, "kind": kind, **keys})
        return self.all[-1]

    def _mounts(self, link: Link, base: Link, on_link: Doubles, on_base: Doubles) -> Entry:
        return ({"body": link.id} | ({"base": base.id} if base.id else {})
                | ({"collide": True} if base.id and self._contacts.collide(link, base) else {})
                | {"onBody": placement(relative(link.pose, on_link)),
                   "onBase": placement(relative(base.pose, on_base))})

    def _add_joint(self, link: Link, base: Link, joint: int) -> Entry:
        """The base's mount is set back by `ref`, so that the position is MuJoCo's qpos."""
        source, model = self._source, self._source.model
        name, kind = source.name_of("joint", joint), _JOINT(model.jnt_type[joint])
        dof, place = model.jnt_dofadr[joint], model.jnt_qposadr[joint]
        anchor = source.vector(source.data.xanchor[joint])
        axes = _frame_around(source.vector(source.data.xaxis[joint]))
        keys = _nonzero(
            armature=model.dof_armature[dof] + link.armature, stiffness=model.jnt_stiffness[joint],
            damping=model.dof_damping[dof],
            maxForce=model.dof_frictionloss[dof] * source.is_enabled("FRICTIONLOSS"))
        is_limited = model.jnt_limited[joint] and source.is_enabled("LIMIT")
        lower, upper = numbers(model.jnt_range[joint])
        if kind == _JOINT.mjJNT_BALL:
            if is_limited and upper < math.pi:
                source.report.change("limits of ball joints, which hold for swing and for twist "
                                     "each, and not for both together", [name])
                keys |= {"upper": upper, "lowerTwist": -upper, "upperTwist": upper}
            mount = pose(anchor, axes)
            return self._add(name, "point", self._mounts(link, base, mount, mount) | keys)
        if is_limited:
            keys |= {"lower": lower, "upper": upper}
        if "stiffness" in keys:
            keys |= _nonzero(rest=model.qpos_spring[place])
        ref = model.qpos0[place]
        if kind == _JOINT.mjJNT_SLIDE:
            mount, back = pose(anchor, axes), pose([-ref, 0, 0])
            return self._add(name, "slider", self._mounts(link, base, mount, mount @ back) | keys)
        if abs(ref) > 3:  # the mounts alone cannot tell whole turns
            keys["position"] = numbers(ref)
        cos, sin = math.cos(ref), math.sin(ref)
        mount = pose(anchor, np.roll(axes, -1, axis=1))
        back = pose(rotation=[cos, sin, 0, -sin, cos, 0, 0, 0, 1])
        return self._add(name, "hinge", self._mounts(link, base, mount, mount @ back) | keys)

    def _coupling(self, follower: int, leader: int, ratio: float) -> Entry:
        return {"follower": self.of_joint[follower]["id"], "leader": self.of_joint[leader]["id"],
                "ratio": numbers(ratio)}

    def _path(self, tendon: int) -> tuple[list[int], list[float], list[int]]:
        """A fixed tendon's joints and their coefficients, or a straight one's two sites."""
        model = self._source.model
        path = slice(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
        kinds, ends, weights = model.wrap_type[path], model.wrap_objid[path], model.wrap_prm[path]
        counts = (kinds == int(_WRAP.mjWRAP_JOINT)) & (weights != 0)
        is_straight = list(kinds) == [int(_WRAP.mjWRAP_SITE)] * 2
        return ends[counts].tolist(), weights[counts].tolist(), ends.tolist() if is_straight else []

    def _add_tendon(self, tendon: int) -> None:
        source, model = self._source, self._source.model
        name = source.name_of("tendon", tendon)
        is_limited = model.tendon_limited[tendon] and source.is_enabled("LIMIT")
        stiffness, damping = model.tendon_stiffness[tendon], model.tendon_damping[tendon]
        pulled = model.actuator_trnid[model.actuator_trntype == int(mujoco.mjtTrn.mjTRN_TENDON), 0]
        if model.tendon_frictionloss[tendon] or model.tendon_armature[tendon]:
            source.report.change("friction and armature of tendons, left out", [name])
        joints, weights, sites = self._path(tendon)
        links = [self._links.of_body[body] for body in model.site_bodyid[sites]]
        if not (is_limited or stiffness or damping):
            if tendon not in pulled:
                source.report.note("tendons that exert no force of their own, left out", [name])
                return
            if len(joints) == 1:
                self.of_tendon[tendon] = self.of_joint[joints[0]], weights[0]
                return
        if len(set(joints)) == len(joints) == 2:
            kind, scale, rest_key = "tendon", weights[0], "rest"
            keys = self._coupling(joints[0], joints[1], -weights[1] / scale)
        elif len(set(links)) == 2:
            kind, scale, rest_key = "spring", 1.0, "length"
            keys = self._between(links, [source.site_pose(site) for site in sites])
        else:
            source.report.change("tendons that are not of two joints or two sites, left out",
                                 [name])
            return
        slack = model.tendon_lengthspring[tendon]
        if stiffness and slack[0] != slack[1]:
            source.report.change("springs of tendons with a dead band, left out", [name])
            stiffness = 0
        keys |= {"stiffness": numbers(stiffness * scale ** 2), rest_key: numbers(slack[0] / scale),
                 "damping": numbers(damping * scale ** 2)}
        if is_limited:
            keys["lower"], keys["upper"] = sorted(numbers(model.tendon_range[tendon] / scale))
        self.of_tendon[tendon] = self._add(self._unique("tendon", name), kind, keys), scale

    def _between(self, links: list[Link], frames: list[Doubles]) -> Entry:
        """The world can only be the base."""
        body = 0 if links[0].id else 1
        return self._mounts(links[body], links[1 - body], frames[body], frames[1 - body])

    def _add_equality(self, equality: int) -> None:
        source, model = self._source, self._source.model
        name, kind = source.name_of("equality", equality), _EQUALITY(model.eq_type[equality])
        first, second = int(model.eq_obj1id[equality]), int(model.eq_obj2id[equality])
        data = model.eq_data[equality]
        is_active = model.eq_active0[equality] and source.is_enabled("EQUALITY")
        state = {} if is_active else {"disabled": True}
        if kind in (_EQUALITY.mjEQ_CONNECT, _EQUALITY.mjEQ_WELD):
            bodies, frames = self._equality_frames(equality)
            links = [self._links.of_body[body] for body in bodies]
            is_weld = kind == _EQUALITY.mjEQ_WELD and data[10] != 0  # its torquescale
            if links[0] is not links[1]:
                self._add(self._unique("equality", name), "weld" if is_weld else "point",
                          self._between(links, frames) | state)
        elif kind == _EQUALITY.mjEQ_JOINT and second >= 0 and data[1] and not data[2:5].any():
            ref, leader_ref = model.qpos0[model.jnt_qposadr[[first, second]]]
            self._add(self._unique("equality", name), "gear", self._coupling(first, second, data[1])
                      | {"rest": numbers(ref + data[0] - data[1] * leader_ref)} | state)
        elif kind == _EQUALITY.mjEQ_JOINT and is_active and (second < 0 or not data[1:5].any()):
            held = numbers(model.qpos0[model.jnt_qposadr[first]] + data[0])
            self.of_joint[first] |= {"lower": held, "upper": held}
        elif kind == _EQUALITY.mjEQ_TENDON and second < 0 and len(self._path(first)[0]) == 2:
            (follower, leader), (scale, weight), _ = self._path(first)
            self._add(self._unique("equality", name), "gear",
                      self._coupling(follower, leader, -weight / scale)
                      | {"rest": numbers((model.tendon_length0[first] + data[0]) / scale)} | state)
        else:
            source.report.change("equality constraints that no joint can express, left out", [name])

    def _equality_frames(self, equality: int) -> tuple[list[int], list[Doubles]]:
        """The two bodies of a connect or a weld, and the frames on them that are to coincide."""
        source, model = self._source, self._source.model
        ends = [model.eq_obj1id[equality], model.eq_obj2id[equality]]
        if model.eq_objtype[equality] == mujoco.mjtObj.mjOBJ_SITE:
            return list(model.site_bodyid[ends]), [source.site_pose(site) for site in ends]
        data, rotation = model.eq_data[equality], np.eye(3).ravel()
        anchors = data[:3], data[3:6]
        if model.eq_type[equality] == _EQUALITY.mjEQ_WELD:
            anchors = anchors[1], anchors[0]
            mujoco.mju_quat2Mat(rotation, data[6:10] / np.linalg.norm(data[6:10]))
        return ends, [source.body_pose(ends[0]) @ source.frame(anchors[0], rotation),
                      source.body_pose(ends[1]) @ source.frame(anchors[1], np.eye(3))]
