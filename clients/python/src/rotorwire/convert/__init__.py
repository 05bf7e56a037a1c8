"""Making scenes from the models of other programs. `python -m rotorwire.convert` writes them."""
import math
import os
import warnings
from collections.abc import Collection
from pathlib import Path

from ..errors import Error, Invalid
from .result import Actuator, Frame, Model, ModelWarning, Options

__all__ = ["Actuator", "Frame", "Model", "ModelWarning", "load"]

ROBOT_SUFFIXES = (".xml", ".mjcf", ".urdf")
MESH_SUFFIXES = (".gltf", ".glb", ".obj", ".stl", ".ply", ".dae")
UP_AXES = ("y", "z")
DIMENSIONS = range(3, 7)


def load(path: str | os.PathLike[str], *, dimension: int = 3, moving: bool = False,
         floor: bool = False, up: str | None = None, keep: Collection[str] = (),
         scale: float | None = None, mass: float | None = None) -> Model:
    """The scene for a model in MJCF or URDF, or for a mesh in glTF, OBJ, STL, PLY or COLLADA.

    `dimension` lifts it. `moving` frees a mesh or a robot's base, and `floor` puts a floor under
    it. `up` is the file's upward axis. `keep` names bodies that are fixed to their parents, and are
    not to be merged into them. `scale` and `mass` are for meshes. What is left out and changes the
    motion is reported as a ModelWarning.
    """
    options = Options(dimension, moving, floor, up, [keep] if isinstance(keep, str) else [*keep],
                      scale, mass)
    model = convert(Path(path), options)
    if model.changes:
        warnings.warn("\n  ".join([f"{os.fspath(path)}:", *model.changes]), ModelWarning, 2)
    return model


def check(path: Path, options: Options) -> None:
    if options.dimension not in DIMENSIONS:
        raise Invalid(f"dimension must be from {DIMENSIONS[0]} to {DIMENSIONS[-1]}, but is "
                      f"{options.dimension!r}")
    if options.up not in (None, *UP_AXES):
        raise Invalid(f'up must be "y" or "z", but is {options.up!r}')
    is_robot = path.suffix.lower() in ROBOT_SUFFIXES
    for name, value in ("scale", options.scale), ("mass", options.mass):
        if value is not None and is_robot:
            raise Invalid(f"{name} is for meshes, and not for MJCF or URDF")
        if value is not None and not 0 < value < math.inf:
            raise Invalid(f"{name} must be above 0, but is {value}")
    if options.mass and not options.moving:
        raise Invalid("mass is for a mesh that is moving")
    if options.keep and not is_robot:
        raise Invalid("keep is for MJCF and URDF, and not for meshes")


def convert(path: Path, options: Options) -> Model:
    check(path, options)
    try:
        if path.suffix.lower() == ".xacro":
            raise Invalid("this is a template; make a URDF file of it with ROS's xacro first")
        if path.suffix.lower() not in ROBOT_SUFFIXES + MESH_SUFFIXES:
            raise Invalid(f"the name must end in {', '.join(ROBOT_SUFFIXES + MESH_SUFFIXES)}")
        with path.open("rb") as file:
            if not file.read(1):
                raise Invalid("the file is empty")
        if path.suffix.lower() in ROBOT_SUFFIXES:
            from .robot import convert_robot
            return convert_robot(path, options)
        from .prop import convert_mesh
        return convert_mesh(path, options)
    except ModuleNotFoundError as error:
        raise Error(f"{path}: converting needs the package {error.name}, which comes with the "
                    'extra "models" of rotorwire') from None
    except Invalid as error:
        raise Invalid(f"{path}: {error}") from None
