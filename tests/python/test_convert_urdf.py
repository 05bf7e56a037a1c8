"""URDF against MuJoCo itself, and in the forms that people have it."""
import numpy as np
import pytest

import rotorwire

trimesh = pytest.importorskip("trimesh")
peer = pytest.importorskip("mujoco_peer")

INERTIA = 'ixx=".05" iyy=".04" izz=".02" ixy=".003" ixz="-.002" iyz=".001"'
BOX = '<box size=".1 .2 .3"/>'


def link(name, geometry=BOX, inertia=INERTIA, mass=2, more=""):
    return f"""<link name="{name}">
      <inertial><origin xyz=".01 .03 .1" rpy=".1 .2 .3"/><mass value="{mass}"/><inertia {inertia}/>
      </inertial><collision><origin xyz="0 0 .1"/><geometry>{geometry}</geometry></collision>{more}
    </link>"""


def joint(name, parent, child, kind="revolute", more="", rpy="1.5 0 .4"):
    return f"""<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>
      <origin xyz="0 .05 .3" rpy="{rpy}"/><axis xyz="0 0 1"/><dynamics damping=".5"/>{more}
      <limit lower="-2" upper="2.5" effort="300" velocity="1"/></joint>"""


@pytest.fixture
def write(tmp_path):
    (tmp_path / "arm-main/urdf").mkdir(parents=True)
    (tmp_path / "arm-main/meshes").mkdir()

    def written(*elements):
        path = tmp_path / "arm-main/urdf/arm.urdf"
        path.write_text('<robot name="arm">\n' + "\n".join(elements) + "\n</robot>\n")
        return path
    written.meshes = tmp_path / "arm-main/meshes"
    return written


def test_an_arm_of_seven_meshes_moves_as_in_mujoco(write):
    trimesh.creation.icosphere(4, 0.1).export(write.meshes / "link.stl")
    mesh = '<mesh filename="../meshes/link.stl" scale="1 1 2"/>'
    path = write(*[link(f"l{k}", mesh) for k in range(8)],
                 *[joint(f"j{k}", f"l{k}", f"l{k + 1}") for k in range(7)])
    pair = peer.compare(path, 0.3, 1)
    assert pair.scene.actuators[0] == ("j0", "j0", 1, -300, 300)
    assert pair.travel > 0.1
    assert pair.joint_error() < 1e-3
    assert pair.pose_error() < 1e-3


@pytest.mark.parametrize("address, name", [
    ("package://arm/meshes/part.stl", "part.stl"), ("package://meshes/part.obj", "part.obj"),
    ("model://arm/meshes/part.dae", "part.dae"), ("$(find arm)/meshes/part.STL", "part.STL"),
    ("file:///home/ann/ws/arm/meshes/my%20part.glb", "my part.glb"),
    ("..\\meshes\\part.stl", "part.stl")])
def test_a_mesh_is_found_and_read(address, name, write):
    trimesh.creation.box([100, 200, 300]).export(write.meshes / name)
    path = write(link("base", f'<mesh filename="{address}" scale=".001 .001 .001"/>'))
    world = rotorwire.Local(rotorwire.load(path))
    for axis, reach in enumerate([0.05, 0.25, 0.1]):
        hit = world.request(ray_cast={"origin": np.eye(3)[axis], "direction": -np.eye(3)[axis]})
        assert hit.hit.distance == pytest.approx(1 - reach, abs=1e-5)


def test_each_object_of_a_mesh_is_a_hull_and_equal_names_stay_apart(write):
    (write.meshes / "other").mkdir()
    blocks = [trimesh.creation.box([0.1] * 3).apply_translation([x, 0, 0]) for x in (-1, 1)]
    trimesh.Scene(blocks).export(write.meshes / "part.obj")
    blocks[0].export(write.meshes / "other/part.obj")
    scene = rotorwire.load(write(link("a", '<mesh filename="meshes/part.obj"/>'),
                                 link("b", '<mesh filename="meshes/other/part.obj"/>'),
                                 joint("j", "a", "b")))
    assert [len(body["compound"]["parts"]) for body in scene["bodies"]] == [2, 1]


def test_a_mimic_follows_its_leader(write):
    mimic = '<mimic joint="leader" multiplier="-.5" offset=".1"/>'
    scene = rotorwire.load(write(link("a"), link("b"), link("c"), joint("leader", "a", "b"),
                                 joint("follower", "a", "c", more=mimic)))
    assert [each.joint for each in scene.actuators] == ["leader"]
    world = rotorwire.Local(scene)
    world.input([2], seat="actuators")
    angles = {each.name: each.position for each in world.step(200).message.joints}
    assert angles["leader"] > 0.2
    assert angles["follower"] == pytest.approx(0.1 - 0.5 * angles["leader"], abs=1e-3)


def test_a_continuous_joint_has_no_limits_and_an_empty_link_passes_torque_on(write):
    scene = rotorwire.load(write(
        link("base"), '<link name="empty"/>', link("wheel"),
        joint("steer", "base", "empty", rpy="0 0 0"),
        joint("spin", "empty", "wheel", "continuous")))
    world = rotorwire.Local(scene | {"gravity": [0]})
    world.input([0, 5], seat="actuators")
    spin = world.step(1000).message.joints[1]
    assert spin.position > 10
    assert spin.speed == pytest.approx(5 / 0.5, rel=0.05)


def test_an_impossible_inertia_is_taken_from_the_shape(write):
    path = write(link("box", inertia='ixx="0" iyy="0" izz="1" ixy="0" ixz="0" iyz="0"', mass=12))
    with pytest.warns(rotorwire.ModelWarning, match="inertias that no body could have.*: box"):
        body = rotorwire.load(path, moving=True)["bodies"][0]
    assert body["centerOfMass"] == pytest.approx([0.01, 0.1, -0.03])
    assert body["inertia"] == pytest.approx([0.01 + 0.09, 0, 0.01 + 0.04, 0, 0, 0.04 + 0.09])


def test_a_freed_robot_whose_links_overlap_rests_on_its_floor(write):
    red = '<visual><geometry><mesh filename="gone.dae"/></geometry><material name="red"/></visual>'
    cube = '<box size=".8 .8 .8"/>'
    scene = rotorwire.load(write(
        '<material name="red"><color rgba="1 0 0 1"/></material>',
        link("a", cube, more=red), link("b", cube), link("c", cube),
        joint("j", "a", "b", rpy="0 0 0"), joint("k", "b", "c", rpy="0 0 0")),
        moving=True, floor=True)
    assert "links that overlap at rest, and so do not collide: a and c" in scene.notes
    assert scene["bodies"][0]["color"] == "#ff0000"
    assert scene["bodies"][-1]["position"] == pytest.approx([0, -0.3, 0])
    state = rotorwire.Local(scene).step(500)
    assert state.message.bodies[0].mass == 2
    assert np.abs(state.positions[0]).max() < 1e-3


def test_a_file_as_people_save_it_gives_the_same_scene(write):
    path = write(link("a"), link("b"), joint("j", "a", "b"))
    clean, text = rotorwire.load(path), path.read_text()
    typed = ('<!-- ---- é -->\n<?xml version="1.0" encoding="utf-8"?>\n' + text
             .replace('xyz="0 .05 .3"', 'xyz="$(optenv OFFSET 0, .05, .3)"')
             .replace("</robot>", '<gazebo><sensor:camera name="eye"/></gazebo></robot>'))
    for encoding in "utf-8-sig", "utf-16", "cp1252":
        path.write_bytes(typed.replace("\n", "\r\n").encode(encoding))
        assert rotorwire.load(path) == clean


@pytest.mark.parametrize("element, message", [
    (link("a", '<mesh filename="model://arm/gone.stl"/>'), 'line 7: the mesh "model://arm/gone'),
    (link("a", '<box size="1 1 x"/>'), "'size'.*line 7"),
    (link("a", inertia='ixx="1,5"'), 'line 6: ixx must be a number, but is "1,5"'),
    (link("a") + joint("j", "a", "b"), "parent or child missing.*line 8"),
    ("<link>", "XML is damaged.*line 6")])
def test_a_fault_is_named_with_its_line(element, message, write):
    with pytest.raises(rotorwire.Invalid, match=f"arm.urdf: .*{message}"):
        rotorwire.load(write("<!-- a\n\n comment -->", element))
