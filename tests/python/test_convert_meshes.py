"""Files of triangles, and the converter's command line."""
import json
import os
import subprocess
import sys

import numpy as np
import pytest

import rotorwire

pytest.importorskip("mujoco")
trimesh = pytest.importorskip("trimesh")


def drop_ray(world, *place):
    """The height of what lies under a place."""
    hit = world.request(ray_cast={"origin": [place[0], 10, *place[1:]], "direction": [0, -1]}).hit
    return 10 - hit.distance if hit.body else None


@pytest.fixture
def brick(tmp_path):
    trimesh.creation.box([1, 2, 3]).export(tmp_path / "brick.stl")
    return tmp_path / "brick.stl"


@pytest.mark.parametrize("moving", [False, True])
@pytest.mark.parametrize("suffix, up, height", [
    ("glb", None, 1), ("obj", None, 1), ("obj", "z", 1.5), ("stl", None, 1.5), ("stl", "y", 1)])
def test_each_format_has_its_upward_axis(suffix, up, height, moving, tmp_path):
    trimesh.creation.box([100, 200, 300]).export(tmp_path / f"brick.{suffix}")
    scene = rotorwire.load(tmp_path / f"brick.{suffix}", up=up, scale=0.01, moving=moving)
    assert drop_ray(rotorwire.Local(scene), 0.1, 0.2) == pytest.approx(height)


def test_the_nodes_of_gltf_keep_their_names_places_and_colours(tmp_path):
    block, nodes = trimesh.creation.box([1, 1, 1]), trimesh.Scene()
    block.visual = trimesh.visual.TextureVisuals(
        material=trimesh.visual.material.PBRMaterial(baseColorFactor=[255, 0, 0, 255]))
    for name, height in ("low", 1), ("high", 3):
        nodes.add_geometry(block, name, transform=trimesh.transformations.translation_matrix(
            [height, height, 0]))
    for name, content in nodes.export(file_type="gltf").items():
        (tmp_path / name).write_bytes(content)
    scene = rotorwire.load(tmp_path / "model.gltf")
    assert {(body["name"], body["color"]) for body in scene["bodies"]} == {("low", "#ff0000"),
                                                                           ("high", "#ff0000")}
    assert drop_ray(rotorwire.Local(scene), 3, 0) == pytest.approx(3.5)


@pytest.mark.parametrize("moving", [False, True])
@pytest.mark.parametrize("dimension", [4, 5, 6])
def test_a_lifted_mesh_has_no_gap_along_the_further_axes(dimension, moving, brick):
    world = rotorwire.Local(rotorwire.load(brick, dimension=dimension, moving=moving))
    for place in np.random.default_rng(1).uniform(-0.99, 0.99, (30, dimension - 1)):
        assert drop_ray(world, place[0] / 2, *place[1:]) == pytest.approx(1.5)
    assert drop_ray(world, *[0] * (dimension - 2), 1.01) is None


def test_a_moving_ring_keeps_its_hole_and_has_the_inertia_of_a_torus(tmp_path):
    trimesh.creation.torus(1, 0.25, 48, 24).export(tmp_path / "ring.stl")
    scene = rotorwire.load(tmp_path / "ring.stl", moving=True, floor=True)
    ring = scene["bodies"][0]
    assert ring["mass"] == pytest.approx(1000 * 2 * np.pi ** 2 / 16, rel=0.02)
    across, about = 1 / 2 + 5 / 8 / 16, 1 + 3 / 4 / 16
    spread = np.divide(ring["inertia"], ring["mass"])
    assert spread == pytest.approx([across, 0, about, 0, 0, across], abs=0.01)
    world = rotorwire.Local(scene)
    assert np.abs(world.step(60).positions[0]).max() < 0.01
    for angle in np.arange(0, 6.3, 0.2):
        way = np.array([np.cos(angle), np.sin(angle)])
        assert drop_ray(world, *way) == pytest.approx(0.25, abs=0.01)
        assert drop_ray(world, *0.65 * way) == pytest.approx(-0.25, abs=1e-4)


def test_many_fine_objects_fit_the_limits_of_a_body(tmp_path):
    balls = [trimesh.creation.icosphere(3).apply_translation([2 * k, 0, 0]) for k in range(10)]
    trimesh.Scene(balls).export(tmp_path / "balls.glb")
    world = rotorwire.Local(rotorwire.load(tmp_path / "balls.glb", moving=True, scale=0.5, mass=3))
    assert world.state().message.bodies[0].mass == 3
    assert drop_ray(world, 9, 0) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("line_end, encoding", [("\r", "utf-8"), ("\r\n  ", "utf-8-sig"),
                                                ("\r\n", "utf-16"), ("\n", "cp1252")])
def test_a_file_as_people_save_it_gives_the_same_scene(line_end, encoding, tmp_path):
    lines = ["v 0 0 0", "v 1 0 0", "# café", "v 0 1 0", "v 0 0 1", "f 1 2 3", "f 1 2 4"]
    path = tmp_path / "roof.obj"
    path.write_text("\n".join(lines), "utf-8")
    clean = rotorwire.load(path)
    assert len(clean["bodies"][0]["mesh"]["points"]) == 4
    path.write_bytes(line_end.join(lines).encode(encoding))
    assert rotorwire.load(path) == clean


@pytest.mark.parametrize("name, content, options, message", [
    ("a.stl", "", {}, "a.stl: the file is empty"),
    ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9", {}, "cannot be read as OBJ"),
    ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3", {}, "no finite number"),
    ("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3", {}, "no triangles with an area"),
    ("a.obj", "v 0 0 0\nv 1e6 0 0\nv 0 1 0\nf 1 2 3", {}, "give it a scale"),
    ("a.urdf.xacro", "<robot/>", {}, "with ROS's xacro"),
    ("a.fbx", "?", {}, "the name must end in"),
    ("a.xml", "<sdf/>", {}, "the outermost element is <sdf>"),
    ("a.xml", "<mujoco>\n<bodi/></mujoco>", {}, "bodi.*line 2"),
    ("a.xml", "<mujoco/>", {"scale": 2}, "scale is for meshes"),
    ("a.obj", "", {"dimension": 2}, "dimension must be from 3 to 6")])
def test_bad_input_is_refused_with_its_cause(name, content, options, message, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(rotorwire.Invalid, match=message):
        rotorwire.load(tmp_path / name, **options)


def test_a_model_given_as_a_scene_names_the_converter(brick):
    with pytest.raises(rotorwire.Invalid, match="brick.stl: .*rotorwire.load"):
        rotorwire.Local(brick)


def convert(*arguments):
    return subprocess.run([sys.executable, "-m", "rotorwire.convert", *arguments], text=True,
                          capture_output=True)


def test_the_command_writes_a_scene_that_the_program_takes(tmp_path):
    path = tmp_path / "ball.xml"
    path.write_text('<mujoco><option density="1"/><worldbody><body pos="0 0 1"><freejoint/>'
                    '<geom size=".5"/></body></worldbody></mujoco>')
    done = convert(path, "--dimension=4", "--floor")
    assert (done.returncode, done.stderr) == (
        0, f"{path}: warning: forces of the surrounding fluid, left out: density\n")
    command = os.environ["ROTORWIRE_BIN"], "run", "-", "--ticks=500"
    state = json.loads(subprocess.check_output(command, input=done.stdout, text=True))
    assert state["bodies"][0]["position"] == pytest.approx([0, 0.5, 0, 0], abs=0.01)


def test_the_command_fails_with_the_programs_exit_codes_and_loses_nothing(brick):
    output = brick.with_name("scene.json")
    output.write_text("kept")
    missing = convert(brick.with_name("gone.stl"), "-o", output)
    assert missing.returncode == 1
    assert missing.stderr.endswith("gone.stl: No such file or directory\n")
    assert output.read_text() == "kept"
    assert convert(brick, "--scale=-1").returncode == 2
    assert convert(brick, "-o", brick).returncode == 2
