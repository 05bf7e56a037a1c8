"""Runs a model in MuJoCo and in rotorwire, and compares the two.

As a program, it prints how far their joints are apart after 0.1 s in the air, for the given files
or else for Gymnasium's models.
"""
import itertools
import re
import sys
import warnings
from pathlib import Path

import gymnasium
import mujoco
import numpy as np

import rotorwire

GYMNASIUM = Path(gymnasium.__file__).parent / "envs/mujoco/assets"


def y_up(vectors):
    return np.asarray(vectors)[..., [0, 2, 1]] * [1, 1, -1]


def load(path, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rotorwire.ModelWarning)
        return rotorwire.load(path, **options)


def read(path):
    """By MuJoCo alone, which must be told to keep the folders in a URDF's paths."""
    if Path(path).suffix != ".urdf":
        return mujoco.MjModel.from_xml_path(str(path))
    settings = (f'<mujoco><compiler strippath="false" fusestatic="false" '
                f'meshdir="{Path(path).absolute().parent}"/></mujoco></robot>')
    numbers = itertools.count()  # it warns of every shape without a name
    text = re.sub("<(collision|visual)>", lambda tag: f'<{tag[1]} name="{next(numbers)}">',
                  Path(path).read_text())
    return mujoco.MjModel.from_xml_string(text.replace("</robot>", settings))


def refine(model, timestep=1e-4):
    """Takes out the error of MuJoCo's own steps, and the softness of its constraints."""
    model.opt.timestep = timestep
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_RK4
    for prefix, suffix in ("eq", ""), ("jnt", ""), ("dof", ""), ("tendon", "_lim"):
        getattr(model, f"{prefix}_solref{suffix}")[:] = 2 * timestep, 1
        getattr(model, f"{prefix}_solimp{suffix}")[:, :2] = 0.9999
    return model


class Pair:
    """Both at the same state, with nothing to touch."""

    def __init__(self, model, scene):
        self.model, self.data, self.scene = model, mujoco.MjData(model), scene
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
        model.opt.density = model.opt.viscosity = 0
        pairs = itertools.combinations_with_replacement(["default", *scene["layers"]], 2)
        apart = [{"a": a, "b": b, "collide": False} for a, b in pairs]
        self.world = rotorwire.Local(scene | {"layerRules": apart}, threads=1)
        named = {model.joint(index).name for index in range(model.njnt)}
        self.joints = [joint["name"] for joint in scene["joints"]
                       if joint["kind"] in ("hinge", "slider") and joint["name"] in named]

    def center_joints(self):
        """Away from their limits, which in MuJoCo are soft."""
        for joint in map(self.model.joint, self.joints):
            if joint.limited:
                self.data.qpos[joint.qposadr] = joint.range.mean()
                self.world.change_joint(joint.name, position=joint.range.mean())

    def run(self, controls=(), seconds=0.1):
        """`controls` are those of the scene's actuators, which for URDF are torques."""
        if self.model.nu:
            self.data.ctrl[:] = controls
        else:
            for actuator, control in zip(self.scene.actuators, controls):
                self.data.joint(actuator.joint).qfrc_applied = control
        for place, seat in enumerate(self.scene["seats"]):
            self.world.input(controls[32 * place:32 * place + 32], seat=seat["name"])
        start = self.positions()
        mujoco.mj_step(self.model, self.data, round(seconds / self.model.opt.timestep))
        mujoco.mj_kinematics(self.model, self.data)
        self.state = self.world.step(round(self.data.time * self.scene["tickRate"]))
        self.travel = np.abs(self.positions() - start).max(initial=0)

    def positions(self):
        return np.array([self.data.joint(name).qpos[0] for name in self.joints])

    def joint_error(self):
        ours = {joint.name: joint.position for joint in self.state.message.joints}
        return np.abs([ours[name] for name in self.joints] - self.positions()).max(initial=0)

    def pose_error(self):
        """The largest in any body's position, or in an entry of its rotation matrix."""
        errors = []
        for body, frame in enumerate(self.scene.frames.values(), 1):
            row = self.state.row(frame.body)
            turn = rotorwire.rotor_to_matrix(self.state.rotors[row])[:3, :3]
            errors += [*self.state.positions[row, :3] + turn @ frame.position
                       - y_up(self.data.xpos[body]),
                       *np.ravel(turn @ rotorwire.rotor_to_matrix(frame.rotor)
                                 - y_up(y_up(self.data.xmat[body].reshape(3, 3)).T).T)]
        return np.abs(errors).max()


def random_controls(pair, strength, seed):
    """A fraction of each range. For URDF, where that is vast, 1 gives 100 rad/s^2."""
    draws = np.random.default_rng(seed).uniform(-strength, strength, len(pair.scene.actuators))
    if pair.model.nu:
        return draws * pair.model.actuator_ctrlrange[:, 1]
    return draws * [100 / pair.model.joint(each.joint).invweight0[0]
                    for each in pair.scene.actuators]


def compare(path, strength, seed, is_refined=False, **options):
    model, scene = read(path), load(path, **options)
    if is_refined:
        scene.update(substeps=max(scene["substeps"], 20), maxSubsteps=0)
    pair = Pair(refine(model) if is_refined else model, scene)
    pair.center_joints()
    pair.run(random_controls(pair, strength, seed))
    return pair


if __name__ == "__main__":
    print("The worst of five seeds, in rad, at 30% of the torques.")
    print(f"{'':30}{'travel':>8}{'as published':>14}{'refined':>10}")
    for file in map(Path, sys.argv[1:] or sorted(GYMNASIUM.glob("*.xml"))):
        published, refined = ([compare(file, 0.3, seed, fine) for seed in range(5)]
                              for fine in (False, True))
        print(f"{file.name:30}{max(pair.travel for pair in published):8.2f}"
              f"{max(pair.joint_error() for pair in published):14.1e}"
              f"{max(pair.joint_error() for pair in refined):10.1e}")
