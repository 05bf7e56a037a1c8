from pathlib import Path

import numpy as np
import pytest

from rotorwire.compact import BadFrame, Decoder

VECTORS = Path(__file__).parents[1] / "fixtures/compact-v1.txt"


def test_the_decoder_passes_the_test_vectors():
    streams = VECTORS.read_text().split("stream ")[1:]
    assert len(streams) == 5
    for stream in streams:
        grid, *frames = stream.replace("\nbody ", ",").splitlines()
        decoder = Decoder()
        for frame in frames:
            head, *bodies = frame.split(",")
            verdict, tick, content = head.split()
            if verdict == "refused":
                with pytest.raises(BadFrame):
                    decoder.read(int(tick), bytes.fromhex(content))
                continue
            state = decoder.read(int(tick), bytes.fromhex(content))
            assert list(state.grid) == [int(word) for word in grid.split()]
            assert [[body.id, body.nodes, *body.values] for body in state.bodies] == [
                [int(word) for word in body.split()] for body in bodies]


def next_snapshot(world):
    return next(m.snapshot for m in world.messages(60) if m.HasField("snapshot"))


def test_snapshots_are_compact_by_default_and_go_on_past_the_window(world):
    ball = world.spawn(position=[1, 30], ball={"radius": 0.5}, spin=[2])
    world.spawn(position=[5, 30], ball={"radius": 0.5})
    world.pause()
    world.subscribe(rate=60, interest={"bodies": [ball]})
    for _ in range(70):
        state = world.step()
        while (snapshot := next_snapshot(world)).tick < state.tick:
            pass
        assert snapshot.compact and list(snapshot.ids) == [ball]
        np.testing.assert_allclose(snapshot.positions, state.positions[state.row(ball)], atol=1e-3)
        np.testing.assert_allclose(snapshot.rotors, state.rotors[state.row(ball)], atol=1.4e-3)


def test_the_stream_is_mended_after_a_corrupt_frame(world, monkeypatch):
    world.spawn(position=[1, 30], ball={"radius": 0.5})
    world.subscribe(rate=60)
    next_snapshot(world)
    receive = world._connection.receive

    def corrupt_once(deadline):
        message = receive(deadline)
        if message.HasField("snapshot"):
            message.snapshot.compact += b"\0"
            monkeypatch.undo()
        return message

    monkeypatch.setattr(world._connection, "receive", corrupt_once)
    mended = next_snapshot(world)
    assert mended.compact[0] & 1 and mended.positions[0] == 1
