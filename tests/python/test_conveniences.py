import numpy as np
import pytest

import rotorwire
from rotorwire.arrays import plane_count, plane_index

BALL = {"ball": {"radius": 0.5}, "mass": 1}
PAIR = {"gravity": [0],
        "bodies": [{**BALL, "name": "cart"}, {**BALL, "name": "bob", "position": [0, 2]}],
        "joints": [{"name": "rod", "kind": "rod", "body": "bob", "base": "cart"}]}


def test_names_stand_for_ids_as_they_are_now(world):
    world.reset(PAIR)
    world.remove_joint("rod")
    world.remove("cart")
    again = world.spawn(**BALL, name="cart", position=[5])
    world.batch([{"impulse": {"body": "cart", "linear": [3]}},
                 {"spawn": {**BALL, "name": "new", "position": [0, 4]}},
                 {"add_joint": {"name": "new", "body": "new", "base": "bob"}}])
    world.change_joint("new", break_force=7)
    state = world.state()
    assert state.velocities[state.row(again), 0] == 3
    assert world.scene().joints[0].break_force == 7
    with pytest.raises(rotorwire.NotFound, match='impulse.body: no body is named "rod"'):
        world.impulse("rod", [1])
    world.spawn(**BALL, name="bob", position=[9])
    with pytest.raises(rotorwire.Invalid, match='"bob" has the ids 2 and 5'):
        world.remove("bob")


def test_many_worlds_take_names(world):
    with rotorwire.Worlds.create(world, PAIR, 2, bodies=["bob"], joints=["rod"]) as worlds:
        seen = worlds.step(6, bodies=["bob"], forces=[[0, 2, 0]] * 2,
                           resets=rotorwire.Resets([1], ["bob"], velocities=[[0, 0, 7]]))
        assert seen.velocities[:, 0] == pytest.approx(np.array([[0, 0.1, 0], [0, 0, 7]]), abs=1e-3)
        assert seen.joint_positions == pytest.approx(2, abs=1e-3)
    with pytest.raises(rotorwire.NotFound, match=r"observe.bodies\[0\]"):
        rotorwire.Worlds.create(world, PAIR, 2, bodies=["nobody"])
    assert len(world.list_worlds()) == 1


def test_reset_takes_a_file_as_people_save_it(world, tmp_path):
    path = tmp_path / "scene.json"
    path.write_text('// four\r\n{"dimension": 4, "bodies": [{"ball": {"radius": 1}},]}', "utf-16")
    world.reset(path)
    world.step(3)
    world.reset()
    assert world.state().positions.shape == (1, 4)
    for text, message in [("", "the file is empty"), ('{"bodys": []}', "scene.bodys.*line 1"),
                          ('{"name": "Caf\xe9"}', "scene.json: byte 13 .* save the text as UTF-8")]:
        path.write_text(text, "cp1252")
        with pytest.raises(rotorwire.Invalid, match=message):
            world.reset(path)


@pytest.mark.parametrize("scene, message", [
    ({"tick_rate": 59.94}, "scene.tick_rate must be a whole number from 0 to .*, but is 59"),
    ({"substeps": -1}, "scene.substeps must be a whole number"),
    ({"gravity": -9.81}, "scene.gravity must be a list"),
    ({"gravity": [0, "down"]}, r"scene.gravity\[1\] must be a number, but is 'down'"),
    ({"name": 7}, "scene.name must be a string"),
    ({"allowSleep": "no"}, "scene.allowSleep must be True or False"),
    ({"bodies": [{"kind": "fixed"}]}, "kind must be one of dynamic, static, kinematic"),
    ({"bodies": [{"mass": [1, 2]}]}, r"bodies\[0\].mass must be a number"),
])
def test_an_error_names_its_field(scene, message):
    with pytest.raises(rotorwire.Invalid, match=message):
        rotorwire.Local(scene)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 6])
def test_the_engines_rotor_of_some_angles_has_the_matrix_that_is_their_exponential(n):
    angles = np.random.default_rng(n).uniform(-1.5, 1.5, plane_count(n))
    skew = np.zeros((n, n))
    for low, high in zip(*np.triu_indices(n, 1)):
        skew[high, low] = angles[plane_index(low, high)]
    values, vectors = np.linalg.eig(skew - skew.T)
    expected = (vectors * np.exp(values) @ np.linalg.inv(vectors)).real
    scene = {"dimension": n, "bodies": [{**BALL, "rotation": angles}]}
    rotor = rotorwire.Local(scene).poses().rotors[0]
    assert rotorwire.rotor_to_matrix(rotor) == pytest.approx(expected, abs=1e-5)
    assert abs(rotorwire.rotor_from_matrix(expected) @ rotor) == pytest.approx(1, abs=1e-5)
    half_turn = np.diag([-1, -1] + [1] * (n - 2))[::-1, ::-1]
    rotor = rotorwire.rotor_from_matrix(half_turn)
    assert rotorwire.rotor_to_matrix(rotor) == pytest.approx(half_turn)
    with pytest.raises(ValueError, match="must not mirror"):
        rotorwire.rotor_from_matrix(np.diag([-1] + [1] * (n - 1)))


@pytest.mark.parametrize("n", [2, 3, 4, 6])
def test_random_rotors_have_the_moments_of_the_uniform_distribution(n):
    matrices = rotorwire.rotor_to_matrix(rotorwire.random_rotor(n, 4000, 1))
    assert matrices.mean(axis=0) == pytest.approx(0, abs=0.04)
    assert (matrices ** 2).mean(axis=0) == pytest.approx(1 / n, abs=0.03)


def test_a_quaternion_turns_as_its_formula_says():
    quaternion = np.array([1, 2, 3, 4]) / np.sqrt(30)
    axis, w, vector = quaternion[:3], quaternion[3], np.array([0.3, -1, 2])
    expected = vector + 2 * np.cross(axis, np.cross(axis, vector) + w * vector)
    rotor = rotorwire.rotor_from_quaternion(quaternion)
    assert rotorwire.rotor_to_matrix(rotor) @ vector == pytest.approx(expected)
    first = rotorwire.rotor_to_quaternion(rotor, scalar_first=True)
    assert first == pytest.approx(quaternion[[3, 0, 1, 2]])
    assert rotorwire.rotor_from_quaternion(first, scalar_first=True) == pytest.approx(rotor)
