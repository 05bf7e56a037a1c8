import { MathUtils, type PerspectiveCamera, Vector2, Vector3 } from "three";
import type { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { fit } from "./fit.ts";

/** Where the camera is, for a picture of this width over height. A narrower screen sees it from farther. */
export interface Shot {
  eye: number[];
  at: number[];
  aspect: number;
}

/** Degrees, from top to bottom. */
export const FIELD_OF_VIEW = 36;
export const SLOPE = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));
/** How much of the screen's width and height a framed world fills. */
const FILL = new Vector2(0.86, 0.78);
/** How far the user can zoom in and out. */
const ZOOM_RANGE = 200;

/** Places the camera, and keeps what it was to show in view when the canvas changes its shape. */
export class Framing {
  /** What is framed, and from where, until the camera is moved. */
  private subject?: { points: Vector3[]; back: Vector3 };
  /** Of the picture that the camera's distance was chosen for. */
  private aspect = 1;
  private distance = 1;
  private isPlacing = false;

  constructor(
    private readonly camera: PerspectiveCamera,
    private readonly controls: OrbitControls,
  ) {
    controls.addEventListener("change", () => this.noteMove());
  }

  /** Undefined while the camera frames the world, which each screen does in its own way. */
  shot(): Shot | undefined {
    if (this.subject) return undefined;
    const eye = this.eyeAt(1 / this.retreat());
    return { eye: eye.toArray(), at: this.controls.target.toArray(), aspect: this.aspect };
  }

  take({ eye, at, aspect }: Shot): void {
    this.subject = undefined;
    this.aspect = aspect;
    const target = new Vector3(...at);
    this.place(target.clone().lerp(new Vector3(...eye), this.retreat()), target);
  }

  /** Comes as near as it can, in the direction `back`, with all these points in view. */
  frame(points: Vector3[], back: Vector3): void {
    this.subject = { points, back };
    this.aspect = this.camera.aspect;
    const slopes = new Vector2(this.aspect, 1).multiply(FILL).multiplyScalar(SLOPE);
    const { from, at } = fit(points, back, slopes);
    this.place(from, at);
  }

  reshape(aspect: number): void {
    if (aspect === this.camera.aspect) return;
    const before = this.retreat();
    this.camera.aspect = aspect;
    this.camera.updateProjectionMatrix();
    if (this.subject) this.frame(this.subject.points, this.subject.back);
    else this.place(this.eyeAt(this.retreat() / before), this.controls.target);
  }

  /** How many times as far away the camera is, so that the picture's sides stay on the screen. */
  private retreat(): number {
    return Math.max(1, this.aspect / this.camera.aspect);
  }

  private eyeAt(distances: number): Vector3 {
    return this.controls.target.clone().lerp(this.camera.position, distances);
  }

  private place(from: Vector3, at: Vector3): void {
    const { camera, controls } = this;
    this.distance = Math.max(from.distanceTo(at), 1e-3);
    camera.position.copy(from);
    controls.target.copy(at);
    controls.minDistance = this.distance / ZOOM_RANGE;
    controls.maxDistance = this.distance * ZOOM_RANGE;
    this.isPlacing = true;
    controls.update();
    this.isPlacing = false;
  }

  /** Whoever zooms has chosen how much this very screen shows. */
  private noteMove(): void {
    if (this.isPlacing) return;
    const distance = this.controls.getDistance();
    if (Math.abs(distance / this.distance - 1) > 1e-3) this.aspect = this.camera.aspect;
    this.distance = distance;
    this.subject = undefined;
  }
}
