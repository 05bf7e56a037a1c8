import importlib
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rotorwire

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "clients/python/examples"
PAGES = ["python", "local", "models", "learning"]


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, text=True, timeout=600,
                          stdout=subprocess.PIPE).stdout


@pytest.mark.parametrize("n", [2, 4])
def test_the_pole_is_learnt(n):
    assert f"balanced in {n}D" in run(EXAMPLES / "learn_pole.py", f"--dimension={n}")


def test_the_4d_ant_learns_to_walk_and_is_shown(daemon, monkeypatch, capsys):
    pytest.importorskip("mujoco", reason="MuJoCo is not installed")
    pytest.importorskip("gymnasium", reason="Gymnasium is not installed")
    monkeypatch.syspath_prepend(EXAMPLES)
    example = importlib.import_module("learn_gait")
    # With every start the same, a few short rounds are enough.
    monkeypatch.setattr(example, "OFF_COURSE", 0)
    gait = example.Gait(example.Ant(4, reset_noise_scale=0, contact_cost_weight=0,
                                    include_cfrc_ext_in_observation=False))
    random = np.random.default_rng(0)
    policy = example.learn(gait, 7, 20, random)
    example.measure(gait, policy, 40, random)
    example.show(gait, policy, 0.2, daemon)
    printed = capsys.readouterr().out
    assert float(re.search(r"it walks (\S+) m", printed)[1]) > 0.5
    assert f"watch at {daemon.address}" in printed


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```",
                                            "".join((ROOT / f"docs/{page}.md").read_text()
                                                    for page in PAGES), re.S),
                         ids=lambda code: code.splitlines()[0])
def test_the_documented_code_runs(code):
    if "gymnasium" in code:
        pytest.importorskip("gymnasium", reason="Gymnasium is not installed")
    exec(code, {"__name__": "__main__"})


def scores(player, seconds=120):
    for message in player.messages(seconds):
        if message.said.topic == "score":
            yield json.loads(message.said.text)


def test_the_referee_gives_out_bodies_and_keeps_the_score():
    referee = subprocess.Popen([sys.executable, EXAMPLES / "referee.py", "--listen=127.0.0.1:0"],
                               stdout=subprocess.PIPE, text=True,
                               # A shell's background jobs inherit an ignored SIGINT.
                               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    try:
        address = referee.stdout.readline().split()[-1]
        with rotorwire.connect(address) as ann, rotorwire.connect(address, name="Bob") as bob:
            ann.subscribe(presence=True)
            ann.set_name("Ann")
            bodies = {}
            for row in scores(ann):
                bodies[row["name"]] = row["body"]
                if len(bodies) == 2:
                    break
            ann.pause()
            ann.batch({"change_body": {"id": bodies[name], "position": [x, 0.5], "velocity": [0]}}
                      for name, x in [("Ann", 2.5), ("Bob", 3.6)])
            bob.say("push", "nan 0 1")
            bob.say("push", "sideways")
            ann.say("push", "1 0 0")
            winner = None
            while not winner:
                assert ann.step(5).tick < 100_000
                winner = next((row for row in scores(ann, 0) if row["score"] > 0), None)
            assert (winner["name"], winner["score"]) == ("Ann", 1)
            bob.close()
            assert any(bodies["Bob"] in message.changes.removed for message in ann.messages(120))
    finally:
        referee.send_signal(signal.SIGINT)
        assert "the game is over" in referee.communicate(timeout=60)[0]
