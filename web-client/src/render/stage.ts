import {
  Box3,
  DirectionalLight,
  HemisphereLight,
  MathUtils,
  MOUSE,
  PerspectiveCamera,
  Raycaster,
  Scene,
  TOUCH,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Extent } from "../geometry/extent.ts";
import type { Surroundings } from "./world-view.ts";

const FIELD_OF_VIEW = 36;
/** Nearly parallel rays, so that a 2D world looks flat. */
const FLAT_FIELD_OF_VIEW = 10;
const TO_CAMERA = new Vector3(0.36, 0.45, 1).normalize();
const TO_FLAT_CAMERA = new Vector3(0, 0, 1);
const TO_SUN = new Vector3(-0.35, 1, 0.7).normalize();
/** Metres: a lone small body is not blown up to fill the screen. */
const MIN_FRAMED_RADIUS = 0.5;

/** The canvas, the camera and the light. Its constructor throws if there is no WebGL 2. */
export class Stage {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera();
  readonly controls: OrbitControls;
  private readonly renderer: WebGLRenderer;
  private readonly sun = new DirectionalLight("#fff3e0", 2.1);

  constructor(
    readonly canvas: HTMLCanvasElement,
    invalidate: () => void,
  ) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.shadowMap.enabled = true;
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.set(2048, 2048);
    this.sun.shadow.radius = 2.5;
    this.scene.add(this.sun, this.sun.target, new HemisphereLight("#e6edff", "#a59dbd", 1.75));

    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", invalidate);
    canvas.addEventListener("webglcontextrestored", invalidate);
    this.resize();
    new ResizeObserver(() => {
      this.resize();
      invalidate();
    }).observe(canvas);
  }

  /** Points the camera at a world. A 2D one is seen from the front, and dragging pans it. */
  frame({ min, max }: Extent): void {
    const { camera, controls } = this;
    const flat = min.length === 2;
    const box = new Box3(new Vector3(...min.slice(0, 3)), new Vector3(...max.slice(0, 3)));
    const radius = Math.max(box.min.distanceTo(box.max) / 2, MIN_FRAMED_RADIUS);
    camera.fov = flat ? FLAT_FIELD_OF_VIEW : FIELD_OF_VIEW;
    const halfHeight = Math.max(
      0.7 * (max[1] - min[1]),
      radius * Math.max(0.75, 1.15 / camera.aspect),
    );
    const distance = halfHeight / this.slope();
    box.getCenter(controls.target);
    camera.position
      .copy(controls.target)
      .addScaledVector(flat ? TO_FLAT_CAMERA : TO_CAMERA, distance);
    controls.minDistance = distance / 200;
    controls.maxDistance = distance * 200;
    controls.enableRotate = !flat;
    controls.mouseButtons.LEFT = flat ? MOUSE.PAN : MOUSE.ROTATE;
    controls.touches.ONE = flat ? TOUCH.PAN : TOUCH.ROTATE;
    controls.update();
  }

  surroundings(): Surroundings {
    const reach = 3 * this.halfHeight() * Math.max(1.5, this.camera.aspect);
    return { centre: this.controls.target, reach };
  }

  rayThrough({ clientX, clientY }: PointerEvent): Raycaster {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const x = (2 * (clientX - left)) / width - 1;
    const y = 1 - (2 * (clientY - top)) / height;
    const ray = new Raycaster();
    ray.setFromCamera(new Vector2(x, y), this.camera);
    return ray;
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
    return this.controls.getDistance() * this.slope();
  }

  private slope(): number {
    return Math.tan(MathUtils.degToRad(this.camera.fov / 2));
  }

  /** The shadow map covers what the camera looks at, so it is as sharp at any zoom. */
  private aimSun(radius: number): void {
    const { position, target, shadow } = this.sun;
    target.position.copy(this.controls.target);
    position.copy(target.position).addScaledVector(TO_SUN, 3 * radius);
    const bounds = { left: -radius, right: radius, bottom: -radius, top: radius };
    Object.assign(shadow.camera, bounds, { near: 0, far: 6 * radius }).updateProjectionMatrix();
    shadow.normalBias = radius / 400;
  }

  private resize(): void {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.camera.aspect = clientWidth / clientHeight;
  }
}
