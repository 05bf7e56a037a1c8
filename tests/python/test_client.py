import gc
import signal
import socket

import numpy as np
import pytest

import rotorwire
from rotorwire import proto

BALL = {"ball": {"radius": 0.5}, "mass": 2}


@pytest.mark.parametrize("n", [2, 3, 4, 5, 6])
def test_state_comes_as_arrays_that_follow_the_mechanics(world, n):
    world.create_world("space", {"dimension": n, "gravity": [0]}, paused=True)
    with world.connect("space") as space:
        space.spawn(position=[50], **BALL)
        ball = space.spawn(name="ball", position=np.ones(n), **BALL)
        space.impulse(ball, np.arange(n, dtype=np.float32))
        state = space.step(60)
    assert (state.tick, state.row("ball"), state.row(ball)) == (60, 1, 1)
    assert state.rotors.shape == (2, 2 ** (n - 1)) and state.spins.shape == (2, n * (n - 1) // 2)
    np.testing.assert_allclose(state.positions[1], 1 + np.arange(n) / 2, atol=1e-4)


def test_seats_data_and_tokens(world):
    world.set_gravity([0])
    ball = world.spawn(data="car", **BALL)
    world.add_seat("red", [{"body": ball, "force": [120]}], reserved=True)
    world.add_seat("blue")
    world.remove_seat("blue")
    world.sit("red")
    world.input(np.array([0.5]), tick=10)
    world.set_data("1:0")
    world.set_data("Ann", seat="red")
    state, scene = world.step(20), world.scene()
    assert state.velocities[state.row(ball)][0] == pytest.approx(5)
    assert [scene.data, *(each.data for each in [scene.bodies[1], *scene.seats])] == [
        "1:0", "car", "Ann"]
    assert world.create_token("viewer", seconds=60).token.startswith("rw_")


def test_each_method_reaches_its_command(world):
    world.add_layer("ghost")
    world.set_layer_rule("ghost", "default", False)
    world.set_material("ice", friction=0.0)
    world.set_material_pair("ice", "default", restitution=0.5)
    world.set_gravity([0, -1])
    _, hung, gone = (reply.id for reply in world.batch(
        [{"addLayer": "other"}, {"spawn": BALL}, proto.ClientMessage(spawn=BALL)]))
    world.set_layer(hung, "ghost")
    world.change_body(hung, position=[0, 3], material="ice")
    joint = world.add_joint(kind="spring", body=hung, base_anchor=[0, 5])
    world.remove_joint(world.add_joint(body=hung))
    world.change_joint(joint, stiffness=7)
    world.cancel(world.schedule([{"remove": {"body": hung}}], delay=1))
    world.schedule([{"remove": {"body": gone}}], tick=1)
    world.step(2)
    scene = world.scene()
    assert [(body.layer, body.material) for body in scene.bodies[1:]] == [("ghost", "ice")]
    assert [each.stiffness for each in scene.joints] == [7]
    assert (scene.gravity[1], scene.material_pairs[0].restitution) == (-1, 0.5)
    assert not scene.layer_rules[0].collide

    world.set_speed(0.5)
    world.resume()
    world.fork("twin")
    world.pause()
    assert [(each.name, each.paused) for each in world.list_worlds()] == [
        ("default", True), ("twin", False)]
    world.remove(hung)
    world.reset({"dimension": 5})
    assert world.state().positions.shape == (0, 5)


def test_a_soft_body_comes_as_an_array_of_nodes(world):
    rope = world.spawn_soft(rope={"from": [0, 5], "to": [0, 3], "count": 3}, pinned=[0])
    world.change_soft(rope, rest_scale=0.5, drag=5)
    np.testing.assert_allclose(world.step(300).nodes(rope), [[0, 5, 0], [0, 4.5, 0], [0, 4, 0]],
                               atol=0.02)


def test_refusals_are_exceptions_that_name_the_cause(world):
    with pytest.raises(rotorwire.NotFound, match="remove.body: no body 9"):
        world.remove(9)
    with pytest.raises(rotorwire.Invalid, match="position has 4 numbers"):
        world.spawn(position=[0, 0, 0, 0], **BALL)
    with pytest.raises(rotorwire.Invalid, match="must be finite"):
        world.spawn(position=[np.nan], **BALL)
    with pytest.raises(rotorwire.Forbidden):
        world.delete_world("default")
    with pytest.raises(rotorwire.LimitExceeded):
        world.step(10 ** 9)
    with pytest.raises(rotorwire.Invalid, match='spawn.ball.radios: .*did you mean "radius"'):
        world.spawn(ball={"radios": 1})
    with pytest.raises(rotorwire.Invalid, match="together with ball"):
        world.spawn(**BALL, box={})
    with pytest.raises(rotorwire.Invalid):
        world.step(-1)
    with pytest.raises(rotorwire.NotFound, match='no world "nowhere"'):
        world.connect("nowhere")
    assert len(world.state().ids) == 1


def test_a_client_outlasts_a_timeout(daemon, world):
    world.timeout = 0.05
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(rotorwire.Timeout):
            world.spawn(**BALL)
        with pytest.raises(rotorwire.Timeout):
            daemon.connect(timeout=0.05)
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    world.timeout = 30
    assert list(world.state().ids) == [1, 2]


def test_a_closed_connection_gives_its_reason(world):
    world.create_world("brief")
    with world.connect("brief") as brief:
        world.delete_world("brief")
        for _ in range(2):
            with pytest.raises(rotorwire.Disconnected, match="the world was deleted") as caught:
                brief.receive()
    assert caught.value.code == 4404
    with socket.socket() as deaf, pytest.raises(rotorwire.Disconnected, match="cannot connect"):
        deaf.bind(("127.0.0.1", 0))
        rotorwire.connect(f"127.0.0.1:{deaf.getsockname()[1]}")


def test_messages_that_come_before_a_reply_are_kept(daemon, world):
    world.subscribe(events={"kinds": ["contact_hit"]}, presence=True)
    with daemon.connect(name="Zoë & co") as other:
        other.say("hello", data=b"\0\xff")
    ball = world.spawn(position=[0, 2], **BALL)
    world.step(60)
    heard = list(world.messages(0))
    assert [(m.said.sender.name, m.said.data) for m in heard if m.HasField("said")] == [
        ("Zoë & co", b"\0\xff")]
    assert [event.b for m in heard for event in m.events.events] == [ball]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scene_file_is_read_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "-my scene.json"
    path.write_text('// flat\r\n{"dimension": 2, "name": "é",}', encoding=encoding)
    with rotorwire.Daemon(path, dimension=4) as daemon, daemon.connect() as world:
        world.create_world("again", path)
        assert [(each.scene_name, each.dimension) for each in world.list_worlds()] == [
            ("é", 2), ("é", 4)]


def test_a_daemon_that_cannot_start_says_why(tmp_path):
    with pytest.raises(rotorwire.Error, match=r"bodies\[0\].ball.radius"):
        rotorwire.Daemon({"bodies": [{"ball": {"radius": -1}}]})
    with pytest.raises(rotorwire.Error, match="cannot start"):
        rotorwire.Daemon(program=str(tmp_path / "absent"))


def test_a_daemon_lives_as_long_as_it_or_its_client_is_held():
    daemon = rotorwire.Daemon()
    process, world = daemon.process, daemon.connect()
    del daemon
    assert world.step().tick == 1
    world.close()
    del world
    gc.collect()
    assert process.returncode == 0


def test_worlds_act_reset_and_report_as_arrays(world):
    scene = {"dimension": 2, "gravity": [0], "bounds": {"max": [20]}, "bodies": [BALL]}
    with rotorwire.Worlds.create(world, scene, 3, bodies=[1], hashes=True) as worlds:
        seen = worlds.step(60, bodies=[1], forces=[[2, 0], [0, 4], [500, 0]])
        np.testing.assert_allclose(seen.velocities[:, 0], [[1, 0], [0, 2], [np.nan] * 2], atol=1e-4)
        seen = worlds.step(resets=rotorwire.Resets([False, False, True], [1], positions=[[7, 8]]))
        assert seen.ticks.tolist() == [61, 61, 0] and seen.positions[2].tolist() == [[7, 8]]
        with world.connect(worlds.names[1]) as second:
            assert second.state().hash == seen.hashes[1]
        with pytest.raises(rotorwire.Invalid, match="a row for each of 3 worlds"):
            worlds.step(bodies=[1], forces=np.zeros((2, 3)))
    assert len(world.list_worlds()) == 1


def test_worlds_that_cannot_all_be_made_leave_none(world):
    world.create_world("mine-0002")
    with pytest.raises(rotorwire.Invalid, match="already a world"):
        rotorwire.Worlds.create(world, {}, 4, prefix="mine")
    assert [each.name for each in world.list_worlds()] == ["default", "mine-0002"]


@pytest.mark.parametrize("read", [lambda world: world.receive(),
                                  lambda world: next(world.messages(0))])
def test_messages_that_were_dropped_are_raised_to_their_reader(daemon, monkeypatch, read):
    monkeypatch.setattr(rotorwire.client, "MAX_UNREAD", 5)
    with daemon.connect() as world:
        for layer in "abcdefgh":
            world.add_layer(layer)
        with pytest.raises(rotorwire.MessagesLost, match="oldest 3 are lost") as loss:
            read(world)
        assert loss.value.count == 3
        assert [each.changes.added_layers[0] for each in world.messages(0)] == list("defgh")


def test_a_whole_float_does_for_an_integer(world):
    assert world.step(1e1).tick == 10
    assert world.schedule([{"add_layer": "late"}], tick=1e18)
    with pytest.raises(rotorwire.Invalid):
        world.step(1.5)


def test_what_is_disabled_stands_still_until_it_is_enabled(world):
    ball = world.spawn(**BALL, position=[0, 9], disabled=True)
    rope = world.spawn_soft(rope={"from": [3, 9], "to": [5, 9], "count": 3}, disabled=True)
    joint = world.add_joint(kind="rope", body=ball, base_anchor=[5, 9], disabled=True)

    def flags():
        scene = world.scene()
        return [each[-1].disabled for each in (scene.bodies, scene.soft_bodies, scene.joints)]

    def heights():
        state = world.step(6)
        return [state.positions[state.row(ball), 1], state.nodes(rope)[0, 1]]

    assert flags() == [True] * 3 and heights() == [9, 9]
    world.change_body(ball, disabled=False)
    world.change_soft(rope, disabled=False)
    world.change_joint(joint, disabled=False)
    assert flags() == [False] * 3
    assert heights() == pytest.approx([9 - 9.81 * 0.1**2 / 2] * 2, abs=0.005)


def test_an_overload_comes_as_a_message_that_names_the_player_and_its_bodies():
    arguments = ["--anonymous=player", "--max-contacts=200"]
    with rotorwire.Daemon(paused=False, arguments=arguments) as daemon, daemon.connect() as player:
        spawn = {"spawn": {**BALL, "locked": {"axes": [0, 1, 2]}}}
        ids = [reply.id for reply in player.batch([spawn] * 30)]
        notice = next(each for message in player.messages(30) for each in message.changes.overloads)
        assert (notice.player, notice.bodies) == (player.welcome.identity, ids)
        assert [body.id for body in player.scene().bodies if body.disabled] == ids
