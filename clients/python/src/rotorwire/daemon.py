"""Starting and stopping a daemon on this machine."""
import os
import secrets
import select
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from typing import IO
from urllib.parse import urlencode

from google.protobuf import json_format

from . import proto
from .client import DEFAULT_TIMEOUT, Client, SceneLike
from .errors import Error, Timeout
from .messages import build
from .notebook import View

_READY = "listening on "
_SECONDS_TO_STOP = 10


def find_program() -> str:
    program = os.environ.get("ROTORWIRE_BIN") or shutil.which("rotorwire")
    if not program:
        raise Error("there is no rotorwire on PATH; put it there, or name it in ROTORWIRE_BIN")
    return program


def _stop(process: subprocess.Popen[bytes], log: IO[bytes], owner: int) -> None:
    if os.getpid() != owner:  # a forked child is ending, and the daemon is its parent's
        return
    process.terminate()
    try:
        process.communicate(timeout=_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
        process.communicate()
    log.close()


class Daemon:
    """`rotorwire serve` on a free port, until `stop`, the end of a `with`, or Python's exit.

    `scene` is a file, a dict or a Scene. A browser can watch at `address`.
    """

    def __init__(self, scene: SceneLike | None = None, *, paused: bool = True,
                 dimension: int | None = None, record: str | os.PathLike[str] | None = None,
                 listen: str = "127.0.0.1:0", arguments: Sequence[str] = (),
                 program: str | None = None, timeout: float = DEFAULT_TIMEOUT) -> None:
        command = [program or find_program(), "serve", f"--listen={listen}", *arguments]
        command += [f"--parent={os.getpid()}"]  # for an end of Python that runs no finalizer
        command += ["--paused"] if paused else []
        command += [] if dimension is None else [f"--dimension={dimension}"]
        command += [] if record is None else [f"--record={os.fspath(record)}"]
        self._frame_key = secrets.token_hex(16)
        # Other users can read a command line, but not the environment.
        environment = os.environ | {"ROTORWIRE_FRAME_KEY": self._frame_key}
        with tempfile.TemporaryFile() as source:
            if isinstance(scene, (str, os.PathLike)):
                command += ["--", os.fspath(scene)]
            else:
                command += ["-"]
                source.write(json_format.MessageToJson(build(proto.Scene, scene or {})).encode())
                source.seek(0)
            self._log = tempfile.TemporaryFile("a+b")
            try:
                # In a session of its own, it does not get the Ctrl-C that a script may catch.
                self.process = subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE,
                                                stderr=self._log, env=environment,
                                                start_new_session=True)
            except OSError as error:
                self._log.close()
                raise Error(f"cannot start {command[0]}: {error.strerror}") from None
        self._finalizer = weakref.finalize(self, _stop, self.process, self._log, os.getpid())
        try:
            self.address = self._await_address(timeout)
        except BaseException:
            self.stop()
            raise

    def _await_address(self, timeout: float) -> str:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], timeout)[0]:
            raise Timeout(f"the daemon did not start in {timeout} s")
        line: str = self.process.stdout.readline().decode(errors="replace")
        if not line.startswith(_READY):
            raise Error(f"the daemon did not start: {self.log().strip()}")
        return line.removeprefix(_READY).strip()

    def log(self) -> str:
        """All that it has written to its standard error."""
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def connect(self, world: str | None = None, *, name: str = "",
                timeout: float | None = DEFAULT_TIMEOUT, token: str | None = None,
                ca: str | os.PathLike[str] | None = None) -> Client:
        client = Client(self.address, world, name=name, timeout=timeout, token=token, ca=ca)
        weakref.finalize(client, id, self)  # which keeps the daemon while the client lives
        return client

    def view(self, world: str = "default", *, look: str = "", height: int = 480) -> View:
        """The live viewer, for a notebook. `look` is what follows the # in a link to a view."""
        query = urlencode({"world": world, "frame": self._frame_key})
        return View(f"{self.address}/?{query}#{look}", height)

    def stop(self) -> None:
        self._finalizer()

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
