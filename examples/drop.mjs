// Drops the demo's tesseract through its platform: node examples/drop.mjs [HOST:PORT]
import { connect } from "rotorwire";

const client = await connect(process.argv[2] ?? "127.0.0.1:8080");
const { id } = client.world.find("tesseract");
await client.impulse({ body: id, linear: [0, 10, 0, 0] });
await client.setLayer({ body: id, layer: "ghost" });
const { tick, bodies } = await client.getState();
console.log(`a ${bodies.find((body) => body.id === id).layer} at tick ${tick}`);
client.close();
