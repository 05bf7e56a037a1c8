"""The scene for a model in MJCF or URDF."""
import math
from fractions import Fraction
from pathlib import Path

import mujoco
import numpy as np

from ..rotors import Doubles, rotor_from_matrix
from .actuators import convert_actuators, seats
from .compiled import Compiled
from .contacts import Contacts
from .geoms import lowest_point, shape_keys
from .joints import Joints
from .links import Link, Links, mass_keys
from .poses import Z_UP, floor, numbers, relative
from .result import Entry, Frame, Model, Options, short_name

_MAX_TICK_RATE = 1000
_MAX_SUBSTEPS = 64
# In seconds. The engine's substep is much like MuJoCo's Euler step, and follows it best at the same
# length. A longer one it would divide, unless told not to. Runge-Kutta's is far more exact.
_LONGEST_UNDIVIDED_STEP = 1 / 400
_SUBSTEP_FOR_RK4 = 1 / 8000


def _timing(source: Compiled) -> Entry:
    """The lowest rate at which the timestep is a whole number of ticks, if there is one."""
    timestep = source.model.opt.timestep
    ticks = Fraction(timestep).limit_denominator(_MAX_TICK_RATE)
    rate = ticks.denominator
    if not math.isclose(ticks, timestep, rel_tol=1e-3):
        rate = min(max(round(1 / timestep), 1), _MAX_TICK_RATE)
    if not math.isclose(rate * timestep, 1, rel_tol=1e-3):
        source.report.note("a timestep is not one tick", [f"it is {rate * timestep:.4g}"])
    is_rk4 = source.model.opt.integrator == mujoco.mjtIntegrator.mjINT_RK4
    longest = min(timestep, _SUBSTEP_FOR_RK4) if is_rk4 else timestep
    substeps = min(math.ceil(1 / rate / longest - 1e-3), _MAX_SUBSTEPS)
    bound = {"maxSubsteps": substeps} if longest > _LONGEST_UNDIVIDED_STEP else {}
    return {"tickRate": rate, "substeps": substeps} | bound


def _body(source: Compiled, contacts: Contacts, link: Link) -> Entry:
    keys = mass_keys(link) if link.kind == "dynamic" else {"kind": link.kind}
    return ({"id": link.id, "name": link.name} | keys
            | ({"locked": link.locked} if link.locked else {}) | shape_keys(source, contacts, link))


def _frame(link: Link, placed: Doubles) -> Frame:
    local = relative(link.pose, placed)
    return Frame(link.name, numbers(local[:3, 3]), numbers(rotor_from_matrix(local[:3, :3])))


def _report_the_rest(source: Compiled) -> None:
    model, report = source.model, source.report
    report.change("forces of the surrounding fluid, left out",
                  [name for name in ("density", "viscosity") if getattr(model.opt, name)])
    report.change("flexes, left out", source.names_of("flex", range(model.nflex)))
    report.change("plugins, left out", source.names_of("plugin", range(model.nplugin)))
    report.change("torsional and rolling friction, left out",
                  source.names_of("geom", np.flatnonzero(model.geom_condim > 3)))
    dofs = model.jnt_dofadr
    resists = (model.jnt_stiffness + model.dof_damping[dofs] + model.dof_armature[dofs]
               + model.dof_frictionloss[dofs]) > 0
    is_free = model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)
    report.change("springs, damping, friction and armature of free joints, left out",
                  source.names_of("joint", np.flatnonzero(resists & is_free)))
    report.note("margins of geoms, left out",
                source.names_of("geom", np.flatnonzero(model.geom_margin)))
    for kind, plural, count in [
            ("sensor", "sensors", model.nsensor), ("key", "keyframes", model.nkey),
            ("camera", "cameras", model.ncam), ("light", "lights", model.nlight),
            ("texture", "textures", model.ntex), ("skin", "skins", model.nskin)]:
        report.note(f"{plural}, left out", source.names_of(kind, range(count)))


def convert_robot(path: Path, options: Options) -> Model:
    source = Compiled(path, options)
    model = source.model
    links = Links(source, options.keep)
    contacts = Contacts(source, links)
    joints = Joints(source, links, contacts)
    bodies = [_body(source, contacts, link) for link in links.all]
    if options.floor:
        bodies.append(floor(lowest_point(source)) | {"material": contacts.floor_material()})
    # URDF has no gravity of its own, and so gets MuJoCo's, whichever axis is up.
    gravity = (Z_UP if source.is_urdf else source.turn)[:3, :3] @ model.opt.gravity
    scene = Model()
    scene.actuators = convert_actuators(source, joints)
    scene.update(name=short_name(source.name), dimension=options.dimension,
                 gravity=numbers(gravity * source.is_enabled("GRAVITY")), **_timing(source),
                 allowSleep=False, **contacts.tables(), bodies=bodies, joints=joints.all,
                 seats=seats(scene.actuators, joints))
    scene.frames = {source.name_of("body", body): _frame(link, source.body_pose(body))
                    for body, link in enumerate(links.of_body) if body}
    scene.sites = {source.name_of("site", site): _frame(links.of_body[body], source.site_pose(site))
                   for site, body in enumerate(model.site_bodyid)}
    _report_the_rest(source)
    source.report.write(scene)
    return scene
