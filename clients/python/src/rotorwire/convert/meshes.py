"""Reading files of triangles, with trimesh."""
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh
from numpy.typing import NDArray

from ..errors import Invalid
from ..rotors import Doubles
from .poses import color, transform
from .result import Report


class Piece(NamedTuple):
    """One of a file's objects, in the file's frame."""

    name: str
    points: Doubles
    triangles: NDArray[np.intp]
    color: str | None


def _color(mesh: trimesh.Trimesh) -> str | None:
    visual = getattr(mesh.visual, "material", mesh.visual)
    return color(np.asarray(visual.main_color) / 255) if mesh.visual.defined else None


def read_pieces(path: Path, report: Report) -> list[Piece]:
    try:
        scene = trimesh.load_scene(path, process=False, split_objects=True, group_material=False)
    except ModuleNotFoundError:
        raise
    except Exception as error:  # its readers fail in many ways on a damaged file
        raise Invalid(f"cannot be read as {path.suffix[1:].upper()}: {error}") from None
    pieces = []
    for node in scene.graph.nodes_geometry:
        placed, name = scene.graph[node]
        mesh = scene.geometry[name]
        if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces):
            points, corners = np.unique(mesh.triangles.reshape(-1, 3), axis=0, return_inverse=True)
            pieces.append(Piece(str(node), transform(placed, points), corners.reshape(-1, 3),
                                _color(mesh)))
        else:
            report.note("objects without triangles, left out", [str(node)])
    if not pieces:
        raise Invalid("has no triangles")
    return pieces
