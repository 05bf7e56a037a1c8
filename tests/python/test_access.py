import os
import subprocess

import pytest

import rotorwire
from rotorwire import proto


def tokens(data, *arguments):
    return subprocess.run([os.environ["ROTORWIRE_BIN"], "token", *arguments, f"--data={data}"],
                          check=True, text=True, stdout=subprocess.PIPE).stdout.strip()


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def guarded(data):
    with rotorwire.Daemon(arguments=[f"--data={data}", "--anonymous=none"]) as daemon:
        yield daemon


def test_a_token_or_an_invitation_gives_its_role_and_world(data, guarded):
    with guarded.connect(token=tokens(data, "create", "--role=admin") + "\r\n") as admin:
        admin.create_world("lab")
        with admin.connect("lab") as second:
            assert second.welcome.role == admin.welcome.role
    token = tokens(data, "create", "--role=viewer", "--world=lab")
    for link in ("/#token=", "/?world=lab#token="):
        with rotorwire.connect(guarded.address + link + token) as viewer:
            assert viewer.world == "lab" and token not in viewer.address
            assert viewer.welcome.role == proto.Role.VIEWER
            with pytest.raises(rotorwire.Forbidden):
                viewer.pause()
    with pytest.raises(rotorwire.Unauthorized, match="for another world"):
        guarded.connect("default", token=token)


def test_a_refused_or_revoked_token_is_an_error_that_says_so(data, guarded):
    with pytest.raises(rotorwire.Unauthorized, match="a token is needed"):
        guarded.connect()
    with pytest.raises(rotorwire.Unauthorized, match="not known"):
        guarded.connect(token="rw_wrong")
    with pytest.raises(rotorwire.Invalid, match="a token has"):
        guarded.connect(token="rw_1\r\nHost: elsewhere")
    with guarded.connect(token=tokens(data, "create", "--role=player")) as player:
        tokens(data, "revoke", player.welcome.identity)
        for _ in range(2):
            with pytest.raises(rotorwire.Unauthorized, match="revoked"):
                player.receive()


def test_tls_is_trusted_by_the_given_certificate_and_not_without(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-nodes", "-subj", "/CN=test",
                    "-pkeyopt", "ec_paramgen_curve:P-256", "-addext", "subjectAltName=IP:127.0.0.1",
                    "-keyout", key, "-out", certificate], check=True, capture_output=True)
    with rotorwire.Daemon(arguments=[f"--tls-cert={certificate}", f"--tls-key={key}"]) as daemon:
        address = daemon.address.replace("https://", "wss://")
        with rotorwire.connect(address, ca=certificate) as world, world.connect("default") as other:
            assert other.step().tick == 1
        with pytest.raises(rotorwire.Disconnected, match="certificate verify failed"):
            daemon.connect()
        with pytest.raises(rotorwire.Invalid, match="cannot read certificates from .*absent"):
            daemon.connect(ca=tmp_path / "absent")


def test_a_query_arrives_whole_or_is_an_error_that_says_why(daemon, world):
    world.create_world("lab")
    for name in ("Ada\r", "Ada\nL", "Ada\0"):
        with pytest.raises(rotorwire.Invalid, match="the name must not hold a line break"):
            rotorwire.connect(daemon.address, "lab", name=name, role="viewer")
    for query, cause in [("name=Ada%0D", "line break"), ("role=viewer&role=admin", "role twice"),
                         ("role=Viewer", "must be viewer, driver"), ("name=a;b", "KEY=VALUE")]:
        with pytest.raises(rotorwire.Invalid, match=cause):
            rotorwire.connect(f"{daemon.address}/?{query}")
    addresses = [daemon.address, f"{daemon.address}/?world=lab&&role=viewer"]
    with rotorwire.connect(addresses, name="a&b; c") as viewer, viewer.connect("default") as other:
        assert viewer.world == "lab"
        assert viewer.welcome.role == other.welcome.role == proto.Role.VIEWER


def test_a_full_server_is_told_by_its_close_code():
    with rotorwire.Daemon(arguments=["--max-connections=1"]) as daemon, daemon.connect():
        with pytest.raises(rotorwire.Disconnected, match="its limit of connections") as refusal:
            daemon.connect()
    assert refusal.value.code == 1013
