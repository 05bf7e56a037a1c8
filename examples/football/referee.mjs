// The rules. The referee is an ordinary client with the role admin.
import { TEAMS } from "./pitch.mjs";

const GOALS_TO_WIN = 5;

/** `announce` is told each new score. */
export async function referee(client, announce = () => {}) {
  const { world } = client;
  const ball = world.find("ball").id;
  const pieces = ["ball", ...world.seats.keys()].map((name) => world.find(name));
  const kickOff = pieces.map(({ id, definition }) => ({
    changeBody: { id, position: definition.position, velocity: [0], spin: [0] },
  }));
  let score = [0, 0];
  const inWords = () => `red ${score.join(" : ")} blue`;

  client.on("events", ({ events }) => {
    const { a: goal } = events.find(({ b }) => b === ball) ?? {};
    const loser = TEAMS.findIndex(({ name }) => world.find(`${name} goal`).id === goal);
    if (loser < 0) return;
    const hasWon = ++score[1 - loser] === GOALS_TO_WIN;
    const data = hasWon ? `${TEAMS[1 - loser].name} wins, ${inWords()}` : inWords();
    if (hasWon) score = [0, 0];
    // One batch, so that everybody sees the score and the kick-off at the same tick.
    client.batch({ commands: [{ setData: { data } }, ...kickOff] }).then(
      () => announce(data),
      (error) => console.error(`the goal was lost: ${error.message}`),
    );
  });
  await client.subscribe({ rate: 0, events: { kinds: ["SENSOR_ENTER"], bodies: [ball] } });
  await client.setData({ data: inWords() });
}
