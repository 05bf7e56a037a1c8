"""Reading files of triangles, with trimesh."""
from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BytesIO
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
    rgba = np.asarray(getattr(mesh.visual, "material", mesh.visual).main_color)
    return None if np.array_equal(rgba, trimesh.visual.DEFAULT_COLOR) else color(rgba / 255)


def _objects(path: Path) -> Iterator[tuple[str, Doubles, str | None]]:
    """The name, the triangles and the colour of each."""
    content, kind = path.read_bytes(), path.suffix[1:].lower()
    if kind in ("obj", "stl") and b"\0" not in content:  # text, of which trimesh would skip lines
        content = b"\n".join(map(bytes.strip, content.removeprefix(BOM_UTF8).splitlines()))
    scene = trimesh.load_scene(BytesIO(content), kind, trimesh.resolvers.FilePathResolver(path),
                               process=False, split_objects=True, group_material=False)
    for node in scene.graph.nodes_geometry:
        placed, name = scene.graph[node]
        mesh = scene.geometry[name]
        if not isinstance(mesh, trimesh.Trimesh):
            yield str(node), np.zeros((0, 3, 3)), None
        elif np.isfinite(mesh.triangles).all():
            yield str(node), transform(placed, mesh.triangles), _color(mesh)
        else:
            raise ValueError(f'"{node}" has a coordinate that is no finite number')


def read_pieces(path: Path, report: Report) -> list[Piece]:
    try:
        objects = list(_objects(path))
    except ModuleNotFoundError:
        raise
    except FileNotFoundError as error:
        raise Invalid(f"needs the file {error.filename or error}, which is missing") from None
    except Exception as error:  # its readers fail in many ways on a damaged file
        raise Invalid(f"cannot be read as {path.suffix[1:].upper()}: "
                      f"{str(error) or 'its parts do not agree'}") from None
    pieces = []
    for name, triangles, shade in objects:
        triangles = triangles[trimesh.triangles.area(triangles) > 0]
        if len(triangles):
            points, corners = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
            pieces.append(Piece(name, points, corners.reshape(-1, 3), shade))
        else:
            report.change("objects without a surface, left out", [name])
    if not pieces:
        raise Invalid("has no triangles with an area, or is damaged or compressed")
    return pieces
