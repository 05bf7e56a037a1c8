import type { Vector3 } from "three";
import { type Command, Connection } from "./client/connection.ts";
import { wedge } from "./client/rotor.ts";
import type { World, WorldBody } from "./client/world.ts";
import { SelectionRing } from "./render/markers.ts";
import { Stage } from "./render/stage.ts";
import { WorldView } from "./render/world-view.ts";
import { Inspector } from "./ui/inspector.ts";
import { Kicker } from "./ui/kicker.ts";
import { SliceControls } from "./ui/slice-controls.ts";
import { StatusBar } from "./ui/status-bar.ts";

/** Metres a second, for each metre of the drag. */
const KICK_SPEED = 3;
/** The share of the lever that turns the body. All of it would make a kick mostly spin. */
const KICK_LEVERAGE = 0.25;

/** Joins the connection, the picture and the controls. */
export class Viewer {
  private readonly stage: Stage;
  private readonly kicker: Kicker;
  private readonly connection: Connection;
  private readonly ring = new SelectionRing();
  private readonly statusBar = new StatusBar(() => this.togglePause());
  private readonly inspector = new Inspector({
    setLayer: (layer) => this.setLayer(layer),
    sliceThrough: () => this.sliceControls?.moveThrough(this.selected?.pose.position ?? []),
  });
  private view?: WorldView;
  private sliceControls?: SliceControls;
  private selected?: WorldBody;
  private isStale = true;
  private lastFrameMs = 0;

  constructor(canvas: HTMLCanvasElement, url: URL) {
    this.stage = new Stage(canvas, this.invalidate);
    this.kicker = new Kicker(this.stage, {
      pick: (event) => this.view?.pick(this.stage.rayThrough(event)),
      select: (body) => this.select(body),
      kick: (body, drag, lever) => this.kick(body, drag, lever),
      invalidate: this.invalidate,
    });
    this.stage.scene.add(this.ring.object, this.kicker.arrow.object);
    this.connection = new Connection(url, {
      welcomed: (world) => this.open(world),
      changed: (world) => this.refresh(world),
      lost: (reason) => this.statusBar.showLost(reason),
    });
    requestAnimationFrame(this.drawFrame);
  }

  private readonly invalidate = (): void => {
    this.isStale = true;
  };

  /** Draws only when something has changed, so a paused world costs nothing. */
  private readonly drawFrame = (nowMs: number): void => {
    requestAnimationFrame(this.drawFrame);
    const hasMoved = this.view?.world.advance((nowMs - this.lastFrameMs) / 1000);
    this.lastFrameMs = nowMs;
    if (!this.view || !(hasMoved || this.isStale)) return;
    this.isStale = false;
    this.view.update(this.stage.surroundings());
    this.ring.update(this.selected, this.stage.camera);
    this.kicker.update();
    this.stage.render();
  };

  /** Coming back to the same scene keeps the camera and the slice where they were. */
  private open(world: World): void {
    const old = this.view;
    old?.dispose();
    this.kicker.cancel();
    this.view = new WorldView(world);
    this.stage.scene.add(this.view.object);
    this.sliceControls = new SliceControls(this.view.slice, this.view.extent, this.invalidate);
    if (old?.world.name === world.name && old.world.dimension === world.dimension) {
      this.sliceControls.moveThrough(old.slice.origin);
    } else {
      this.selected = undefined;
      this.stage.frame(this.view.extent);
    }
    this.refresh(world);
  }

  private refresh(world: World): void {
    this.statusBar.showWorld(world);
    this.select(this.selected);
  }

  /** Goes by the id: the body may have been removed, or belong to the world before a Welcome. */
  private select(body: WorldBody | undefined): void {
    if (!this.view) return;
    this.selected = body && this.view.world.bodies.get(body.definition.id);
    this.inspector.show(this.view.world, this.selected);
    this.invalidate();
  }

  private kick({ definition, pose }: WorldBody, drag: Vector3, lever: Vector3): void {
    const scaled = (vector: Vector3, scale: number) =>
      vector
        .toArray()
        .slice(0, pose.position.length)
        .map((component) => component * scale);
    const linear = scaled(drag, KICK_SPEED * (definition.mass ?? 1));
    // Not `point`: the picture trails the world, so the body is no longer where it was grabbed.
    const angular = wedge(scaled(lever, KICK_LEVERAGE), linear);
    this.send("kick the body", {
      case: "impulse",
      value: { body: definition.id, linear, angular },
    });
  }

  private async setLayer(layer: string): Promise<void> {
    if (!this.selected) return;
    const body = this.selected.definition.id;
    const done = await this.send("change the layer", { case: "setLayer", value: { body, layer } });
    if (!done) this.select(this.selected);
  }

  private togglePause(): void {
    const paused = !this.view?.world.paused;
    this.send(paused ? "pause" : "resume", { case: "pause", value: { paused } });
  }

  /** False if it failed, which the user has then been told. */
  private async send(purpose: string, command: Command): Promise<boolean> {
    try {
      await this.connection.send(command);
      return true;
    } catch (error) {
      this.statusBar.showError(`Could not ${purpose}: ${(error as Error).message}`);
      return false;
    }
  }
}
