import {
  type BufferGeometry,
  type Camera,
  ConeGeometry,
  CylinderGeometry,
  Group,
  Mesh,
  MeshBasicMaterial,
  RingGeometry,
  Vector3,
} from "three";
import type { WorldBody } from "../client/world.ts";
import { lookOf } from "./looks.ts";
import { placeOf } from "./world-view.ts";

const UP = new Vector3(0, 1, 0);

function overlay(geometry: BufferGeometry, opacity: number): Mesh {
  const options = { depthTest: false, transparent: true, opacity };
  const mesh = new Mesh(geometry, new MeshBasicMaterial(options));
  mesh.renderOrder = 1;
  return mesh;
}

/** A ring about the selected body. It stays when the body leaves the slice, to say where it is. */
export class SelectionRing {
  readonly object = overlay(new RingGeometry(1.12, 1.16, 64), 0.8);

  update(body: WorldBody | undefined, camera: Camera): void {
    const solid = body && lookOf(body).solid;
    this.object.visible = false;
    if (!solid || solid.kind === "halfSpace") return;
    this.object.visible = true;
    placeOf(body.pose, this.object.position);
    this.object.scale.setScalar(solid.radius);
    this.object.quaternion.copy(camera.quaternion);
  }
}

/** The kick that is being aimed. */
export class Arrow {
  private readonly shaft = overlay(new CylinderGeometry(1, 1, 1, 12).translate(0, 0.5, 0), 1);
  private readonly head = overlay(new ConeGeometry(1, 1, 20).translate(0, 0.5, 0), 1);
  readonly object = new Group().add(this.shaft, this.head);

  constructor() {
    this.hide();
  }

  show(from: Vector3, along: Vector3, thickness: number): void {
    const length = along.length();
    const headLength = Math.min(8 * thickness, length);
    this.object.visible = length > 0;
    this.object.position.copy(from);
    this.object.quaternion.setFromUnitVectors(UP, along.clone().normalize());
    this.shaft.scale.set(thickness, length - headLength, thickness);
    this.head.scale.set(0.4 * headLength, headLength, 0.4 * headLength);
    this.head.position.y = length - headLength;
  }

  hide(): void {
    this.object.visible = false;
  }
}
