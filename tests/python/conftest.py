import os
from pathlib import Path

import pytest

import rotorwire

os.environ.setdefault("ROTORWIRE_BIN", str(Path(__file__).parents[2] / "build/rotorwire"))


@pytest.fixture
def daemon():
    with rotorwire.Daemon({"bodies": [{"kind": "static", "halfSpace": {}}]}) as started:
        yield started
        started.process.terminate()
        assert started.process.wait(60) == 0, started.log()


@pytest.fixture
def world(daemon):
    with daemon.connect() as client:
        yield client
