"""MJCF against MuJoCo itself."""
import itertools

import numpy as np
import pytest

import rotorwire

mujoco = pytest.importorskip("mujoco")
peer = pytest.importorskip("mujoco_peer")


@pytest.fixture
def write(tmp_path):
    def written(bodies, rest=""):
        path = tmp_path / "model.xml"
        path.write_text(f'<mujoco><compiler angle="radian"/><worldbody>{bodies}</worldbody>{rest}'
                        "</mujoco>")
        return path
    return written


def run_both(path, controls=(), seconds=0.2, **options):
    scene = peer.load(path, **options)
    scene.update(substeps=16, maxSubsteps=0)
    pair = peer.Pair(peer.refine(peer.read(path)), scene)
    pair.run(controls, seconds)
    return pair


@pytest.mark.parametrize("name, dimension", [("hopper", 3), ("hopper", 4), ("ant", 3), ("ant", 5),
                                             ("half_cheetah", 3), ("humanoid", 3), ("reacher", 6)])
def test_a_published_model_moves_as_in_mujoco(name, dimension):
    pair = peer.compare(peer.GYMNASIUM / f"{name}.xml", 0.3, 0, dimension=dimension)
    assert pair.travel > 0.1
    assert pair.joint_error() < 1e-3
    assert pair.pose_error() < 2e-3
    assert np.abs(pair.state.positions[:, 3:]).max(initial=0) < 1e-4


def test_the_cheetah_moves_as_in_mujoco_with_short_steps():
    pair = peer.compare(peer.GYMNASIUM / "half_cheetah.xml", 0.3, 1, is_refined=True)
    assert pair.travel > 0.1
    assert pair.joint_error() < 1e-3


def test_names_timing_and_actuators_are_kept():
    scene = rotorwire.load(peer.GYMNASIUM / "hopper.xml")
    state = rotorwire.Local(scene).state()
    assert scene["tickRate"] == 500
    assert [body.name for body in state.message.bodies] == "torso thigh leg foot floor".split()
    assert state.positions[state.row("torso")] == pytest.approx([0, 1.25, 0])
    assert scene["bodies"][0]["locked"] == {"axes": [2], "planes": [1, 2]}
    assert scene["bodies"][0]["color"] == "#cc9966"
    assert [each[1:] for each in scene.actuators] == [
        (f"{name}_joint", 200, -1, 1) for name in ("thigh", "leg", "foot")]


ROD = '<geom type="capsule" size=".03" fromto="0 0 0 .3 .1 0"/>'
ARM = f"""
<body name="upper" pos="0 0 1" euler=".3 .2 .1"><joint name="a" axis="0 1 0"/>{ROD}
  <body name="lower" pos=".3 .1 0"><joint name="b" axis="0 1 1" ref=".2"/>{ROD}
    <site name="tip" pos=".3 .1 0" euler="1 0 0"/></body></body>
<body name="other" pos=".4 .5 1"><joint name="c" type="slide" axis="1 0 1" ref=".1"/>{ROD}
  <site name="hook" pos=".1 0 0"/></body>"""
LOOSE = f'<body name="loose" pos=".6 .3 1" euler="0 1 2"><freejoint/>{ROD}</body>'

MODELS = {
    "ref and springref": (f"""<body euler=".1 .2 .3" pos="1 2 3">{ROD}
        <joint name="a" axis="1 2 3" pos=".1 0 .1" ref="4" springref="3" stiffness="5"/>
        <body pos=".3 0 0">{ROD}<joint name="b" type="slide" axis="0 1 1" ref="-.4" springref="-.3"
          stiffness="30" damping="2" armature=".5"/></body></body>""", ""),
    "inertial frames, and no geom": ("""<body><joint name="a" axis="0 1 0"/>
        <inertial pos=".2 .1 0" euler="1 2 3" mass="2" diaginertia=".02 .03 .04"/>
        <body pos=".3 0 0"><joint name="b" axis="1 1 0"/>
          <inertial pos="0 .1 .1" mass="1" fullinertia=".03 .02 .04 .005 -.004 .003"/>
        </body></body>""", ""),
    "several joints, and none": (f"""<body pos="0 0 1" euler="0 0 1"><body pos=".1 0 0">{ROD}
        <joint name="a" type="slide" axis="1 0 1" damping="3"/><joint name="b" axis="0 1 0"/>
        <joint name="c" axis="1 0 0" pos="0 0 .1" armature=".01"/>
        <body pos=".3 0 0" euler="1 0 0" gravcomp="0">{ROD}<body pos=".3 0 0">{ROD}
          <joint name="d" axis="0 0 1"/><joint name="e" axis="0 1 0" stiffness="1"/>
          <joint name="f" axis="1 0 0"/></body></body></body></body>""", ""),
    "a ball joint": (f"""<body euler="1 0 0"><joint name="a" axis="0 0 1"/>{ROD}
        <body pos=".3 .1 0">{ROD}
          <joint type="ball" stiffness=".5" damping=".05" armature=".01"/></body></body>""", ""),
    "limits and friction": (f"""<body><joint name="a" axis="0 1 0" frictionloss=".5"/>{ROD}</body>
        <body pos="1 0 0"><joint name="b" type="slide" range="-.05 1"/>{ROD}</body>""", ""),
    "gravity and its compensation": (f"""<body gravcomp=".5"><joint name="a"/>{ROD}</body>""",
                                     '<option gravity="1 -20 -3"/>'),
    "a connect": (ARM + LOOSE, '<equality><connect body1="loose" body2="lower" anchor="0 .1 0"/>'
                  '<connect body1="upper" anchor="1 1 1" active="false"/></equality>'),
    "a weld": (ARM + LOOSE, '<equality><weld body1="loose" body2="lower" anchor=".1 0 0"/>'
               "</equality>"),
    "a gear": (ARM, '<equality><joint joint1="b" joint2="c" polycoef="0 -3 0 0 0"/></equality>'),
    "a fixed tendon": (ARM, """<tendon><fixed stiffness="3" damping=".1" springlength=".5">
        <joint joint="a" coef="-2"/><joint joint="b" coef=".7"/></fixed></tendon>"""),
    "a tendon that keeps its length": (ARM, """<tendon><fixed name="t"><joint joint="b" coef="2"/>
        <joint joint="c" coef="5"/></fixed></tendon><equality><tendon tendon1="t"/></equality>"""),
    "a spatial tendon": (ARM, """<tendon><spatial stiffness="30" damping="1" springlength=".2">
        <site site="tip"/><site site="hook"/></spatial></tendon>"""),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_feature_moves_as_in_mujoco(name, write):
    pair = run_both(write(*MODELS[name]))
    assert pair.scene.changes == []
    assert pair.travel > 0.1
    assert pair.joint_error() < 2e-3
    assert pair.pose_error() < 3e-3


def test_motors_and_servos_move_as_in_mujoco(write):
    path = write(ARM, """
        <tendon><fixed name="both"><joint joint="a" coef="2"/><joint joint="b" coef="1"/></fixed>
        <fixed name="one"><joint joint="a" coef="0"/><joint joint="b" coef="-2"/></fixed>
        </tendon><actuator><position joint="a" kp="20" kv="1" gear="2"/>
        <position joint="b" kp="3" dampratio="1"/><velocity joint="c" kv="15"/>
        <motor name="weak" joint="c" gear="-3" ctrlrange="-2 5" forcerange="-1 1"/>
        <general tendon="both" gainprm="2" biastype="affine" biasprm=".3 -1 -.1"/>
        <motor tendon="one"/></actuator>""")
    pair = run_both(path, [-0.8, 0.6, 1.5, 4, 0.5, 0.2])
    assert pair.scene.changes == []
    assert pair.scene.actuators[3] == ("weak", "c", -3, -1, 1)
    assert pair.travel > 0.1
    assert pair.joint_error() < 1e-3


@pytest.mark.parametrize("kinds", ["slide slide slide", "slide slide hinge", "hinge slide",
                                   "hinge hinge", "slide hinge hinge", "hinge hinge hinge"])
def test_servos_drive_the_several_joints_of_one_body(kinds, write):
    joints = [*zip(kinds.split(), ["0 0 1", "1 0 0", "0 1 0"])]
    path = write(
        '<body gravcomp=".5">' + "".join(f'<joint name="j{k}" type="{kind}" axis="{axis}"/>'
                                         for k, (kind, axis) in enumerate(joints))
        + '<geom type="box" size=".1 .05 .07" pos=".02 .03 0"/></body>',
        "<actuator>" + "".join(f'<position joint="j{k}" kp="{500 if kind == "slide" else 5}"/>'
                               for k, (kind, _) in enumerate(joints)) + "</actuator>")
    pair = run_both(path, [0.3, -0.2, 0.25][:len(joints)], 0.1)
    assert pair.travel > 0.2
    assert pair.joint_error() < 1e-3


def test_a_fixed_body_is_found_by_its_frame_or_kept(write):
    path = write(f"""<body name="arm"><joint axis="0 1 0"/>{ROD}
        <body name="tool" pos=".3 .1 .2"><site name="tip" pos="0 0 .1"/></body></body>""")
    merged, kept = run_both(path), run_both(path, keep=["tool"])
    assert merged.scene.frames["tool"] == ("arm", [0.3, 0.2, -0.1], [1, 0, 0, 0])
    assert merged.scene.sites["tip"] == ("arm", [0.3, 0.3, -0.1], [1, 0, 0, 0])
    assert kept.scene.frames["tool"].body == "tool"
    assert max(merged.pose_error(), kept.pose_error()) < 1e-3
    with pytest.raises(rotorwire.Invalid, match='keep: no body is named "tol"'):
        rotorwire.load(path, keep=["tol"])


ASSETS = """<asset><mesh name="wedge" vertex="0 0 0  .5 0 0  0 .3 0  0 0 .2  .4 .3 .25"/>
    <hfield name="hills" nrow="3" ncol="4" size=".6 .4 .3 .1"
      elevation="0 1 .2 .5  .9 0 1 .3  .1 .6 0 1"/></asset>"""


@pytest.mark.parametrize("dimension", [3, 4, 6])
@pytest.mark.parametrize("geom, tolerance", [
    ('type="sphere" size=".3"', 1e-4), ('type="capsule" size=".2 .3"', 1e-4),
    ('type="cylinder" size=".2 .3"', 1e-4), ('type="box" size=".1 .2 .3"', 1e-4),
    ('type="mesh" mesh="wedge"', 1e-4), ('type="ellipsoid" size=".2 .3 .4"', 0.01),
    ('type="plane" size="0 0 1"', 1e-4), ('type="hfield" hfield="hills"', 1e-4)])
def test_rays_meet_a_shape_where_they_do_in_mujoco(geom, tolerance, dimension, write):
    path = write(f'<body pos="1 2 3" euler=".2 .1 2"><geom {geom} pos=".1 0 0" euler=".1 .2 1"/>'
                 "</body>", ASSETS)
    model = peer.read(path)
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    world = rotorwire.Local(rotorwire.load(path, dimension=dimension))
    if "ellipsoid" in geom and dimension == 6:  # where its hull has only 24 vertices
        tolerance = 0.06
    # A height field is met from above, and all over.
    slant, spread = (0.05, 0.15) if "hfield" in geom else (1, 0.03)
    random = np.random.default_rng(1)
    for _ in range(20):
        way = np.append(random.normal(0, slant, 2), -1)
        way /= np.linalg.norm(way)
        origin = data.geom_xpos[0] - 2 * way + random.uniform(-spread, spread, 3)
        expected = mujoco.mj_ray(model, data, origin, way, None, 1, -1, np.zeros(1, np.int32))
        hit = world.request(ray_cast={"origin": [*peer.y_up(origin), *[1e-3] * (dimension - 3)],
                                      "direction": peer.y_up(way)}).hit
        assert hit.body and hit.distance == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("seed", range(8))
def test_the_same_bodies_collide_as_in_mujoco(seed, write):
    """Every ball overlaps every other."""
    random = np.random.default_rng(seed)
    text = ""
    for body in range(8):
        joints = ["", '<joint type="slide"/>', '<joint type="slide"/><joint/>'][random.integers(3)]
        masks = 'contype="{}" conaffinity="{}"'.format(*random.integers(4, size=2))
        start = (f'<body name="b{body}" pos="{random.uniform(-0.1, 0.1)} .01 0">{joints}'
                 f'<geom name="g{body}" size="1" {masks}/>')
        text = f"{start}{text}</body>" if random.random() < 0.6 else f"{start}</body>{text}"
    ends = random.permutation(8)
    path = write(text, '<contact><exclude body1="b{}" body2="b{}"/><pair geom1="g{}" geom2="g{}"/>'
                 '<exclude body1="b{}" body2="b{}"/></contact>'.format(*ends))
    model = peer.read(path)
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    welds = model.body_weldid[model.geom_bodyid]
    expected = {frozenset(model.body(model.geom_bodyid[geom]).name for geom in pair)
                for pair in data.contact.geom if welds[pair].any()}
    world = rotorwire.Local(rotorwire.load(path, keep=[f"b{body}" for body in range(8)]))
    world.subscribe(events={"kinds": ["contact_begin"]})
    names = {body.id: body.name for body in world.step(1).message.bodies}
    assert expected == {frozenset((names[event.a], names[event.b]))
                        for message in world.messages(0) for event in message.events.events}


@pytest.mark.parametrize("floor, box, pair, friction", [
    ('friction=".2"', 'friction=".4"', "", 0.4),
    ('friction=".2" priority="1"', 'friction=".4"', "", 0.2),
    ('friction=".2" condim="1"', 'friction=".1"', "", 0.2),
    ('condim="1"', 'condim="1"', "", 0),
    ("", "", '<pair geom1="floor" geom2="box" friction=".3 .3"/>', 0.3)])
def test_a_box_slides_with_the_friction_of_mujocos_rules(floor, box, pair, friction, write):
    world = rotorwire.Local(rotorwire.load(write(
        f'<geom name="floor" type="plane" size="0 0 1" {floor}/><body name="box" pos="0 0 .05">'
        f'<freejoint/><geom name="box" type="box" size=".2 .2 .05" {box}/></body>',
        f"<contact>{pair}</contact>")))
    world.change_body("box", velocity=[3])
    state = world.step(250)
    assert state.velocities[state.row("box"), 0] == pytest.approx(3 - friction * 9.81 / 2, abs=0.02)


def test_what_is_left_out_is_named(write):
    path = write(ARM + '<camera name="eye"/>', """<option viscosity="1"/>
        <equality><joint name="curve" joint1="a" joint2="b" polycoef="0 1 1 0 0"/></equality>
        <tendon><fixed name="three" stiffness="1"><joint joint="a" coef="1"/>
          <joint joint="b" coef="1"/><joint joint="c" coef="1"/></fixed></tendon>
        <actuator><damper name="brake" joint="a" ctrlrange="0 1"/>
          <position name="servo" joint="b" forcerange="-1 1"/></actuator>
        <sensor><jointpos name="angle" joint="a"/></sensor>""")
    with pytest.warns(rotorwire.ModelWarning) as caught:
        scene = rotorwire.load(path)
    assert sorted(line.split(": ")[1] for line in scene.changes) == [
        "brake", "curve", "servo", "three", "viscosity"]
    assert all(line in str(caught[0].message) for line in scene.changes)
    assert scene.notes == ["sensors, left out: angle", "cameras, left out: eye"]


@pytest.mark.parametrize("timestep, rate", [(0.01, 100), (0.003, 1000), (0.0041667, 240),
                                            (0.0002, 1000)])
def test_a_timestep_is_a_whole_number_of_ticks_or_substeps(timestep, rate, write):
    scene = rotorwire.load(write(ARM, f'<option timestep="{timestep}"/>'))
    assert scene["tickRate"] == rate
    assert 1 / rate / scene["substeps"] <= timestep * 1.001


def test_a_file_as_people_save_it_gives_the_same_scene(write, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/arm.xml").write_text(f"<mujoco>{ARM}</mujoco>")
    path = write('<include file="parts/arm.xml"/>')
    clean, text = rotorwire.load(path), path.read_text()
    assert len(clean["joints"]) == 3
    typed = f'\n<?xml version="1.0"?>\n<!-- é ---- <robot> -->\n{text}'.replace("\n", "\r\n")
    for encoding, name in itertools.product(["utf-8-sig", "utf-16", "cp1252"], ["A.XML", "é.mjcf"]):
        (tmp_path / name).write_bytes(typed.encode(encoding))
        assert rotorwire.load(tmp_path / name) == clean
