import {
  type DataTexture,
  DoubleSide,
  LineBasicMaterial,
  type Material,
  MeshBasicMaterial,
  MeshDepthMaterial,
  MeshLambertMaterial,
  MeshPhongMaterial,
  Vector3,
} from "three";

/** Lines for one of three's shaders: declarations at its top, and statements after named chunks. */
interface Addition {
  declarations?: string;
  [chunk: string]: string | undefined;
}

interface Patch {
  uniforms?: object;
  vertex?: Addition;
  fragment?: Addition;
}

function extend(source: string, { declarations = "", ...chunks }: Addition = {}): string {
  let extended = source;
  for (const [chunk, statements] of Object.entries(chunks)) {
    extended = extended.replace(`#include <${chunk}>`, `$&\n${statements}`);
  }
  return `${declarations}\n${extended}`;
}

function patched<Kind extends Material>(material: Kind, ...patches: Patch[]): Kind {
  const key = JSON.stringify(patches.map(({ vertex, fragment }) => [vertex, fragment]));
  material.customProgramCacheKey = () => key;
  material.onBeforeCompile = (shader) => {
    for (const { uniforms, vertex, fragment } of patches) {
      Object.assign(shader.uniforms, uniforms);
      shader.vertexShader = extend(shader.vertexShader, vertex);
      shader.fragmentShader = extend(shader.fragmentShader, fragment);
    }
  };
  return material;
}

export const SLOTS_A_ROW = 256;
export const poseUniforms = { poses: { value: null as DataTexture | null } };

/** Moves each vertex by the pose in its slot of a texture. */
const POSED: Patch = {
  uniforms: poseUniforms,
  vertex: {
    declarations: `attribute float slot; uniform highp sampler2D poses;
      mat3x4 pose() {
        ivec2 at = ivec2(3 * (int(slot) % ${SLOTS_A_ROW}), int(slot) / ${SLOTS_A_ROW});
        return mat3x4(texelFetch(poses, at, 0), texelFetch(poses, at + ivec2(1, 0), 0),
                      texelFetch(poses, at + ivec2(2, 0), 0));
      }`,
    beginnormal_vertex: "objectNormal = vec4(objectNormal, 0.0) * pose();",
    begin_vertex: "transformed = vec4(transformed, 1.0) * pose();",
  },
};

const LIGHTENED: Patch = {
  fragment: { color_fragment: "diffuseColor.rgb = mix(diffuseColor.rgb, vec3(1.0), 0.3);" },
};

/** Attributes that give a ball's own x, y and z as affine functions on the unit sphere. */
export const BALL_AXES = ["ownX", "ownY", "ownZ"];

/** A ball is dyed through in two tones, by the signs of its own coordinates, to show its spin. */
const TWO_TONES: Patch = {
  vertex: {
    declarations: `attribute vec4 ${BALL_AXES.join(", ")}; varying vec3 own;`,
    begin_vertex: `own = vec4(position, 1.0) * mat3x4(${BALL_AXES.join(", ")});`,
  },
  fragment: {
    declarations: "varying vec3 own;",
    color_fragment: `vec3 side = clamp((own + 1e-3) / max(fwidth(own), 1e-4), -1.0, 1.0);
      diffuseColor.rgb *= 0.8 + 0.2 * side.x * side.y * side.z;`,
  },
};

const RIMMED: Patch = {
  vertex: { declarations: "varying vec2 spoke;", begin_vertex: "spoke = position.xy;" },
  fragment: {
    declarations: "varying vec2 spoke;",
    alphatest_fragment: `float inset = (1.0 - length(spoke)) / fwidth(length(spoke));
      diffuseColor.rgb = mix(diffuseColor.rgb, vec3(1.0), 0.3 * clamp(2.0 - inset, 0.0, 1.0));`,
  },
};

/** More opaque where it is seen edge on, like a bubble. */
const GLASSY: Patch = {
  vertex: {
    declarations: "varying float facing;",
    project_vertex: "facing = dot(normalize(normalMatrix * normal), normalize(mvPosition.xyz));",
  },
  fragment: {
    declarations: "varying float facing;",
    color_fragment: "diffuseColor.a *= 0.22 + 0.6 * pow(1.0 - min(abs(facing), 1.0), 2.0);",
  },
};

/** Where the grid is, and how wide its squares are. */
export const groundUniforms = {
  centre: { value: new Vector3() },
  reach: { value: 1 },
  spacing: { value: 1 },
};

const GROUND_VARYINGS = "varying vec3 place; varying vec2 ruled; varying float wall;";

/** Ruled, and fading out with distance, walls also with height. With no alpha, only the lines show. */
const RULED: Patch = {
  uniforms: groundUniforms,
  vertex: {
    declarations: GROUND_VARYINGS,
    begin_vertex: `vec3 facing = abs(normal);
      place = position;
      wall = color.a * (1.0 - smoothstep(0.0, 0.3, facing.y));
      ruled = facing.y >= max(facing.x, facing.z) ? place.xz
            : facing.x > facing.z ? place.yz : place.xy;`,
  },
  fragment: {
    declarations: `${GROUND_VARYINGS} uniform vec3 centre; uniform float reach, spacing;`,
    color_fragment: `vec2 cell = ruled / spacing;
      vec2 pixel = fwidth(cell);
      vec2 lines = (1.0 - min(abs(fract(cell - 0.5) - 0.5) / pixel, 1.0))
                 * (1.0 - smoothstep(0.05, 0.3, pixel));
      float line = max(lines.x, lines.y);
      vec3 away = (place - centre) / reach;
      diffuseColor.rgb *= 1.0 + 0.45 * line;
      diffuseColor.a = max(diffuseColor.a, 0.3 * line)
                     * (1.0 - smoothstep(0.15, 1.0, length(away)))
                     * (1.0 - wall * smoothstep(-0.15, 0.1, away.y));`,
  },
};

export const posedDepthMaterial = patched(new MeshDepthMaterial(), POSED);

/** Pushed back a little, so that the edges drawn on the faces stay whole. */
function pushedBack(by: number) {
  return { polygonOffset: true, polygonOffsetFactor: by, polygonOffsetUnits: by };
}

/** A 2D picture has no light and no depth: all is blended, in the order of its batches. */
function makeMaterials(isFlat: boolean) {
  const layered = isFlat ? { depthTest: false, transparent: true } : {};
  const colored = { vertexColors: true, ...layered };
  const veiled = { ...colored, transparent: true, depthWrite: false };
  const surface = (options: object) =>
    isFlat
      ? new MeshBasicMaterial(options)
      : new MeshPhongMaterial({ shininess: 55, specular: 0x333333, ...pushedBack(1), ...options });
  const ground = { ...colored, transparent: true, dithering: true, ...pushedBack(2) };
  return {
    faces: surface(colored),
    edges: patched(new LineBasicMaterial(colored), LIGHTENED),
    posedFaces: patched(surface(colored), POSED),
    posedEdges: patched(new LineBasicMaterial(colored), POSED, LIGHTENED),
    balls: patched(surface(layered), TWO_TONES, ...(isFlat ? [RIMMED] : [])),
    ground: patched(isFlat ? surface(ground) : new MeshLambertMaterial(ground), RULED),
    grid: patched(
      new MeshBasicMaterial({ ...veiled, side: DoubleSide, forceSinglePass: true }),
      RULED,
    ),
    ghosts: patched(new MeshBasicMaterial(veiled), GLASSY),
    wires: new LineBasicMaterial(veiled),
    cords: new MeshBasicMaterial(veiled),
    marks: new MeshBasicMaterial({ ...veiled, depthTest: false }),
  };
}

export type Materials = ReturnType<typeof makeMaterials>;

const [solid, flat] = [makeMaterials(false), makeMaterials(true)];

export function materialsFor(shown: number): Materials {
  return shown === 2 ? flat : solid;
}
