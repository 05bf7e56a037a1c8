import subprocess
import sys
import warnings

import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium", reason="Gymnasium is not installed")
env_checker = pytest.importorskip("gymnasium.utils.env_checker")


@pytest.mark.parametrize("n", [2, 3, 4, 5, 6])
@pytest.mark.parametrize("task", ["Pole", "Reach"])
def test_check_env_passes_without_a_warning(daemon, task, n):
    name = f"rotorwire.gym:rotorwire/{task}-v0"
    with gymnasium.make(name, dimension=n, address=daemon.address) as env:
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            env_checker.check_env(env.unwrapped)


def test_an_env_truncates_and_has_a_daemon_only_for_being_watched():
    with gymnasium.make("rotorwire.gym:rotorwire/Reach-v0") as env:
        env.reset(seed=0)
        truncated = [env.step(np.zeros(2, np.float32))[3] for _ in range(100)]
        assert env.unwrapped.episodes.daemon is None
        env.unwrapped.episodes.viewer_url()
    assert truncated == [False] * 99 + [True]
    assert env.unwrapped.episodes.daemon.process.returncode == 0


def test_a_vector_env_resets_on_the_step_after_the_end(daemon):
    def play(seed):
        envs = gymnasium.make_vec("rotorwire.gym:rotorwire/Pole-v0", 16, dimension=4,
                                  address=daemon.address)
        envs.action_space.seed(0)
        assert envs.reset(seed=seed)[0] in envs.observation_space
        steps = [envs.step(envs.action_space.sample())[:3] for _ in range(80)]
        envs.close()
        return map(np.array, zip(*steps))

    observations, rewards, terminated = play(5)
    assert terminated.sum() > 16
    assert np.array_equal(rewards[1:] == 0, terminated[:-1])
    assert np.abs(observations[1:][terminated[:-1]]).max() <= 0.05
    assert np.array_equal(observations, next(play(5)))


@pytest.mark.parametrize("limit, expected", [(30, 30), (300, 300), (None, 100), (-1, None)])
def test_make_and_make_vec_end_an_episode_at_the_same_step(daemon, limit, expected):
    name = "rotorwire.gym:rotorwire/Reach-v0"
    options = {"address": daemon.address} | ({"max_episode_steps": limit} if limit else {})
    for env in gymnasium.make(name, **options), gymnasium.make_vec(name, 1, **options):
        env.reset(seed=0)
        idle = np.zeros(env.action_space.shape, np.float32)
        assert next((step for step in range(1, 310) if env.step(idle)[3]), None) == expected
        env.close()


def test_an_env_that_is_made_directly_ends_at_its_tasks_limit(daemon):
    from rotorwire.gym import Env
    with Env("Reach", address=daemon.address) as env:
        env.reset(seed=0)
        assert [env.step(np.zeros(2, np.float32))[3] for _ in range(100)].index(True) == 99


@pytest.mark.parametrize("task, n", [("Pole", 2), ("Reach", 4)])
def test_single_and_vector_envs_give_the_same_moving_pictures(daemon, task, n):
    name = f"rotorwire.gym:rotorwire/{task}-v0"
    options = {"dimension": n, "width": 64, "height": 48}
    with gymnasium.make(name, render_mode="rgb_array_list", **options) as env:
        env.reset(seed=0)
        for _ in range(3):
            env.step(np.ones(env.action_space.shape, np.float32))
        frames = env.render()
    assert (np.shape(frames), frames[0].dtype) == ((4, 48, 64, 3), np.uint8)
    assert not np.array_equal(frames[0], frames[3])

    envs = gymnasium.make_vec(name, 1, render_mode="rgb_array", address=daemon.address, **options)
    envs.reset(seed=0)
    first = envs.render()
    envs.step(np.ones(envs.action_space.shape, np.float32))
    assert np.array_equal([*first, *envs.render()], frames[:2])
    assert envs.metadata["render_fps"] == env.metadata["render_fps"] == {2: 50, 4: 30}[n]
    envs.close()


def test_envs_that_nobody_closes_are_collected_without_a_crash():
    script = """
import gc, rotorwire.gym, rotorwire.host
for _ in range(3):
    gc.collect()
    envs = rotorwire.gym.VectorEnv(8)
    envs.itself = rotorwire.host.Host.kept = envs
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
