"""Pictures are checked against the engine's own ray casts, and against geometry."""
import itertools

import numpy as np
import pytest

import rotorwire
from rotorwire import Camera, render

SIDE = 15
FOCUS = SIDE / 2 / np.tan(np.radians(22.5))
RED, GREEN = "#ff0000", "#00ff00"


def reds(image):
    """Glass lets the sky's green through."""
    return (image[..., 0] > 60) & (image[..., 1] < 30)


def shapes(n, random):
    cloud = random.normal(size=(3 * n, n))
    corners = np.vstack([np.eye(n), -np.ones(n) / 2]) * 1.5
    return {
        "ball": {"radius": 1},
        "box": {"half_extents": [1, 0.4, 0.7][:n]},
        "capsule": {"radius": 0.5, "half_length": 0.8},
        "cylinder": {"radius": 0.7, "half_length": 0.9},
        "hull": {"points": cloud - cloud.mean(axis=0)},
        "polytope": {"name": "orthoplex", "edge": 2},
        "compound": {"parts": [{"position": [0.7], "ball": {"radius": 0.8}},
                               {"position": [-0.4], "rotation": [1],
                                "polytope": {"name": "cube", "edge": 1}}]},
        "mesh": {"points": corners,
                 "simplices": np.ravel(list(itertools.combinations(range(n + 1), n)))},
        "height_field": {"counts": [3] * (n - 1), "spacing": [1, 0.8][:n - 1],
                         "heights": random.uniform(-0.7, 0.7, 3 ** (n - 1))},
    }


@pytest.mark.parametrize("n", [3, 4, 5, 6])
def test_each_shape_covers_the_pixels_whose_rays_hit_it(n):
    random = np.random.default_rng(n)
    at = np.append([0.2, -0.1, 0], [0.1] * (n - 3))
    camera = Camera(at=at, distance=4, elevation=0, width=SIDE, height=SIDE)
    offsets = (np.arange(SIDE) - SIDE // 2) / FOCUS
    for kind, shape in shapes(n, random).items():
        body = {"kind": "static", "color": RED, "rotor": rotorwire.random_rotor(n, (), random)}
        with rotorwire.Local({"dimension": n, "bodies": [body | {kind: shape}]}) as world:
            eye = at + 4 * np.eye(n)[2]
            hit = np.array([[world.request(ray_cast={"origin": eye, "direction": [x, -y, -1]})
                             .HasField("hit") for x in offsets] for y in offsets])
            assert 3 < hit.sum() < 0.9 * SIDE ** 2, kind
            assert np.array_equal(reds(render(world, camera)), hit), kind


@pytest.mark.parametrize("shape, size", [
    ({"ball": {"radius": 1}}, (2, 2)),
    ({"box": {"half_extents": [1, 0.5]}}, (2, 1)),
    ({"hull": {"points": [[0, 0], [1, 0], [1, 0.8], [0, 0.4]]}}, (1, 0.8)),
    ({"capsule": {"radius": 0.25, "half_length": 0.75}, "rotation": [np.pi / 2]}, (2, 0.5))])
def test_a_flat_shape_has_its_size(shape, size):
    with rotorwire.Local({"dimension": 2, "bodies": [{"color": RED, **shape}]}) as world:
        shown = reds(render(world, Camera(at=[0], distance=40, elevation=0)))
    pixels_a_metre = 480 / SIDE * FOCUS / 40
    assert np.allclose([shown.any(axis=0).sum(), shown.any(axis=1).sum()],
                       np.multiply(size, pixels_a_metre), atol=1.5)


def test_the_camera_and_the_slice_follow_a_body_and_what_is_nearer_hides_the_rest():
    far = [70, 5, -20, 9]
    bodies = [{"name": "ball", "position": far, "color": RED, "ball": {"radius": 1}},
              {"position": np.add(far, [0, 0, -3, 0]), "color": GREEN, "ball": {"radius": 1.8}},
              {"position": np.add(far, [1.5, 1.5, 0, 4]), "color": RED, "ball": {"radius": 0.3}}]
    with rotorwire.Local({"dimension": 4, "bodies": bodies}) as world:
        image = render(world, Camera("ball", distance=6, elevation=0, width=100, height=100))
    assert reds(image)[50, 50] and image[50, 72].argmax() == 1
    assert reds(image).sum() == pytest.approx(np.pi * (100 / SIDE * FOCUS) ** 2 / 35, rel=0.02)
    ghost, sky = image[20, 80].astype(int), image[0, 0]
    assert ghost[0] > ghost[1] + 30 and 100 < ghost[1] < sky[1]


def test_a_body_shades_the_floor_and_soft_bodies_show():
    floor = {"kind": "static", "half_space": {}, "color": GREEN}
    camera = Camera(at=[0, 1], distance=6, elevation=0.8, width=40, height=40)
    with rotorwire.Local({"bodies": [floor]}) as world:
        bare = render(world, camera)
        for generator in ({"block": {"half_extents": [0.5]}},
                          {"rope": {"from": [-1], "to": [1]}, "node_radius": 0.2}):
            soft = world.spawn_soft(position=[0, 1], color=RED, **generator)
            assert reds(render(world, camera))[20, 20]
            world.remove(soft)
        world.spawn(position=[0, 2], color=RED, ball={"radius": 0.5})
        image = render(world, camera)
    assert ((image[..., 1] < 0.7 * bare[..., 1]) & ~reds(image)).sum() > 10


@pytest.mark.parametrize("options, message", [
    ({"width": 0}, "width must be"), ({"height": 1.5}, "height must be"),
    ({"distance": -1}, "distance must be"), ({"at": [1, 2, 3, 4]}, "at must be"),
    ({"follow": "nobody"}, "no body 'nobody'")])
def test_a_bad_camera_is_named(options, message):
    with rotorwire.Local() as world, pytest.raises(rotorwire.Error, match=message):
        assert render(world, Camera(width=4, height=4)).shape == (4, 4, 3)
        render(world, Camera(**options))
