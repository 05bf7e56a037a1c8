"""A Daemon lives as long as the Python that started it, and no longer."""
import html
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import urlopen

import pytest

import rotorwire

SCRIPT = """
import signal, sys, threading, time
import rotorwire

signal.signal(signal.SIGINT, signal.default_int_handler)
started = []
starter = threading.Thread(target=lambda: started.append(rotorwire.Daemon()))
starter.start()
starter.join()
world = started[0].connect()
try:
    print(started[0].process.pid, started[0].address, flush=True)
    world.receive(60)
except KeyboardInterrupt:
    time.sleep(0.3)
    print(world.step(7).tick, flush=True)
sys.stdin.read()
"""


def has_ended(pid):
    with suppress(FileNotFoundError, ProcessLookupError), open(f"/proc/{pid}/stat") as status:
        return status.read().rpartition(") ")[2].startswith("Z")
    return True


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_it_outlasts_a_caught_ctrl_c_but_not_its_parent(end):
    with subprocess.Popen([sys.executable, "-c", SCRIPT], stdin=subprocess.PIPE, text=True,
                          stdout=subprocess.PIPE, start_new_session=True) as script:
        pid, address = script.stdout.readline().split()
        try:
            os.killpg(script.pid, signal.SIGINT)  # as a terminal does
            assert script.stdout.readline() == "7\n"
            rotorwire.connect(address).close()
            script.send_signal(end)
            deadline = time.monotonic() + 30
            while not has_ended(pid):
                assert time.monotonic() < deadline
                time.sleep(0.02)
        finally:
            if not has_ended(pid):
                os.kill(int(pid), signal.SIGKILL)


def test_only_the_address_in_a_notebooks_view_may_be_framed(daemon):
    def may_be_framed(url):
        with urlopen(url) as page:
            return "frame-ancestors" not in page.headers["Content-Security-Policy"]

    markup = daemon.view(look='w=1"><script>')._repr_html_()
    url = html.unescape(re.fullmatch(r'<iframe src="([^"<>]*)"[^<>]*></iframe>', markup)[1])
    assert may_be_framed(url) and not may_be_framed(daemon.address)
    with rotorwire.Daemon() as other:
        assert not may_be_framed(url.replace(daemon.address, other.address))
