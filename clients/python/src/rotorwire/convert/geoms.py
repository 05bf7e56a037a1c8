"""The shapes and colours of links."""
import mujoco
import numpy as np

from ..rotors import Doubles
from .compiled import Compiled
from .contacts import VISUAL, Contacts
from .hulls import MIN_SIZE, further_extent, hull_faces, hulls, sphere_points
from .links import Link
from .poses import Z_UP, color, numbers, placement, pose, relative, transform
from .result import Entry

_GEOM = mujoco.mjtGeom
_MARKER = {"ball": {"radius": 0.005}, "layer": VISUAL}
_DEFAULT_RGBA = [0.5, 0.5, 0.5, 1]
# With x and z exchanged, a height field's cells are cut along the same diagonal as MuJoCo's.
_QUARTER_TURN = pose(rotation=[[0, 0, 1], [0, 1, 0], [-1, 0, 0]])


def _mesh_points(model: mujoco.MjModel, geom: int) -> Doubles:
    mesh = model.geom_dataid[geom]
    points = model.mesh_vert[model.mesh_vertadr[mesh]:][:model.mesh_vertnum[mesh]]
    if model.mesh_graphadr[mesh] >= 0:
        points = points[np.unique(hull_faces(model, mesh))]
    return transform(Z_UP, points)


def _height_field(model: mujoco.MjModel, geom: int, further: int) -> Entry:
    field = model.hfield(model.geom_dataid[geom])
    half_extents = field.size[[1, 0]]
    spacing = [*2 * half_extents / (np.array(field.data.shape) - 1),
               *[2 * half_extents.min()] * further]
    return {"counts": [*field.data.shape, *[2] * further], "spacing": numbers(spacing),
            "heights": numbers(field.data.T.ravel() * field.size[2]) * 2 ** further}


def _hull_points(source: Compiled, geom: int) -> Doubles | None:
    """For a geom that the engine has no other shape for."""
    model, name = source.model, source.name_of("geom", geom)
    kind, size = model.geom_type[geom], model.geom_size[geom]
    if kind == _GEOM.mjGEOM_SDF:
        source.report.change("signed distance fields, replaced by their hulls", [name])
    if kind in (_GEOM.mjGEOM_MESH, _GEOM.mjGEOM_SDF):
        return _mesh_points(model, geom)
    if kind == _GEOM.mjGEOM_ELLIPSOID and np.ptp(size):
        source.report.note("ellipsoids, replaced by hulls", [name])
        return np.asarray(sphere_points() * size[[0, 2, 1]])
    return None


def _plain_shape(source: Compiled, geom: int) -> Entry:
    model, further = source.model, source.dimension - 3
    kind, given = _GEOM(model.geom_type[geom]), model.geom_size[geom]
    if kind == _GEOM.mjGEOM_PLANE:
        return {"halfSpace": {}}
    if kind == _GEOM.mjGEOM_HFIELD:
        return {"heightField": _height_field(model, geom, further)}
    used = {_GEOM.mjGEOM_SPHERE: 1, _GEOM.mjGEOM_CAPSULE: 2, _GEOM.mjGEOM_CYLINDER: 2}.get(kind, 3)
    if given[:used].min() < MIN_SIZE:
        source.report.note("geoms with a size below 1 mm, raised to that",
                           [source.name_of("geom", geom)])
    size = np.maximum(given, MIN_SIZE)
    radius, half_length, _ = numbers(size)
    if kind == _GEOM.mjGEOM_BOX:
        return {"box": {"halfExtents": numbers([*size[[0, 2, 1]],
                                                *[further_extent(size)] * further])}}
    if kind == _GEOM.mjGEOM_CAPSULE:
        return {"capsule": {"radius": radius, "halfLength": half_length}}
    if kind == _GEOM.mjGEOM_CYLINDER:
        return {"cylinder": {"radius": radius, "halfLength": half_length}}
    return {"ball": {"radius": radius}}


def _shapes(source: Compiled, link: Link, geoms: list[int]) -> list[Entry]:
    clouds = {geom: points for geom in geoms if (points := _hull_points(source, geom)) is not None}
    made = dict(zip(clouds, hulls(link.name, list(clouds.values()), source.dimension)))
    return [made.get(geom) or _plain_shape(source, geom) for geom in geoms]


def _rgba(model: mujoco.MjModel, geom: int) -> Doubles:
    material, own = model.geom_matid[geom], model.geom_rgba[geom]
    if material < 0 or list(own) != _DEFAULT_RGBA:
        return np.asarray(own)
    is_only_texture = model.mat_texid[material].max() >= 0 and model.mat_rgba[material].min() == 1
    return np.asarray(own if is_only_texture else model.mat_rgba[material])


def _color(model: mujoco.MjModel, geoms: list[int]) -> Entry:
    """That of the largest geom among those that MuJoCo's viewer shows."""
    chosen = max(geoms, key=lambda geom: (model.geom_group[geom] < 3, _rgba(model, geom)[3] > 0,
                                          model.geom_rbound[geom]))
    rgba = _rgba(model, chosen)
    return {} if list(rgba) == _DEFAULT_RGBA else {"color": color(rgba)}


def _shown_geoms(source: Compiled, contacts: Contacts, link: Link) -> list[int]:
    """The hull of a mesh that is only for show would hide the shapes that collide."""
    model = source.model
    solid = {model.geom_bodyid[geom] for geom in link.geoms if contacts.is_solid(geom)}
    hidden = [geom for geom in link.geoms if model.geom_type[geom] == _GEOM.mjGEOM_MESH
              and not contacts.is_solid(geom) and model.geom_bodyid[geom] in solid]
    source.report.note("meshes that are only for show, left out",
                       source.names_of("mesh", model.geom_dataid[hidden]))
    return [geom for geom in link.geoms if geom not in hidden]


def shape_keys(source: Compiled, contacts: Contacts, link: Link) -> Entry:
    """A body's pose, shape, layer, material and colour."""
    geoms = _shown_geoms(source, contacts, link)
    if not geoms:
        return placement(link.pose) | _MARKER
    keys = placement(link.pose) | _color(source.model, link.geoms)
    places = [placement(relative(link.pose, source.geom_pose(geom))) for geom in geoms]
    shapes = _shapes(source, link, geoms)
    surfaces = [contacts.keys(geom) for geom in geoms]
    if "heightField" in shapes[0]:
        keys |= placement(link.pose @ _QUARTER_TURN)
    if places == [{}]:
        return keys | surfaces[0] | shapes[0]
    shared = {key: value for key, value in surfaces[0].items()
              if all(surface.get(key) == value for surface in surfaces)}
    parts = [place | shape | {key: value for key, value in surface.items() if key not in shared}
             for place, shape, surface in zip(places, shapes, surfaces)]
    return keys | shared | {"compound": {"parts": parts}}


def lowest_point(source: Compiled) -> float:
    """The y below which no geom reaches, planes and height fields aside."""
    model, lowest = source.model, []
    for geom in range(model.ngeom):
        kind, placed = _GEOM(model.geom_type[geom]), source.geom_pose(geom)
        size, up = model.geom_size[geom], placed[1, :3]
        if kind in (_GEOM.mjGEOM_MESH, _GEOM.mjGEOM_SDF):
            reach = -(_mesh_points(model, geom) @ up).min()
        elif kind in (_GEOM.mjGEOM_SPHERE, _GEOM.mjGEOM_CAPSULE):
            reach = size[0] + (kind == _GEOM.mjGEOM_CAPSULE) * size[1] * abs(up[1])
        elif kind == _GEOM.mjGEOM_CYLINDER:
            reach = size[0] * np.hypot(up[0], up[2]) + size[1] * abs(up[1])
        elif kind in (_GEOM.mjGEOM_BOX, _GEOM.mjGEOM_ELLIPSOID):
            reach = np.linalg.norm(size[[0, 2, 1]] * up, 1 if kind == _GEOM.mjGEOM_BOX else 2)
        else:
            continue
        lowest.append(placed[1, 3] - reach)
    return float(min(lowest, default=0))
