"""The client goes on where a stored world's connection breaks."""
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest

import rotorwire
from rotorwire import session

SCENE = {"gravity": [0], "bodies": [{"ball": {"radius": 0.5}, "mass": 1}]}


class Cable:
    """A TCP proxy to `target`, which may be changed. While muted, it loses what comes back."""

    def __init__(self, target):
        self.target = target
        self.is_muted = False
        self._ends = []
        self._server = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._server.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._server.accept()
                far = socket.create_connection(("127.0.0.1", int(self.target.split(":")[-1])))
                self._ends += [near, far]
                for ends in (near, far, False), (far, near, True):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, sink, may_lose):
        with suppress(OSError):
            while piece := source.recv(65536):
                if not (may_lose and self.is_muted):
                    sink.sendall(piece)

    def reroute(self, target):
        """Cuts the present connections."""
        self.target, self.is_muted = target, False
        ends, self._ends = self._ends, []
        for end in ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def close(self):
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()
        self.reroute(None)


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def serve(stack, tmp_path):
    def start(folder="data"):
        arguments = ["--data", str(tmp_path / folder), "--anonymous", "player"]
        return stack.enter_context(rotorwire.Daemon(SCENE, arguments=arguments))
    return start


def cable_to(stack, daemon):
    return stack.enter_context(closing(Cable(daemon.address)))


def crash(daemon):
    daemon.process.kill()
    daemon.process.wait()


def speed_of(client):
    return client.state().velocities[0][0]


def test_a_command_whose_reply_a_crash_took_applies_once(stack, serve):
    first = serve()
    cable = cable_to(stack, first)
    client = stack.enter_context(rotorwire.connect(cable.address))
    witness = stack.enter_context(first.connect())
    client.set_name("Ada")
    client.subscribe(rate=60, presence=True)
    cable.is_muted = True
    with ThreadPoolExecutor() as threads:
        spawned = threads.submit(client.spawn, ball={"radius": 1}, owner=client.welcome.identity)
        while len(witness.state().ids) < 2:
            assert not spawned.done()
        witness.impulse(1, [1])  # after which the spawn is durable
        crash(first)
        cable.reroute(serve().address)
        assert spawned.result() == 2
    assert list(client.state().ids) == [1, 2]

    messages = client.messages(60)
    next(each for each in messages if each.HasField("welcome"))
    present = next(each.presence for each in messages if each.presence.HasField("you"))
    assert [each.name for each in present.joined] == ["Ada"]
    assert next(each.snapshot for each in messages if each.HasField("snapshot")).ids == [1, 2]
    client.remove(2)  # which only its owner may


def test_it_passes_over_a_dead_address_and_leaves_a_silent_one(stack, serve, monkeypatch):
    monkeypatch.setattr(session, "_FAILOVER_TIMEOUT", 0.6)
    daemon = serve()
    cable = cable_to(stack, daemon)
    deaf = stack.enter_context(socket.socket())
    deaf.bind(("127.0.0.1", 0))
    addresses = [f"127.0.0.1:{deaf.getsockname()[1]}", cable.address, daemon.address]
    client = stack.enter_context(rotorwire.connect(addresses))
    cable.is_muted = True
    client.impulse(1, [1])
    assert client.address == daemon.address
    assert speed_of(client) == 1


def test_nothing_is_sent_into_another_world_or_after_the_time_is_up(stack, serve):
    first, other = serve(), serve("other")
    cable = cable_to(stack, first)
    client = stack.enter_context(rotorwire.connect(cable.address))
    cable.reroute(other.address)
    with pytest.raises(rotorwire.InDoubt, match="the world is another"):
        client.impulse(1, [1])
    assert speed_of(client) == 0

    hasty = stack.enter_context(rotorwire.connect(other.address, resume_for=0.2, role="viewer"))
    assert hasty.welcome.role == rotorwire.proto.Role.VIEWER
    crash(other)
    with pytest.raises(rotorwire.Disconnected, match="cannot connect"):
        hasty.state()
    with pytest.raises(rotorwire.Disconnected):
        hasty.state()
