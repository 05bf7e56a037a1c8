"""Actuators, as efforts on joints and as the inputs of seats.

A motor, a position servo and a velocity servo all have the force gain * control + b0 + b1 * length
+ b2 * velocity. The last three terms go into the joint's effort, spring and damper, where the
engine integrates them implicitly. What is left is an effort in proportion to the control.
"""
import math

import mujoco
import numpy as np

from .compiled import Compiled
from .joints import Joints
from .poses import numbers
from .result import Actuator, Entry

_TRANSMISSION = mujoco.mjtTrn
_INPUTS_A_SEAT = 32
_UNLIMITED = 1000.0
"""What a seat allows a control that has no range."""


def _target(source: Compiled, joints: Joints, actuator: int) -> tuple[Entry, float] | None:
    """The joint that it drives, and the actuator's length for each unit of that one's position."""
    model = source.model
    kind, index = model.actuator_trntype[actuator], int(model.actuator_trnid[actuator, 0])
    gear = float(model.actuator_gear[actuator, 0])
    if kind == _TRANSMISSION.mjTRN_TENDON and index in joints.of_tendon:
        joint, scale = joints.of_tendon[index]
        return joint, gear * scale
    if kind in (_TRANSMISSION.mjTRN_JOINT, _TRANSMISSION.mjTRN_JOINTINPARENT):
        if index in joints.of_joint and joints.of_joint[index]["kind"] != "point":
            return joints.of_joint[index], gear
    return None


def _is_linear(model: mujoco.MjModel, actuator: int) -> bool:
    """With a bias that a spring and a damper can stand for."""
    bias = model.actuator_biastype[actuator]
    return bool(model.actuator_gaintype[actuator] == mujoco.mjtGain.mjGAIN_FIXED
                and model.actuator_plugin[actuator] < 0
                and model.actuator_dyntype[actuator] in (
                    mujoco.mjtDyn.mjDYN_NONE, mujoco.mjtDyn.mjDYN_FILTER,
                    mujoco.mjtDyn.mjDYN_FILTEREXACT)
                and (bias == mujoco.mjtBias.mjBIAS_NONE or bias == mujoco.mjtBias.mjBIAS_AFFINE
                     and model.actuator_biasprm[actuator, 1:3].max() <= 0))


def _add_bias(joint: Entry, effort: float, stiffness: float, damping: float) -> None:
    if stiffness:
        rest, own = "length" if joint["kind"] == "spring" else "rest", joint.get("stiffness", 0)
        joint[rest] = numbers(joint.get(rest, 0) * own / (own + stiffness))
    for key, added in ("effort", effort), ("stiffness", stiffness), ("damping", damping):
        if added:
            joint[key] = numbers(joint.get(key, 0) + added, 0)


def _force_range(model: mujoco.MjModel, actuator: int, gear: float) -> tuple[float, float]:
    """Its own, and that of the joint that it drives."""
    ranges = [[-math.inf, math.inf]]
    if model.actuator_forcelimited[actuator]:
        ranges.append(model.actuator_forcerange[actuator])
    joint = model.actuator_trnid[actuator, 0]
    if (model.actuator_trntype[actuator] != _TRANSMISSION.mjTRN_TENDON
            and model.jnt_actfrclimited[joint] and gear):
        ranges.append(sorted(model.jnt_actfrcrange[joint] / gear))
    return max(low for low, _ in ranges), min(high for _, high in ranges)


def _convert(source: Compiled, actuator: int, joint: Entry, gear: float) -> Actuator:
    model, name = source.model, source.name_of("actuator", actuator)
    gain = model.actuator_gainprm[actuator, 0]
    bias = model.actuator_biasprm[actuator, :3] * bool(model.actuator_biastype[actuator])
    _add_bias(joint, gear * bias[0], -gear ** 2 * bias[1], -gear ** 2 * bias[2])
    if model.actuator_dyntype[actuator] != mujoco.mjtDyn.mjDYN_NONE:
        source.report.change("filters of actuators, left out", [name])
    controls = np.array([-math.inf, math.inf])
    if model.actuator_ctrllimited[actuator] and source.is_enabled("CLAMPCTRL"):
        controls = model.actuator_ctrlrange[actuator]
    forces = np.array(_force_range(model, actuator, gear))
    if bias[1:].any() and np.isfinite(forces).any():
        source.report.change("limits to the force of servos, left out", [name])
    elif gain:
        controls = np.clip(controls, *sorted((forces - bias[0]) / gain))
    return Actuator(name, joint["name"], numbers(gear * gain, 0), *numbers(controls))


def convert_actuators(source: Compiled, joints: Joints) -> list[Actuator]:
    converted = []
    for actuator in range(source.model.nu * source.is_enabled("ACTUATION")):
        target = _target(source, joints, actuator)
        if target and _is_linear(source.model, actuator):
            converted.append(_convert(source, actuator, *target))
        else:
            source.report.change("actuators that no joint can express, left out",
                                 [source.name_of("actuator", actuator)])
    return converted


def seats(actuators: list[Actuator], joints: Joints) -> list[Entry]:
    """A seat's range must include 0."""
    ids = {joint["name"]: joint["id"] for joint in joints.all}
    inputs = [{"name": each.name, "joint": ids[each.joint], "effort": each.gear,
               "min": min(each.low, 0) if math.isfinite(each.low) else -_UNLIMITED,
               "max": max(each.high, 0) if math.isfinite(each.high) else _UNLIMITED}
              for each in actuators]
    return [{"name": f"actuators {1 + start // _INPUTS_A_SEAT}" if start else "actuators",
             "timeout": 0, "inputs": inputs[start:start + _INPUTS_A_SEAT]}
            for start in range(0, len(inputs), _INPUTS_A_SEAT)]
