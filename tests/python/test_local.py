import gc
import locale
import os
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest

import rotorwire
from rotorwire.episodes import Episodes
from rotorwire.tasks import Pole, Reach

GROUND = {"kind": "static", "half_space": {}}
BALL = {"ball": {"radius": 0.5}, "position": [0, 2], "mass": 1}
SCENES = sorted((Path(__file__).parents[2] / "scenes").glob("*.json"))


def test_every_scene_of_the_gallery_has_the_native_hash():
    assert len(SCENES) > 30
    for scene in SCENES:
        printed = subprocess.check_output([os.environ["ROTORWIRE_BIN"], "run", scene, "--ticks=20"])
        assert f'"hash":"{rotorwire.Local(scene).step(20).hash}"'.encode() in printed, scene.name


def random_command(dice, n):
    def vector(size):
        return [dice.uniform(-size, size) for _ in range(n)]

    body = dice.randrange(2, 9)
    place = np.add(vector(1), np.eye(n)[1] * 2)
    return dice.choice([
        {"spawn": {"box": {"half_extents": [0.3]}, "position": place}},
        {"spawn": {"hull": {"points": [vector(0.5) for _ in range(n + 3)]}, "position": place}},
        {"spawn": {**BALL, "kind": "static", "position": place}},
        {"remove": {"body": body}},
        {"impulse": {"body": body, "linear": vector(0.05)}},
        {"add_joint": {"body": body, "base": dice.randrange(2, 9)}},
        {"schedule": {"delay": 7, "commands": [{"spawn": BALL}]}},
        {"step": {"ticks": 2}},
        {"step": {"ticks": 5}},
    ])


def outcome(world, command):
    try:
        return world.request(command).state.hash
    except rotorwire.Refused as error:
        return type(error), str(error)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 6])
def test_random_commands_with_rewinds_come_to_what_they_do_in_a_daemon_without(world, n):
    scene = {"dimension": n, "bodies": [GROUND, BALL]}
    dice, local = random.Random(n), rotorwire.Local(scene)
    world.reset(scene)
    for _ in range(40):
        if dice.random() < 0.3:
            mark = local.mark()
            for _ in range(4):
                outcome(local, random_command(dice, n))
            local.rewind(mark)
        command = random_command(dice, n)
        assert outcome(local, command) == outcome(world, command)
    assert local.state().hash == world.state().hash


def test_checkpoints_pass_both_ways(world):
    local = rotorwire.Local({"bodies": [GROUND, BALL]}, dimension=4)
    local.run(30)
    world.restore(local.save())
    assert world.step(20).hash == local.step(20).hash
    other = rotorwire.Local()
    other.restore(world.save())
    assert other.step(9).hash == world.step(9).hash


def test_bad_input_gets_the_daemons_messages(world):
    local = rotorwire.Local({"bodies": [GROUND]})
    for command in [{"create_world": {"name": "default"}}, {"create_world": {"name": "a b"}},
                    {"create_world": {"name": "a", "scene_text": '{"bodys": []}'}},
                    {"delete_world": {"name": "default"}}, {"delete_world": {"name": "none"}},
                    {"lockstep": {"worlds": ["default", "none"]}}, {"lockstep": {}},
                    {"lockstep": {"worlds": ["default"], "actions": {"bodies": [7]}}},
                    {"spawn": {**BALL, "mass": float("inf")}}, {"set_name": "x" * 99}, {}]:
        assert outcome(local, command) == outcome(world, command) != ""


def test_poses_messages_and_other_worlds():
    rope = {"rope": {"from": [5, 5], "to": [6, 5], "count": 3}}
    with rotorwire.Local({"bodies": [GROUND, BALL], "soft_bodies": [rope]}) as local:
        local.subscribe(events={"kinds": ["contact_hit"], "bodies": [2]})
        local.run(60)
        assert [event.b for each in local.messages(0) for event in each.events.events] == [2]
        poses, state = local.poses(), local.state()
        assert (poses.tick, list(poses.ids)) == (60, [2])
        assert np.array_equal(poses.rotors, state.rotors[1:])
        assert np.array_equal(poses.soft_bodies[3], state.nodes(3))

        mark = local.mark()
        local.fork("copy")
        copy = local.connect("copy")
        assert copy.step(5).hash == local.step(5).hash
        with pytest.raises(rotorwire.NotFound):
            copy.rewind(mark)
        del mark
        gc.collect()
        local.delete_world("copy")
        with pytest.raises(rotorwire.Disconnected, match="deleted"):
            copy.poses()

        local.subscribe(rate=60)
        local.resume()
        assert next(each for each in local.messages(60) if each.snapshot.tick > 67)
    with pytest.raises(rotorwire.Disconnected, match="closed"):
        local.step()


@pytest.mark.parametrize("task", [Pole(3), Reach(4)])
def test_episodes_are_the_same_here_in_a_daemon_and_when_they_move_into_one(daemon, task):
    def play(episodes, watches=False):
        with episodes:
            episodes.random, dice = np.random.default_rng(1), np.random.default_rng(2)
            seen, ended = [episodes.reset()], None
            for step in range(40):
                if watches and step == 20:
                    assert episodes.viewer_url(3).startswith(episodes.daemon.address)
                actions = dice.uniform(-1, 1, (70, task.action_size))
                observations, _, ended = episodes.step(actions, ended)
                seen.append(observations)
            return np.array(seen)

    expected = play(Episodes(task, 70, address=daemon.address))
    assert np.array_equal(play(Episodes(task, 70)), expected)
    assert np.array_equal(play(Episodes(task, 70), watches=True), expected)


def test_a_refused_lockstep_changes_no_world():
    worlds = rotorwire.Worlds.create(None, {"bodies": [BALL]}, 200, hashes=True)
    before = worlds.step(1).hashes
    forces = np.zeros((200, 3))
    forces[[150, 199]] = 1e30
    with pytest.raises(rotorwire.Invalid, match=r"worlds\[150\].actions.bodies\[0\].force"):
        worlds.step(bodies=[1], forces=forces, resets=rotorwire.Resets([3]))
    assert worlds.step(0).hashes == before


def test_a_locale_with_decimal_commas_changes_no_number(tmp_path, monkeypatch):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"],
                   check=True)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    (tmp_path / "scene.json").write_text('{"bodies": [{"ball": {"radius": 1.5}}]}')
    locale.setlocale(locale.LC_NUMERIC, "de_DE.UTF-8")
    try:
        assert rotorwire.Local(tmp_path / "scene.json").scene().bodies[0].ball.radius == 1.5
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")
