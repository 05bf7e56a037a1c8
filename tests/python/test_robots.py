"""The robots against Gymnasium's own environments, which run in MuJoCo."""
import itertools
import warnings

import numpy as np
import pytest

import rotorwire

gymnasium = pytest.importorskip("gymnasium", reason="Gymnasium is not installed")
env_checker = pytest.importorskip("gymnasium.utils.env_checker")
mujoco = pytest.importorskip("mujoco", reason="MuJoCo is not installed")

from rotorwire.gym import TASKS, Env  # noqa: E402 (it needs Gymnasium)

LIKE_THEIRS = [("Hopper", 2), ("Hopper", 4), ("HalfCheetah", 2), ("HalfCheetah", 3), ("Ant", 3)]


def ours(robot, **options):
    return gymnasium.make(f"rotorwire.gym:rotorwire/{robot}-v0", **options).unwrapped


def theirs(robot, **options):
    return gymnasium.make(f"{robot}-v5", **options).unwrapped


def put(env, qpos, qvel):
    return env.episodes.start(env.episodes.task.start_at([0], [qpos], [qvel]))[0]


def assert_same_info(info, expected, tolerance):
    assert info.keys() == expected.keys()
    assert info == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("robot, n", LIKE_THEIRS)
def test_equal_seeds_give_gymnasiums_first_state(robot, n):
    with ours(robot, dimension=n) as env, theirs(robot) as peer:
        assert (env.observation_space, env.action_space) == (peer.observation_space,
                                                             peer.action_space)
        assert env.metadata["render_fps"] == peer.metadata["render_fps"]
        observation, info = env.reset(seed=4)
        _, expected = peer.reset(seed=4)
        mujoco.mj_normalizeQuat(peer.model, peer.data.qpos)
        assert observation == pytest.approx(peer._get_obs(), abs=1e-5)
        assert_same_info(info, expected, 1e-6)


@pytest.mark.parametrize("robot, n", LIKE_THEIRS)
def test_a_step_in_the_air_gives_gymnasiums_observation_reward_and_info(robot, n):
    options = {"exclude_current_positions_from_observation": False, "ctrl_cost_weight": 0.3,
               "forward_reward_weight": 2, "frame_skip": 2}
    random = np.random.default_rng(1)
    task = TASKS[robot](n, **options)
    with theirs(robot, **options) as peer:
        # Short steps on both sides, so that the integrators do not matter.
        task.model.scene |= {"substeps": 16, "maxSubsteps": 16}
        env = Env(task)
        peer.model.opt.timestep /= 16
        peer.frame_skip *= 16
        count = len(env.episodes.task.model.joints)
        for _ in range(3):
            qpos, qvel = random.normal(size=peer.model.nq), random.normal(size=peer.model.nv)
            qpos[2 if robot == "Ant" else 1] = 5
            qpos[-count:] = peer.model.jnt_range[-count:] @ [0.4, 0.6]
            mujoco.mj_normalizeQuat(peer.model, qpos)
            peer.set_state(qpos, qvel)
            assert put(env, qpos, qvel) == pytest.approx(peer._get_obs(), abs=1e-5)
            action = np.append(1.5, random.uniform(-0.2, 0.2, count - 1)).astype(np.float32)
            found, expected = env.step(action), peer.step(action)
            assert found[0] == pytest.approx(expected[0], abs=0.03, rel=0.02)
            assert found[1:4] == pytest.approx(expected[1:4], abs=0.06)
            assert_same_info(found[4], expected[4], 0.06)


def test_the_cheetahs_angle_counts_whole_turns():
    with ours("HalfCheetah") as env:
        put(env, [0, 50, 0, *[0] * 6], [0, 0, 8, *[0] * 6])
        angles = [env.step(np.zeros(6))[0][1] for _ in range(40)]
        assert np.diff(angles) == pytest.approx(0.4, rel=0.2)
        assert abs(env.reset(seed=0)[0][1]) <= 0.1


@pytest.mark.parametrize("quaternion", [(0.9, 0, 0, 0.4), (0, 0.6, 0.8, 0)], ids=["feet", "back"])
def test_an_ant_at_rest_feels_gymnasiums_contact_forces(quaternion):
    options = {"contact_force_range": (-100, 100)}
    qpos = np.array([0, 0, 0.6, *quaternion, 0, 1, 0, -1, 0, -1, 0, 1])
    with ours("Ant", **options) as env, theirs("Ant", **options) as peer:
        put(env, qpos, np.zeros(14))
        peer.set_state(qpos, np.zeros(14))
        for _ in range(20):
            found, expected = (each.step(np.zeros(8))[0][27:] for each in (env, peer))
    found, expected = found.reshape(13, 6), expected.reshape(13, 6)
    # Statics leaves open how four feet share the weight, but not the sum, nor where each stands.
    assert np.array_equal(found.any(axis=1), expected.any(axis=1))
    assert found.sum(axis=0) == pytest.approx(expected.sum(axis=0), abs=0.1)
    assert peer.data.ncon > 0
    for point, geoms in zip(peer.data.contact.pos, peer.data.contact.geom):
        torque, force = np.split(found[peer.model.geom_bodyid[geoms].max() - 1], 2)
        assert torque == pytest.approx(np.cross(point - peer.data.subtree_com[1], force), abs=0.1)


@pytest.mark.parametrize("robot, episodes, most_steps", [("Hopper", 40, 1000),
                                                         ("HalfCheetah", 60, 10)])
def test_random_actions_give_episodes_like_gymnasiums(robot, episodes, most_steps):
    def play(env, seed):
        env.reset(seed=seed)
        env.action_space.seed(seed)
        rewards, terminated = [], False
        while not terminated and len(rewards) < most_steps:
            _, reward, terminated, *_ = env.step(env.action_space.sample())
            rewards.append(reward)
        return len(rewards), sum(rewards)

    with ours(robot) as env, theirs(robot) as peer:
        found, expected = ([play(each, seed) for seed in range(episodes)] for each in (env, peer))
    assert np.mean(found, axis=0) == pytest.approx(np.mean(expected, axis=0), rel=0.15)


@pytest.mark.parametrize("robot, n", [("Hopper", 2), ("HalfCheetah", 2), ("Ant", 3), ("Ant", 5)])
def test_check_env_passes_with_no_warning_but_of_the_unbounded_observations(robot, n):
    with ours(robot, dimension=n, width=16, height=16) as env, warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        warnings.filterwarnings("ignore", ".*infinity")
        env_checker.check_env(env)


@pytest.mark.parametrize("robot, n", [("Hopper", 2), ("Ant", 4)])
def test_a_vector_env_gives_the_same_bits_over_a_socket(daemon, robot, n):
    def play(**options):
        envs = gymnasium.make_vec(f"rotorwire.gym:rotorwire/{robot}-v0", 3, dimension=n,
                                  max_episode_steps=5, **options)
        envs.reset(seed=0)
        envs.action_space.seed(0)
        steps = [envs.step(envs.action_space.sample()) for _ in range(8)]
        envs.close()
        return steps

    steps = play()
    np.testing.assert_equal(steps, play(address=daemon.address))
    assert [info["_x_velocity"].all() for *_, info in steps] == [True] * 5 + [False, True, True]
    assert not steps[5][1].any() and steps[5][4]["_x_position"].all()


@pytest.mark.parametrize("n", [4, 5, 6])
def test_an_ant_stands_on_two_more_legs_for_each_further_axis(n):
    legs, planes = 2 * (n - 1), n * (n - 1) // 2
    with ours("Ant", dimension=n, reset_noise_scale=0, contact_force_range=(-99, 99)) as env:
        assert env.action_space.shape == (2 * legs,)
        env.reset(seed=0)
        for _ in range(25):
            observation, _, terminated, _, info = env.step(np.zeros(2 * legs))
        with env.episodes.worlds.client.connect(env.episodes.worlds.names[0]) as world:
            state = world.state()
    assert not terminated and abs(info["w_position"]) < 0.01
    wrenches = observation[-(1 + 3 * legs) * (planes + n):].reshape(-1, planes + n)
    weight = 9.81 * sum(body.mass for body in state.message.bodies)
    assert not np.delete(wrenches, np.s_[3::3], axis=0).any()
    assert wrenches.sum(axis=0) == pytest.approx(np.eye(planes + n)[planes + 2] * weight, abs=0.5)
    for axis, sign in itertools.product(range(3, n), (1, -1)):
        knee = state.positions[state.row(f"shin_{'+' if sign > 0 else '-'}{'xyzwvu'[axis]}")]
        assert knee - state.positions[state.row("torso")] == pytest.approx(
            sign * 0.4 * 2 ** 0.5 * np.eye(n)[axis], abs=0.02)


@pytest.mark.parametrize("robot, options, message", [
    ("Ant", {"dimension": 2}, "from 3 to 6"),
    ("Hopper", {"dimension": 1}, "from 2 to 6"),
    ("Hopper", {"frame_skip": 0}, "frame_skip must"),
    ("Hopper", {"xml_file": "ant.xml"}, "first body must have slides"),
    ("Ant", {"xml_file": "hopper.xml"}, "first body must have a free joint"),
    ("Ant", {"xml_file": "nothing.xml"}, "nothing.xml"),
    ("Ant", {"render_mode": "human"}, "render_mode")])
def test_what_cannot_be_made_is_named(robot, options, message):
    with pytest.raises((ValueError, OSError, rotorwire.Error), match=message):
        Env(robot, **options)
