"""Gymnasium's models as scenes: flattened to 2D, as they are, or with legs along further axes."""
import copy
import math
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from .arrays import padded, rotor_length
from .convert import load
from .errors import Error, Invalid
from .rotors import Doubles, rotor_from_matrix, rotor_to_matrix

X, Y, Z = 0, 1, 2
AXIS_NAMES = "xyzwvu"
# In seconds. With 10 ms, an Ant that pushes with one foot rises without tilting.
_LONGEST_SUBSTEP = 0.005

Entry = dict[str, Any]
File = str | os.PathLike[str]


def _find(file: File) -> Path:
    """As in Gymnasium, a bare name is one of its own models."""
    if os.path.dirname(file):
        return Path(file).expanduser()
    gymnasium = find_spec("gymnasium")
    if not gymnasium or not gymnasium.origin:
        raise Error(f'{os.fspath(file)} comes with Gymnasium; install the extra "gymnasium" of '
                    "rotorwire")
    return Path(gymnasium.origin).parent / "envs/mujoco/assets" / file


def parts_of(body: Entry) -> list[Entry]:
    if "compound" in body:
        return list(body["compound"]["parts"])
    return [{key: value for key, value in body.items() if key not in ("position", "rotor")}]


def pose_of(placed: Entry, n: int) -> tuple[Doubles, Doubles]:
    """Its position, and its axes as columns."""
    return (padded(placed.get("position", []), n).astype(float),
            rotor_to_matrix(padded(placed.get("rotor", [1]), rotor_length(n))))


def _turn(n: int, start: int, end: int, angle: float) -> Doubles:
    """Takes one axis toward another."""
    matrix = np.eye(n)
    matrix[[start, end], [start, end]] = np.cos(angle)
    matrix[end, start], matrix[start, end] = np.sin(angle), -np.sin(angle)
    return matrix


def _turned(placed: Entry, turn: Doubles, about: Doubles | float = 0) -> Entry:
    position, axes = pose_of(placed, len(turn))
    return placed | {"position": (turn @ (position - about) + about).tolist(),
                     "rotor": rotor_from_matrix(turn @ axes).tolist()}


class RobotModel:
    """One tree of hinges and sliders on a base that is free, or free in the xy plane.

    `links` are the scene's moving bodies, the base first. `joints` are in the order of MuJoCo's
    qpos, and each one's position is that of MuJoCo times its entry of `signs`.
    """

    def __init__(self, file: File, dimension: int, is_planar: bool) -> None:
        least = 2 if is_planar else 3
        if not least <= dimension <= len(AXIS_NAMES):
            raise ValueError(f"this robot's dimension must be from {least} to {len(AXIS_NAMES)}, "
                             f"but is {dimension}")
        self.path = _find(file)
        loaded = load(self.path, dimension=max(dimension, 3))
        import mujoco  # which `load` has found

        model = mujoco.MjModel.from_xml_path(str(self.path))
        self.scene = {key: value for key, value in loaded.items() if key != "seats"}
        self.links = [body for body in loaded["bodies"] if body.get("kind", "dynamic") == "dynamic"]
        self.joints = [joint for joint in loaded["joints"] if joint["kind"] in ("hinge", "slider")]
        self._check(model, is_planar, loaded.actuators)
        self.timestep = float(model.opt.timestep)
        # A fixed step, as in MuJoCo. The converter lets the engine take far more, for accuracy.
        substeps = math.ceil(1 / loaded["tickRate"] / min(self.timestep, _LONGEST_SUBSTEP) - 1e-3)
        self.scene |= {"substeps": substeps, "maxSubsteps": substeps}
        self.qpos0: Doubles = model.qpos0.copy()
        self.signs = np.ones(len(self.joints))
        self.motors = [(each.joint, each.gear) for each in loaded.actuators]
        # The converter merges some of the model's bodies. These tell, by the name of a link, which
        # of them each of its parts came from. They count from 0, without the world.
        self.body_count = model.nbody - 1
        self.owners: dict[str, list[int]] = {link["name"]: [] for link in self.links}
        for body, frame in enumerate(loaded.frames.values()):
            self.owners.get(frame.body, []).extend([body] * model.body_geomnum[body + 1])
        if dimension == 2:
            self._flatten()
        elif dimension > 3 and not is_planar:
            self._add_legs(dimension)

    def _check(self, model: Any, is_planar: bool, actuators: list[Any]) -> None:
        if is_planar:
            has_base = ("locked" in self.links[0] if self.links else False) and (
                np.array_equal(model.jnt_axis[:3], np.eye(3)[[0, 2, 1]])
                and not model.jnt_pos[2].any() and "rotor" not in self.links[0])
        else:
            has_base = model.njnt > 0 and model.jnt_type[0] == 0
        if not has_base or model.nq != (3 if is_planar else 7) + len(self.joints):
            base = "slides along x and z and a hinge about y" if is_planar else "a free joint"
            raise Invalid(f"{self.path}: the first body must have {base}, and all other joints "
                          "must be hinges or slides")
        names = [joint["name"] for joint in self.joints]
        if not actuators or any((each.low, each.high) != (-1, 1) or each.joint not in names
                                for each in actuators):
            raise Invalid(f"{self.path}: it needs actuators, each on a joint and with a ctrlrange "
                          "from -1 to 1")

    def _flatten(self) -> None:
        self.scene |= {"dimension": 2, "gravity": self.scene["gravity"][:2]}
        for body in self.scene["bodies"]:
            for part in body.get("compound", {}).get("parts", []):
                self._flatten_pose(part, Y)
            if "rotor" in body or any(not {"ball", "capsule", "halfSpace"} & set(part)
                                      for part in parts_of(body)):
                raise self._not_flat()
            self._flatten_pose(body, Y)
            del body["rotor"]
            body.pop("locked", None)
            if "inertia" in body:
                body |= {"centerOfMass": body["centerOfMass"][:2], "inertia": body["inertia"][:1]}
        for index, joint in enumerate(self.joints):
            sign = pose_of(joint["onBody"], 3)[1][Z, Z]
            if joint["kind"] != "hinge" or abs(sign) < 1 - 1e-6:
                raise self._not_flat()
            self._flatten_pose(joint["onBody"], X)
            self._flatten_pose(joint["onBase"], X)
            if sign < 0:  # in 2D, every hinge turns x toward y
                self.signs[index] = -1
                mirrors = {"lower": "upper", "upper": "lower", "rest": "rest", "effort": "effort",
                           "position": "position"}
                joint |= {mirrors[key]: -joint.pop(key) for key in mirrors if key in joint}
        if len(self.joints) < len(self.scene["joints"]):
            raise self._not_flat()

    def _flatten_pose(self, placed: Entry, kept_axis: int) -> None:
        position, axes = pose_of(placed, 3)
        if abs(position[Z]) + abs(axes[Z, kept_axis]) > 1e-6:
            raise self._not_flat()
        angle = np.arctan2(axes[Y, kept_axis], axes[X, kept_axis]) - kept_axis * np.pi / 2
        placed |= {"position": position[:2].tolist(),
                   "rotor": rotor_from_matrix(_turn(2, X, Y, angle)).tolist()}

    def _not_flat(self) -> Invalid:
        return Invalid(f"{self.path}: only balls, capsules and hinges in one plane can be made 2D; "
                       "give dimension=3")

    def _add_legs(self, n: int) -> None:
        """Two copies of the first leg for each further axis, whose hips swing along x."""
        torso = self.links[0]
        if ([joint["base"] for joint in self.joints[:2]] != [link["id"] for link in self.links[:2]]
                or self.owners[torso["name"]][:2] != [0, 1] or "rotor" in torso):
            raise Invalid(f"{self.path}: only a robot with legs like the Ant's can get more")
        # Each keeps its mass, which the engine spreads over the shape that it has in n dimensions.
        for link in self.links:
            del link["centerOfMass"], link["inertia"]
        hip = pose_of(self.joints[0]["onBase"], n)[0]
        onto_z = _turn(n, X, Z, np.pi / 2 - np.arctan2(hip[Z], hip[X]))
        for axis in range(3, n):
            for sign, mark in (1, "+"), (-1, "-"):
                self._add_leg(_turn(n, Z, axis, sign * np.pi / 2) @ onto_z, mark + AXIS_NAMES[axis])

    def _add_leg(self, turn: Doubles, direction: str) -> None:
        """Like the others, it has a stub on the torso, a thigh of the same size, and a shin."""
        torso = base = self.links[0]
        parts = torso["compound"]["parts"]
        parts.append(_turned(parts[1], turn))
        torso["mass"] += self.links[1]["mass"]
        self._add_owner(torso)
        for index, (link_name, joint_name) in enumerate([("thigh", "hip"), ("shin", "ankle")]):
            link = _turned(copy.deepcopy(self.links[1 + index]), turn, pose_of(torso, len(turn))[0])
            link |= {"id": 1 + len(self.scene["bodies"]), "name": f"{link_name}_{direction}"}
            joint = self.joints[index] | {
                "id": 1 + len(self.scene["joints"]), "name": f"{joint_name}_{direction}",
                "body": link["id"], "base": base["id"]}
            if base is torso:
                joint["onBase"] = _turned(joint["onBase"], turn)
            self.motors.append((joint["name"], dict(self.motors)[self.joints[index]["name"]]))
            for entries, entry in ((self.scene["bodies"], link), (self.links, link),
                                   (self.scene["joints"], joint), (self.joints, joint)):
                entries.append(entry)
            self._add_owner(link)
            self.qpos0 = np.append(self.qpos0, self.qpos0[7 + index])
            self.signs = np.append(self.signs, 1)
            base = link

    def _add_owner(self, link: Entry) -> None:
        self.owners.setdefault(link["name"], []).append(self.body_count)
        self.body_count += 1
