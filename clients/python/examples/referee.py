"""Referee a game of sumo: every client with a name gets a ball, to push the others off the ring.

A player steers by saying, on the topic "push", a direction such as "1 0 -0.5", or kicks the ball in
the viewer. Whoever last touched a ball that falls off gets a point.
"""
import argparse
import json
import math
from dataclasses import dataclass
from typing import Any

import rotorwire
from rotorwire import proto

RING, PIT = 1, 2
ARENA = {"name": "sumo", "bodies": [
    {"name": "ring", "kind": "static", "position": [0, -0.5], "box": {"half_extents": [4, 0.5, 4]}},
    {"name": "pit", "kind": "static", "position": [0, -4], "half_space": {}, "color": "#302838"},
]}
COLORS = ["#e0503c", "#3c8ce0", "#50b45a", "#e0b43c", "#a064d2", "#3cc8c8"]
PUSH = 8.0  # N
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@dataclass
class Player:
    name: str
    body: int
    score: int = 0
    touched_by: "Player | None" = None


def entrance(client: int) -> list[float]:
    """Spread around the ring, however many come."""
    return [2 * math.cos(client * GOLDEN_ANGLE), 1, 2 * math.sin(client * GOLDEN_ANGLE)]


class Referee:
    def __init__(self, world: rotorwire.Client) -> None:
        self.world = world
        self.own_id = 0
        self.players: dict[int, Player] = {}  # by the client's id
        world.subscribe(presence=True, events={"kinds": ["contact_begin"]})

    def hear(self, message: proto.ServerMessage) -> None:
        if message.HasField("presence"):
            self.hear_presence(message.presence)
        elif message.said.topic == "push" and message.said.sender.id in self.players:
            self.push(self.players[message.said.sender.id], message.said.text)
        for event in message.events.events:
            self.hear_contact(event.a, event.b)

    def hear_presence(self, presence: proto.Presence) -> None:
        self.own_id = presence.you or self.own_id
        for client in [*presence.joined, *presence.renamed]:
            if client.id in self.players:
                self.players[client.id].name = client.name
            elif client.name and client.id != self.own_id:
                self.admit(client)
        for client in presence.left:
            if client.id in self.players:
                self.world.remove(self.players.pop(client.id).body)
        self.announce()

    def admit(self, client: proto.Client) -> None:
        body = self.world.spawn(name=client.name, ball={"radius": 0.5}, mass=1, linear_damping=0.3,
                                position=entrance(client.id), color=COLORS[client.id % len(COLORS)])
        self.players[client.id] = Player(client.name, body)

    def push(self, player: Player, text: str) -> None:
        try:
            x, _, z = map(float, text.split())
        except ValueError:
            return
        scale = PUSH / max(1, math.hypot(x, z))
        self.world.change_body(player.body, force=[scale * x, 0, scale * z])

    def hear_contact(self, a: int, b: int) -> None:
        owners = {player.body: client for client, player in self.players.items()}
        if a in owners and b in owners:
            first, second = self.players[owners[a]], self.players[owners[b]]
            first.touched_by, second.touched_by = second, first
        elif a == PIT and b in owners:
            fallen = self.players[owners[b]]
            if fallen.touched_by:
                fallen.touched_by.score += 1
            fallen.touched_by = None
            self.world.change_body(b, position=entrance(owners[b]), velocity=[0], spin=[0],
                                   force=[0])
            self.announce()

    def announce(self) -> None:
        table: list[dict[str, Any]] = [
            {"client": client, "name": player.name, "body": player.body, "score": player.score}
            for client, player in self.players.items()]
        for row in table:  # one message each, so that no number of players passes its size limit
            self.world.say("score", json.dumps(row))
        print("score:", json.dumps([[row["name"], row["score"]] for row in table]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listen", default="127.0.0.1:8080", metavar="HOST:PORT")
    listen = parser.parse_args().listen
    with rotorwire.Daemon(ARENA, paused=False, listen=listen) as daemon, \
            daemon.connect(name="referee") as world:
        referee = Referee(world)
        print("play at", daemon.address, flush=True)
        try:
            for message in world.messages():
                try:
                    referee.hear(message)
                except rotorwire.Refused as refusal:  # a player has meddled, or sent nonsense
                    print("refused:", refusal, flush=True)
        except (KeyboardInterrupt, rotorwire.Disconnected):
            print("the game is over")


if __name__ == "__main__":
    main()
