"""Handing URDF to MuJoCo's compiler, which reads all but what is done here first.

It finds no mesh by a ROS path, reads few kinds of mesh, ignores mimic, gives no actuators, and
refuses the inertias that many files have.
"""
import copy
import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

import mujoco
import numpy as np

from ..errors import Invalid
from ..rotors import Doubles
from .hulls import hull_vertices
from .meshes import read_pieces
from .result import Report

_LINE = "line"
_NEXT_TO_NOTHING = 1e-12
"""In kg and kg m^2. MuJoCo lets no link move that has neither."""


def _cleaned(value: str) -> str:
    """Takes the default of a substitution that xacro has left, and commas between numbers."""
    value = re.sub(r"\$\(optenv \S+ ([^)]*)\)", r"\1", value)
    return re.sub(r"(?<=[\d.]),\s(?=\s*[-+.\d])", " ", value)


def _parse(text: str) -> Element:
    """Without namespaces, which many files use and do not declare. Elements keep their line."""
    builder, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: builder.start(
        tag, {key: _cleaned(value) for key, value in attributes.items()}
        | {_LINE: str(parser.CurrentLineNumber)})
    parser.EndElementHandler = builder.end
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise Invalid(f"the XML is damaged: {error}") from None
    return builder.close()


def _numbers(element: Element, key: str, default: list[float]) -> list[float]:
    try:
        values = [float(word) for word in element.get(key, "").split()] or default
    except ValueError:
        values = []
    if len(values) != len(default) or not np.isfinite(values).all():
        wanted = f"{len(default)} numbers" if len(default) > 1 else "a number"
        raise Invalid(f'line {element.get(_LINE)}: {key} must be {wanted}, but is '
                      f'"{element.get(key)}"')
    return values


def _find_mesh(urdf: Path, address: str) -> Path | None:
    """Looks in the file's folder and those above it, and drops ever more of the path's start,
    since a package's folder is often renamed or left out."""
    written = re.sub(r"^\w+://|^\$\(find ([^)]*)\)", r"\1", unquote(address).replace("\\", "/"))
    parts, folders = PurePosixPath(written).parts, urdf.absolute().parents
    tried = [folder.joinpath(*parts[start:]) for start in range(len(parts))
             for folder in (folders if start < len(parts) - 1 else folders[:1])]
    return next((path for path in tried if path.is_file()), None)


def _hulls(urdf: Path, mesh: Element, report: Report) -> list[Doubles]:
    address = mesh.get("filename", "")
    scale = _numbers(mesh, "scale", [1, 1, 1])
    try:
        if not (path := _find_mesh(urdf, address)):
            raise Invalid("is not in the file's folder or in one above it")
        return [hull_vertices(piece.points * scale) for piece in read_pieces(path, report)]
    except Invalid as error:
        raise Invalid(f'line {mesh.get(_LINE)}: the mesh "{address}" {error}') from None


def _replace_meshes(urdf: Path, link: Element, hulls: list[Doubles], report: Report) -> None:
    """Each object in a mesh becomes a shape of its own, whose file is its place in `hulls`."""
    for shape in [*link.findall("visual"), *link.findall("collision")]:
        if (mesh := shape.find("geometry/mesh")) is None:
            continue
        link.remove(shape)
        try:
            found = _hulls(urdf, mesh, report)
        except Invalid:
            if shape.tag == "collision":
                raise
            report.note("meshes for show that cannot be read, left out", [mesh.get("filename", "")])
            continue
        for points in found:
            mesh.attrib = {_LINE: mesh.attrib[_LINE], "filename": f"{len(hulls)}.stl"}
            link.append(copy.deepcopy(shape))
            hulls.append(points)


def _prepare_link(urdf: Path, link: Element, hulls: list[Doubles], report: Report) -> None:
    """Only a link that has nothing to collide with keeps its visuals."""
    name = link.get("name", "")
    if link.find("collision") is not None:
        for visual in link.findall("visual"):
            link.remove(visual)
            report.note("visuals of links that have collision shapes, left out", [name])
    _replace_meshes(urdf, link, hulls, report)
    for number, shape in enumerate([*link.findall("collision"), *link.findall("visual")]):
        shape.set("name", f"{name}/{number}")


def _add_colors(spec: mujoco.MjSpec, robot: Element) -> None:
    """Of each link's first visual, which may only name its material."""
    named = {each.get("name"): each for each in robot.findall(".//material[color]")}
    for link in robot.findall("link"):
        material = link.find("visual/material")
        if material is not None and material.find("color") is None:
            material = named.get(material.get("name"))
        for color in [] if material is None else material.findall("color"):
            for geom in spec.body(link.get("name")).geoms:
                geom.rgba = _numbers(color, "rgba", [0.5, 0.5, 0.5, 1])


def _take_bad_inertia(link: Element) -> bool:
    """Zeroes an inertia that no body could have, which for MuJoCo is to leave it out."""
    if (inertia := link.find("inertial/inertia")) is None:
        return False
    keys = [["i" + "".join(sorted(a + b)) for a in "xyz"] for b in "xyz"]
    low, middle, high = np.linalg.eigvalsh([[_numbers(inertia, key, [0])[0] for key in row]
                                            for row in keys])
    # One that is wrong by its rounding only is mended.
    excess = high - low - middle
    if low > _NEXT_TO_NOTHING and excess < 0.01 * high:
        for key in "ixx", "iyy", "izz":
            inertia.set(key, str(_numbers(inertia, key, [0])[0] + max(excess + 1e-9 * high, 0)))
        return False
    inertia.attrib |= {key: "0" for row in keys for key in row}
    return True


def _to_spec(robot: Element) -> mujoco.MjSpec:
    """Each element goes on a line of its own, by which an error's line in the file is found."""
    lines = []
    for element in robot.iter():
        lines.append(element.attrib.pop(_LINE, None))
        element.text = "\n"
    try:
        return mujoco.MjSpec.from_string(ElementTree.tostring(robot, "unicode"))
    except ValueError as error:
        raise ValueError(re.sub(r"(?<=, line )\d+", lambda line: str(lines[int(line[0]) - 1]),
                                str(error))) from None


def _take_inertias_from_shapes(spec: mujoco.MjSpec, names: list[str], report: Report) -> None:
    """At the mass and the centre of mass that the file gives."""
    names = [name for name in names if spec.body(name).mass > 0]
    if not names:
        return
    report.change("inertias that no body could have, taken from the shapes instead", names)
    trial = spec.copy()
    trial.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE
    for geom in trial.geoms:
        geom.density = 1000
    shaped = trial.compile()
    for name in names:
        body, like = spec.body(name), shaped.body(name)
        body.iquat = like.iquat
        body.inertia = body.mass * (like.inertia / like.mass if like.geomnum else np.full(3, 1e-4))


def _add_drives(spec: mujoco.MjSpec, robot: Element, report: Report) -> None:
    """A joint either follows another, or gets a motor whose control is its effort."""
    for joint in robot.findall("joint"):
        name, mimic = joint.get("name", ""), joint.find("mimic")
        if joint.get("type") == "spherical":
            spec.joint(name).range = 0, np.abs(spec.joint(name).range).max()
        if joint.get("type") not in ("revolute", "continuous", "prismatic"):
            continue
        if joint.get("type") == "continuous":
            spec.joint(name).limited = mujoco.mjtLimited.mjLIMITED_FALSE
        if joint.find("limit[@velocity]") is not None:
            report.note("limits to the speed of joints, left out", [name])
        if mimic is None:
            motor = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
            motor.gainprm[0] = 1
        elif spec.joint(mimic.get("joint", "")) is None:
            report.change("mimics of joints that are fixed or missing, left out", [name])
        else:
            follows = spec.add_equality(name=f"{name} mimic", type=mujoco.mjtEq.mjEQ_JOINT,
                                        name1=name, name2=mimic.get("joint"))
            follows.data[:5] = [*_numbers(mimic, "offset", [0]),
                                *_numbers(mimic, "multiplier", [1]), 0, 0, 0]


def read_urdf(path: Path, text: str, report: Report) -> mujoco.MjSpec:
    robot = _parse(text)
    if robot.tag != "robot":
        raise Invalid(f"the outermost element is <{robot.tag}>, but MJCF has <mujoco> and URDF has "
                      "<robot>")
    given = copy.deepcopy(robot)
    hulls: list[Doubles] = []
    for link in robot.findall("link"):
        _prepare_link(path, link, hulls, report)
    shapeless = [link.get("name", "") for link in robot.findall("link") if _take_bad_inertia(link)]
    report.note("elements that are not of URDF's links and joints, left out",
                [f"<{element.tag}>" for element in robot
                 if element.tag not in ("link", "joint", "material", "mujoco")])
    settings = robot
    for tag in "mujoco", "compiler":
        found = settings.find(tag)
        settings = ElementTree.SubElement(settings, tag) if found is None else found
    settings.attrib |= {"discardvisual": "false", "fusestatic": "false"}
    spec = _to_spec(robot)
    spec.compiler.boundmass = max(spec.compiler.boundmass, _NEXT_TO_NOTHING)
    spec.compiler.boundinertia = max(spec.compiler.boundinertia, _NEXT_TO_NOTHING)
    if not any(body.mass for body in spec.bodies):  # which is how scenery is marked
        spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE
    for mesh in spec.meshes:
        mesh.file, mesh.uservert = "", hulls[int(mesh.name)].ravel()
    _add_colors(spec, given)
    _add_drives(spec, given, report)
    _take_inertias_from_shapes(spec, shapeless, report)
    return spec
