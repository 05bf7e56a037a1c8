import {
  DirectionalLight,
  HemisphereLight,
  MOUSE,
  PerspectiveCamera,
  type Ray,
  Raycaster,
  Scene,
  TOUCH,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Extent } from "../geometry/extent.ts";
import { FIELD_OF_VIEW, Framing, type Shot, SLOPE } from "./framing.ts";
import type { Quality } from "./graphics.ts";
import type { Surroundings } from "./ground.ts";

const TO_CAMERA = new Vector3(0.36, 0.42, 1).normalize();
const TO_FLAT_CAMERA = new Vector3(0, 0, 1);
const TO_SUN = new Vector3(-0.35, 1, 0.6).normalize();

/** Where a point in view coordinates is drawn. */
export function placeOf(position: ArrayLike<number>, shown: number, out = new Vector3()): Vector3 {
  return out.set(position[0], position[1], shown > 2 ? position[2] : 0);
}

/** The canvas, the camera and the light. Its constructor throws if there is no WebGL 2. */
export class Stage {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  readonly controls: OrbitControls;
  readonly framing: Framing;
  private readonly renderer: WebGLRenderer;
  private readonly sun = new DirectionalLight("#fff3e0", 2.1);
  private isFlat = false;

  constructor(
    readonly canvas: HTMLCanvasElement,
    private readonly quality: Quality,
    invalidate: () => void,
  ) {
    this.renderer = new WebGLRenderer({ canvas, antialias: quality.antialias, alpha: true });
    this.renderer.shadowMap.enabled = true;
    this.sun.shadow.mapSize.setScalar(quality.shadowMapSize);
    this.sun.shadow.radius = Math.max(1, quality.shadowMapSize / 800);
    this.scene.add(this.sun, this.sun.target, new HemisphereLight("#e6edff", "#9a93b5", 1.7));

    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", invalidate);
    this.framing = new Framing(this.camera, this.controls);
    canvas.addEventListener("webglcontextrestored", invalidate);
    this.resize();
    new ResizeObserver(() => {
      this.resize();
      // A new size clears the canvas, and the next frame would come too late to hide that.
      this.render();
      invalidate();
    }).observe(canvas);
  }

  /** A flat picture lies in z = 0 and is seen from the front, so perspective does not distort it. */
  setFlat(isFlat: boolean): void {
    const { controls } = this;
    this.isFlat = isFlat;
    this.sun.castShadow = !isFlat;
    controls.enableRotate = !isFlat;
    controls.zoomToCursor = isFlat;
    controls.mouseButtons.LEFT = isFlat ? MOUSE.PAN : MOUSE.ROTATE;
    controls.touches.ONE = isFlat ? TOUCH.PAN : TOUCH.ROTATE;
  }

  /** Comes as near as it can with all these boxes in view. */
  frame(boxes: Extent[]): void {
    this.resize();
    const corners = boxes.flatMap(([xs, ys, zs]) =>
      xs.flatMap((x) =>
        ys.flatMap((y) => (this.isFlat ? [0] : zs).map((z) => new Vector3(x, y, z))),
      ),
    );
    this.framing.frame(corners, this.isFlat ? TO_FLAT_CAMERA : TO_CAMERA);
  }

  look(shot: Shot): void {
    this.resize();
    const [x, y] = shot.at;
    const distance = new Vector3(...shot.eye).distanceTo(new Vector3(...shot.at));
    this.framing.take(this.isFlat ? { ...shot, eye: [x, y, distance], at: [x, y, 0] } : shot);
  }

  /** Moves the camera and what it looks at together. */
  shiftTo(target: Vector3): void {
    this.camera.position.add(target).sub(this.controls.target);
    this.controls.target.copy(target);
    this.controls.update();
  }

  surroundings(): Surroundings {
    const reach = 3 * this.halfHeight() * Math.max(1.5, this.camera.aspect);
    return { centre: this.controls.target, reach };
  }

  rayThrough({ clientX, clientY }: { clientX: number; clientY: number }): Ray {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const x = (2 * (clientX - left)) / width - 1;
    const y = 1 - (2 * (clientY - top)) / height;
    const caster = new Raycaster();
    this.camera.updateMatrixWorld();
    caster.setFromCamera(new Vector2(x, y), this.camera);
    return caster.ray;
  }

  /** Where a point is on the canvas, in CSS pixels, unless it is behind the camera. */
  toScreen(point: Vector3): Vector2 | undefined {
    const { x, y, z } = point.clone().project(this.camera);
    const { clientWidth, clientHeight } = this.canvas;
    return z > 1
      ? undefined
      : new Vector2(((1 + x) * clientWidth) / 2, ((1 - y) * clientHeight) / 2);
  }

  render(): void {
    const distance = this.controls.getDistance();
    this.camera.near = distance / 50;
    this.camera.far = distance * 100;
    this.camera.updateProjectionMatrix();
    this.aimSun(2.2 * this.halfHeight());
    this.renderer.render(this.scene, this.camera);
  }

  /** Half the height of what is seen, at the point that the camera turns about. */
  halfHeight(): number {
    return this.controls.getDistance() * SLOPE;
  }

  /** The shadow map covers what the camera looks at, so it is as sharp at any zoom. */
  private aimSun(radius: number): void {
    const { position, target, shadow } = this.sun;
    target.position.copy(this.controls.target);
    position.copy(target.position).addScaledVector(TO_SUN, 3 * radius);
    const bounds = { left: -radius, right: radius, bottom: -radius, top: radius };
    Object.assign(shadow.camera, bounds, { near: 0, far: 6 * radius }).updateProjectionMatrix();
    shadow.normalBias = (5 * radius) / this.quality.shadowMapSize;
  }

  private resize(): void {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, this.quality.maxPixelRatio));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.framing.reshape(clientWidth / clientHeight);
  }
}
