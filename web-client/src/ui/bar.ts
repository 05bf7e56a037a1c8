import { planesOf } from "rotorwire";
import { stepOnce, togglePause } from "../actions.ts";
import { planeName } from "../geometry/slice.ts";
import type { WorldView } from "../render/world-view.ts";
import { type PointerInput, TOOLS } from "../touch/pointer.ts";
import type { Undo } from "../undo/undo.ts";
import type { Viewer } from "../viewer.ts";
import { counted, element, onClick, rebuild, setText } from "./dom.ts";

const SPEEDS = [1, 0.5, 0.25, 0.1];

function addStatus(viewer: Viewer): void {
  const { session, stage } = viewer;
  const status = element("connection", HTMLElement);
  let hasPicture = true;
  const show = () => {
    const { client, connectionError, addressError } = session;
    let [state, text] = ["waiting", "Connecting…"];
    if (addressError !== undefined) {
      [state, text] = ["lost", `The page's address is wrong: ${addressError}.`];
    } else if (connectionError !== undefined) {
      [state, text] = [
        "lost",
        `No connection${connectionError && `: ${connectionError}`}. Trying again…`,
      ];
    } else if (!hasPicture) {
      [state, text] = ["lost", "The graphics were reset. Waiting for them…"];
    } else if (client.isConnected) {
      [state, text] = client.world.paused ? ["paused", "Paused"] : ["live", "Live"];
    }
    document.body.dataset.connection = state;
    element("time", HTMLFieldSetElement).disabled = !client.isConnected;
    setText(status, text);
  };
  session.changed.listen(show);
  for (const event of ["webglcontextlost", "webglcontextrestored"]) {
    stage.canvas.addEventListener(event, () => {
      hasPicture = event === "webglcontextrestored";
      show();
    });
  }
}

function addTitle(viewer: Viewer): void {
  viewer.refreshed.listen(({ world }) => {
    const title = world.scene.name || world.name;
    const bodies = counted(world.bodies.size + world.softBodies.size, "body", "bodies");
    const { size } = viewer.session.clients;
    document.title = `${title} · rotorwire`;
    setText(element("title", HTMLElement), title);
    const summary = [`${world.dimension}D`, bodies, ...(size > 1 ? [`${size} here`] : [])];
    setText(element("summary", HTMLElement), summary.join(" · "));
  });
}

function addTimeControls(viewer: Viewer, undo: Undo): void {
  const { session } = viewer;
  const pause = onClick("pause", () => togglePause(viewer));
  onClick("step", () => stepOnce(viewer));
  onClick("reset", () => undo.reset("kept"));
  const menu = element("speed", HTMLSelectElement);
  menu.onchange = () =>
    session.attempt("change the speed", (client) => client.setSpeed({ speed: Number(menu.value) }));

  viewer.refreshed.listen(({ world }) => {
    pause.ariaLabel = world.paused ? "Resume" : "Pause";
    pause.title = `${pause.ariaLabel} (Space)`;
    pause.querySelector("use")?.setAttribute("href", world.paused ? "#play" : "#halt");
    const speed = Number(world.speed.toFixed(2));
    const speeds = [...new Set([...SPEEDS, speed])];
    rebuild(menu, speeds, () => speeds.map((each) => new Option(`${each}×`, String(each))));
    menu.value = String(speed);
  });
}

function addTools(viewer: Viewer, input: PointerInput): void {
  const buttons = TOOLS.map((tool) =>
    onClick(tool, () => {
      input.tool = tool;
      viewer.refresh();
    }),
  );
  const menu = element("plane", HTMLSelectElement);
  menu.onchange = () => {
    input.plane = menu.selectedIndex;
  };
  // The plane that shows the most: the first that turns out of three dimensions.
  viewer.entered.listen(({ dimension }) => {
    input.plane = dimension > 3 ? 3 : 0;
  });
  viewer.refreshed.listen(({ world }: WorldView) => {
    for (const each of buttons) each.ariaPressed = String(each.id === input.tool);
    rebuild(menu, world.dimension, () =>
      planesOf(world.dimension).map((plane) => new Option(planeName(plane))),
    );
    menu.selectedIndex = input.plane;
    menu.hidden = input.tool !== "spin";
  });
}

export function addBar(viewer: Viewer, input: PointerInput, undo: Undo): void {
  addStatus(viewer);
  addTitle(viewer);
  addTimeControls(viewer, undo);
  addTools(viewer, input);
}
