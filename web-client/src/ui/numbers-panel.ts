import type { InspectPoller, Reading } from "../inspect-poller.ts";
import type { Viewer } from "../viewer.ts";
import { beginDrawing, brief, element, onClick, setText } from "./dom.ts";
import type { Panels } from "./panels.ts";

/** Of the world's time. */
const PLOTTED_SECONDS = 20;
/** Bandwidth is the mean over about this long. */
const BANDWIDTH_MS = 2000;

const CURVES = [
  {
    id: "potential",
    color: "#4cb5ff",
    of: ({ inspection }: Reading) => inspection.potentialEnergy,
  },
  { id: "kinetic", color: "#ffc145", of: ({ inspection }: Reading) => inspection.kineticEnergy },
  {
    id: "total",
    color: "#eef2fb",
    of: ({ inspection }: Reading) => inspection.kineticEnergy + inspection.potentialEnergy,
  },
];

function plot(canvas: HTMLCanvasElement, readings: Reading[], ticks: number): void {
  const context = beginDrawing(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const values = CURVES.flatMap(({ of }) => readings.map(of));
  const [low, high] = [Math.min(0, ...values), Math.max(1e-9, ...values)];
  const yOf = (value: number) => height - 4 - ((height - 8) * (value - low)) / (high - low);
  context.fillStyle = "#ffffff40";
  context.fillRect(0, yOf(0), width, 1);
  context.lineWidth = 1.5;
  for (const { color, of } of CURVES) {
    context.beginPath();
    for (const reading of readings) {
      context.lineTo((width * (reading.tick - readings[0].tick)) / ticks, yOf(of(reading)));
    }
    context.strokeStyle = color;
    context.stroke();
  }
}

export function addNumbersPanel(viewer: Viewer, panels: Panels, poller: InspectPoller): void {
  const { session } = viewer;
  const show = (id: string, text: string) => setText(element(id, HTMLElement), text);
  let readings: Reading[] = [];
  let traffic: { time: number; bytes: number }[] = [];
  const clear = () => {
    [readings, traffic] = [[], []];
  };
  session.welcomed.listen(clear);
  onClick("clear-plot", clear);
  for (const { id, color } of CURVES) {
    (element(id, HTMLElement).previousElementSibling as HTMLElement).style.color = color;
  }
  poller.wantsTotals = () => panels.open === "numbers";

  poller.read.listen((reading) => {
    if (panels.open !== "numbers") return;
    const { tick, inspection, roundTripMs } = reading;
    const { world, bytesReceived: bytes } = session.client;
    const ticks = PLOTTED_SECONDS * world.tickRate;
    readings = [...readings.filter((old) => old.tick < tick && old.tick >= tick - ticks), reading];
    plot(element("energy", HTMLCanvasElement), readings, ticks);
    for (const { id, of } of CURVES) show(id, `${brief(of(reading))} J`);

    const time = performance.now();
    traffic = [
      ...traffic.filter((old, k) => old.time > time - BANDWIDTH_MS || k === traffic.length - 1),
      { time, bytes },
    ];
    const kilobits = (8 * (bytes - traffic[0].bytes)) / (time - traffic[0].time || 1);
    show("tick", `${tick.toLocaleString("en")} (${(tick / world.tickRate).toFixed(1)} s)`);
    show(
      "tick-time",
      `${(1000 * inspection.tickSeconds).toFixed(3)} of ${(1000 / world.tickRate).toFixed(1)} ms`,
    );
    show("touching", inspection.contacts.toLocaleString("en"));
    show("bandwidth", `${Math.round(kilobits).toLocaleString("en")} kbit/s`);
    show("round-trip", `${roundTripMs.toFixed(0)} ms`);
    show("frame-time", `${viewer.frameMs.toFixed(1)} ms`);
  });
}
