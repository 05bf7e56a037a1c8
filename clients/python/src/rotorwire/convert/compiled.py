"""A model as MuJoCo has compiled it, at rest and with y up."""
import re
from collections.abc import Iterable
from pathlib import Path

import mujoco
import numpy as np

from ..errors import Invalid
from ..rotors import Doubles
from .poses import Z_UP, pose
from .result import Options, Report
from .urdf import read_urdf


class Compiled:
    """Bodies' own frames are turned like the world's, so what stood upright has no rotation."""

    def __init__(self, path: Path, options: Options) -> None:
        self.report = Report()
        self.dimension = options.dimension
        self.turn = np.eye(4) if options.up == "y" else Z_UP
        text = _read_xml(path)
        self.is_urdf = not re.match(r"\s*(<!DOCTYPE[^>]*>\s*)?<mujoco\b", text)
        try:
            spec = read_urdf(path, text, self.report) if self.is_urdf else _read_mjcf(path, text)
            spec.compiler.fusestatic = False
            if options.moving:
                _free_bases(spec)
            self.model = spec.compile()
        except Invalid:
            raise
        except ValueError as error:
            raise Invalid("; ".join(str(error).strip().splitlines())) from None
        self.name = spec.modelname
        self.data = mujoco.MjData(self.model)
        mujoco.mj_kinematics(self.model, self.data)

    def name_of(self, kind: str, index: int) -> str:
        """`kind` is an element of MJCF. One without a name is called by its number."""
        name = mujoco.mj_id2name(self.model, mujoco.mju_str2Type(kind), index)
        return str(name or f"{kind} {index}")

    def names_of(self, kind: str, indices: Iterable[int]) -> list[str]:
        return [self.name_of(kind, index) for index in indices]

    def is_enabled(self, flag: str) -> bool:
        bit = int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag}"))
        return not self.model.opt.disableflags & bit

    def vector(self, given: Doubles) -> Doubles:
        return np.asarray(self.turn[:3, :3] @ given)

    def frame(self, position: Doubles, rotation: Doubles) -> Doubles:
        return np.asarray(self.turn @ pose(position, rotation) @ self.turn.T)

    def body_pose(self, body: int) -> Doubles:
        return self.frame(self.data.xpos[body], self.data.xmat[body])

    def site_pose(self, site: int) -> Doubles:
        return self.frame(self.data.site_xpos[site], self.data.site_xmat[site])

    def geom_pose(self, geom: int) -> Doubles:
        """Its y axis is the geom's z, along which MuJoCo's capsules and cylinders lie."""
        placed = pose(self.data.geom_xpos[geom], self.data.geom_xmat[geom])
        return np.asarray(self.turn @ placed @ Z_UP.T)


def _read_xml(path: Path) -> str:
    """Without comments and declarations, whose rules ROS and MuJoCo do not enforce."""
    content = path.read_bytes()
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = content.decode("utf-16" if is_wide else "utf-8-sig", "replace").rstrip("\0\x1a")
    return re.sub(r"(?s)<!--.*?-->|<\?.*?\?>", lambda found: "\n" * found[0].count("\n"), text)


def _read_mjcf(path: Path, text: str) -> mujoco.MjSpec:
    """As if it were a file in the same folder, from which MuJoCo finds those that it names."""
    name = f"{path.absolute()}.xml"
    return mujoco.MjSpec.from_file(name, {name: text.encode()})


def _free_bases(spec: mujoco.MjSpec) -> None:
    for body in spec.worldbody.bodies:
        if not body.joints and not body.mocap:
            body.add_freejoint()
