import numpy as np
import pytest

from rotorwire.episodes import Episodes
from rotorwire.tasks import Pole, Reach

DIMENSIONS = [2, 3, 4, 5, 6]


def episodes_of(task, count, daemon, seed=0):
    episodes = Episodes(task, count, address=daemon.address)
    episodes.random = np.random.default_rng(seed)
    return episodes


@pytest.mark.parametrize("n", DIMENSIONS)
def test_a_pole_left_alone_falls_as_the_linear_theory_says(daemon, n):
    cart, pole, half, width = 1, 0.1, 0.5, 0.03
    inertia = pole * (half ** 2 + width ** 2) / 3 + pole * half ** 2 * cart / (cart + pole)
    growth = np.cosh(0.3 * np.sqrt(pole * 9.81 * half / inertia))
    with episodes_of(Pole(n), 4, daemon) as episodes:
        first = episodes.reset().reshape(4, 4, n - 1)
        for _ in range(15):
            last = episodes.step(np.zeros((4, n - 1))).observations.reshape(4, 4, n - 1)
    np.testing.assert_allclose(last[:, 2], growth * first[:, 2], rtol=0.03, atol=1e-4)


@pytest.mark.parametrize("n", DIMENSIONS)
def test_the_arm_follows_its_kinematics_to_the_target(daemon, n):
    task = Reach(n)
    # The same draw as the task's own, so these angles put the hand on the target.
    wanted = np.random.default_rng(0).uniform(-task.SWING, task.SWING, (3, n))
    with episodes_of(task, 3, daemon) as episodes:
        observations = episodes.reset()
        assert np.linalg.norm(observations[:, 2 * n:], axis=1).max() > 0.1
        for _ in range(50):
            observations, rewards, _ = episodes.step(3 * (wanted - observations[:, :n]))
    np.testing.assert_allclose(observations[:, 2 * n:], 0, atol=0.01)
    np.testing.assert_allclose(rewards, 0, atol=0.01)


@pytest.mark.parametrize("task", [Pole(3), Reach(4)], ids=["pole", "reach"])
def test_equal_seeds_give_equal_episodes(daemon, task):
    def play(seed, steps=60):
        actions = np.random.default_rng(9).uniform(-1, 1, (steps, 80, task.action_size))
        with episodes_of(task, 80, daemon, seed) as episodes:
            history, ended = [episodes.reset()], None
            for action in actions:
                observations, _, ended = episodes.step(action, ended)
                history.append(observations)
        return np.array(history)

    first = play(1)
    assert np.array_equal(first, play(1))
    assert not np.array_equal(first[0], play(2, steps=0)[0])
