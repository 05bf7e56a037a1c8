"""A client of one world. Each method sends a command, and waits for its reply."""
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from numpy.typing import ArrayLike

from . import proto
from .arrays import State
from .compact import BadFrame, Decoder, wants_ack
from .connection import Credentials, deadline_in, split_invitation
from .convert import MESH_SUFFIXES, ROBOT_SUFFIXES
from .errors import Invalid, MessagesLost, Timeout, checked
from .messages import Fields, build
from .names import Id, Names
from .session import Session

DEFAULT_ADDRESS = "127.0.0.1:8080"
DEFAULT_TIMEOUT = 30.0
DEFAULT_RESUME_FOR = 20.0
MAX_UNREAD = 100_000
_DEFAULT_SUBSCRIPTION = proto.ClientMessage(subscribe=proto.Subscribe())

Command = proto.ClientMessage | Fields
_Self = TypeVar("_Self", bound="Client")
SceneLike = proto.Scene | Fields | str | os.PathLike[str]


def scene_fields(scene: SceneLike | None) -> Fields:
    """The fields of a CreateWorld or a Reset. The server reads a file's text itself."""
    if not isinstance(scene, (str, os.PathLike)):
        return {"scene": scene}
    if Path(scene).suffix.lower() in ROBOT_SUFFIXES + MESH_SUFFIXES:
        raise Invalid(f"{os.fspath(scene)}: this is a model, not a scene; convert it with "
                      "rotorwire.load")
    content = Path(scene).read_bytes()
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not content:  # which the protocol cannot tell from no scene
        raise Invalid(f"{os.fspath(scene)}: the file is empty")
    try:
        return {"scene_text": content.decode("utf-16" if is_wide else "utf-8")}
    except UnicodeDecodeError as error:
        raise Invalid(f"{os.fspath(scene)}: byte {error.start} is not valid {error.encoding}; "
                      "save the text as UTF-8") from None


class Link(Protocol):
    """What a client needs of its connection."""

    settings: dict[str, proto.ClientMessage]
    welcome: proto.Welcome

    @property
    def address(self) -> str: ...

    def start_request(self, seq: int, command: bytes, deadline: float | None) -> None: ...

    def end_request(self) -> None: ...

    def send(self, message: bytes, deadline: float | None) -> None: ...

    def receive(self, deadline: float | None) -> proto.ServerMessage: ...

    def close(self) -> None: ...


class Client:
    """For one thread at a time. `timeout` is in seconds, None for ever, and may be changed.

    `address` may be an invitation link, which has the token. Without a `world`, it is the link's,
    the token's or "default". `ca` is a PEM file of certificates to trust in place of the system's.
    `role` asks for a lower one than the token gives: "viewer" or "player".

    A broken connection to a stored world is made again for up to `resume_for` seconds, and a
    command that it cut off applies once. The addresses of several nodes are tried in turn.
    """

    def __init__(self, address: str | Sequence[str] = DEFAULT_ADDRESS, world: str | None = None, *,
                 name: str = "", timeout: float | None = DEFAULT_TIMEOUT, token: str | None = None,
                 ca: str | os.PathLike[str] | None = None, role: str | None = None,
                 resume_for: float = DEFAULT_RESUME_FOR) -> None:
        links = [split_invitation(each)
                 for each in ([address] if isinstance(address, str) else address)]
        if not links:
            raise ValueError("give at least one address")
        self._addresses = [address for address, _ in links]
        linked = {key: value for _, fields in reversed(links) for key, value in fields.items()}
        world = linked.get("world") if world is None else world
        role = role or linked.get("role")
        self._credentials = Credentials(token or linked.get("token"), ca)
        self._role, self._resume_for = role, resume_for
        self._begin(timeout)
        query = {"quiet": "true"} | ({"name": name} if name else {})
        query |= {} if world is None else {"world": world}
        query |= {} if role is None else {"role": role}
        self._connection: Link = Session(self._addresses, query, timeout, self._credentials,
                                         resume_for)
        self.world: str = self.welcome.world

    def _begin(self, timeout: float | None) -> None:
        self.timeout = timeout
        self._seq = 0
        self._decoder = Decoder()
        self._is_subscribing = False
        self._unread: deque[proto.ServerMessage] = deque(maxlen=MAX_UNREAD)
        self._lost = 0  # of the unread messages, since that was last raised

    @property
    def address(self) -> str:
        """The one in use."""
        return self._connection.address

    @property
    def welcome(self) -> proto.Welcome:
        """The first of the present connection."""
        return self._connection.welcome

    def close(self) -> None:
        self._connection.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def connect(self, world: str, *, name: str = "") -> "Client":
        """Another client of the same daemon."""
        turn = self._addresses.index(self.address)
        addresses = self._addresses[turn:] + self._addresses[:turn]
        return Client(addresses, world, name=name, timeout=self.timeout,
                      token=self._credentials.token, ca=self._credentials.ca,
                      role=self._role, resume_for=self._resume_for)

    def request(self, command: Command | None = None, /, **fields: Any) -> proto.Reply:
        """Any command of the protocol: request(impulse={"body": 2, "linear": [0, 5]})."""
        message = build(proto.ClientMessage, fields if command is None else command,
                        Names(lambda: self.request(get_state={}).state))
        kind = message.WhichOneof("command")
        if kind not in ("subscribe", "set_name"):
            return self.request_encoded(message.SerializeToString())
        self._is_subscribing |= kind == "subscribe"
        try:
            reply = self.request_encoded(message.SerializeToString())
        finally:
            self._is_subscribing &= kind != "subscribe"
        self._connection.settings[kind] = proto.ClientMessage(**{kind: getattr(message, kind)})
        return reply

    def request_encoded(self, command: bytes) -> proto.Reply:
        """The same for the bytes of a ClientMessage."""
        return self._exchange(command, deadline_in(self.timeout))

    def _exchange(self, command: bytes, deadline: float | None) -> proto.Reply:
        self._seq = self._seq % 0xffffffff + 1
        try:
            self._connection.start_request(self._seq, command, deadline)
            while deadline is None or time.monotonic() < deadline:
                message = self._connection.receive(deadline)
                if message.reply.seq == self._seq:
                    return checked(message.reply)
                self._keep(message)
        except Timeout:
            pass
        finally:
            self._connection.end_request()
        raise Timeout(f"no reply came in {self.timeout} s")

    def _keep(self, message: proto.ServerMessage) -> None:
        """Drops late replies, and a snapshot that is followed by a newer one."""
        if message.HasField("reply"):
            if message.reply.seq == 0:  # to what _expand or a new connection has sent again
                self._is_subscribing = False
                checked(message.reply)
            return
        if message.snapshot.compact and not self._expand(message.snapshot):
            return
        if message.HasField("snapshot") and self._unread and self._unread[-1].HasField("snapshot"):
            self._unread.pop()
        self._lost += len(self._unread) == self._unread.maxlen
        self._unread.append(message)

    def _take(self) -> proto.ServerMessage:
        """A loss is raised here, where the gap is, and not to a script that only commands."""
        lost, self._lost = self._lost, 0
        if lost:
            raise MessagesLost(f"more than {MAX_UNREAD:,} messages were left unread, so the "
                               f"oldest {lost:,} are lost; read more often", lost)
        return self._unread.popleft()

    def _expand(self, snapshot: proto.Snapshot) -> bool:
        """Fills in a compact snapshot's columns. If it is refused, asks for a key frame instead."""
        try:
            self._decoder.expand(snapshot)
        except BadFrame:
            if not self._is_subscribing:
                self._is_subscribing = True
                self._tell(self._connection.settings.get("subscribe", _DEFAULT_SUBSCRIPTION))
            return False
        if wants_ack(snapshot.compact):
            self._tell(proto.ClientMessage(ack=snapshot.tick))
        return True

    def _tell(self, message: proto.ClientMessage) -> None:
        self._connection.send(message.SerializeToString(), deadline_in(self.timeout))

    def receive(self, timeout: float | None = None) -> proto.ServerMessage:
        """The next message that is not a reply. Without a timeout, the client's own holds."""
        deadline = deadline_in(self.timeout if timeout is None else timeout)
        while not self._unread:
            self._keep(self._connection.receive(deadline))
        return self._take()

    def messages(self, seconds: float | None = None) -> Iterator[proto.ServerMessage]:
        """Those that have come, then those that come for so long, or for ever."""
        deadline = deadline_in(seconds)
        while True:
            while self._unread:
                yield self._take()
            if deadline is not None and time.monotonic() > deadline:
                return
            try:
                self._keep(self._connection.receive(deadline))
            except Timeout:
                return

    # Bodies and joints. The keywords are the fields of the command's message.

    def spawn(self, **body: Any) -> int:
        return self.request(spawn=body).id

    def change_body(self, body: Id, **fields: Any) -> None:
        self.request(change_body={**fields, "id": body})

    def remove(self, body: Id) -> None:
        self.request(remove={"body": body})

    def impulse(self, body: Id, linear: ArrayLike | None = None, *,
                point: ArrayLike | None = None, angular: ArrayLike | None = None) -> None:
        self.request(impulse={"body": body, "linear": linear, "point": point, "angular": angular})

    def add_joint(self, **joint: Any) -> int:
        return self.request(add_joint=joint).id

    def change_joint(self, joint: Id, **fields: Any) -> None:
        self.request(change_joint={**fields, "id": joint})

    def remove_joint(self, joint: Id) -> None:
        self.request(remove_joint=joint)

    def spawn_soft(self, **soft_body: Any) -> int:
        return self.request(spawn_soft=soft_body).id

    def change_soft(self, soft_body: Id, **fields: Any) -> None:
        self.request(change_soft={**fields, "id": soft_body})

    # Layers, materials and gravity.

    def add_layer(self, name: str) -> None:
        self.request(add_layer=name)

    def set_layer(self, body: Id, layer: str) -> None:
        self.request(set_layer={"body": body, "layer": layer})

    def set_layer_rule(self, a: str, b: str, collide: bool) -> None:
        self.request(set_layer_rule={"a": a, "b": b, "collide": collide})

    def set_material(self, name: str, **fields: Any) -> None:
        self.request(set_material={**fields, "name": name})

    def set_material_pair(self, a: str, b: str, **fields: Any) -> None:
        self.request(set_material_pair={**fields, "a": a, "b": b})

    def set_gravity(self, gravity: ArrayLike) -> None:
        self.request(set_gravity={"gravity": gravity})

    # Time.

    def pause(self) -> None:
        self.request(pause={"paused": True})

    def resume(self) -> None:
        self.request(pause={"paused": False})

    def set_speed(self, speed: float) -> None:
        self.request(set_speed={"speed": speed})

    def step(self, ticks: int = 1) -> State:
        return State(self.request(step={"ticks": ticks}).state)

    def batch(self, commands: Iterable[Command]) -> list[proto.Reply]:
        """Applies all of the commands between the same two ticks, or none."""
        return list(self.request(batch={"commands": list(commands)}).batch.replies)

    def schedule(self, commands: Iterable[Command], *, tick: int | None = None,
                 delay: int | None = None) -> int:
        """A batch for later. Its `outcome` comes as a message."""
        return self.request(schedule={"commands": list(commands), "tick": tick, "delay": delay}).id

    def cancel(self, schedule: int) -> None:
        self.request(cancel=schedule)

    # The world as a whole.

    def state(self) -> State:
        return State(self.request(get_state={}).state)

    def scene(self) -> proto.Scene:
        return self.request(get_scene={}).scene

    def save(self) -> bytes:
        return self.request(save={}).checkpoint

    def restore(self, checkpoint: bytes) -> None:
        self.request(restore={"checkpoint": checkpoint})

    def reset(self, scene: SceneLike | None = None, *, paused: bool | None = None) -> None:
        self.request(reset={"paused": paused, **scene_fields(scene)})

    # The daemon's worlds. `connect` gives a client of a new one.

    def create_world(self, name: str, scene: SceneLike | None = None, *,
                     dimension: int | None = None, paused: bool = False) -> None:
        self.request(create_world={"name": name, "dimension": dimension, "paused": paused,
                                   **scene_fields(scene)})

    def fork(self, name: str, *, paused: bool | None = None) -> None:
        self.request(fork={"name": name, "paused": paused})

    def list_worlds(self) -> list[proto.WorldInfo]:
        return list(self.request(list_worlds={}).worlds.worlds)

    def delete_world(self, name: str) -> None:
        self.request(delete_world={"name": name})

    def create_token(self, role: str | None = None, **terms: Any) -> proto.NewToken:
        """`terms` takes world, seat, seconds, label and shared."""
        return self.request(create_token={"role": role, **terms}).token

    # Seats.

    def add_seat(self, name: str, inputs: Sequence[Fields] = (), **fields: Any) -> None:
        self.request(add_seat={"name": name, "inputs": inputs, **fields})

    def remove_seat(self, name: str) -> None:
        self.request(remove_seat=name)

    def sit(self, seat: str) -> None:
        """Takes a seat, or with "" leaves it."""
        self.request(sit=seat)

    def input(self, values: ArrayLike, *, tick: int | None = None, seat: str | None = None) -> None:
        """Holds these values until the next call, or the seat's timeout. Admins may name a seat."""
        self.request(input={"values": values, "tick": tick, "seat": seat})

    def set_data(self, data: str, *, seat: str | None = None) -> None:
        """Sets the data of the world or of a seat. change_body sets that of a body."""
        self.request(set_data={"data": data, "seat": seat})

    # Listening and talking.

    def subscribe(self, *, rate: int = 0, events: bool | Fields = False,
                  presence: bool = False, compact: bool = True, **stream: Any) -> None:
        """Replaces the subscription. `rate` is snapshots a second, and `events` may be a filter.

        `stream` takes steps_per_metre, rotor_bits, interest, bits_per_second and keeps_shapes.
        """
        wanted = {} if events is True else None if events is False else events
        self.request(subscribe={"rate": rate, "events": wanted, "presence": presence,
                                "compact": compact, **stream})

    def set_name(self, name: str) -> None:
        self.request(set_name=name)

    def say(self, topic: str, text: str = "", *, data: bytes = b"", to: Sequence[int] = ()) -> None:
        self.request(say={"topic": topic, "text": text, "data": data, "to": to})


connect = Client
