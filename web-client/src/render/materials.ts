import { BackSide, MeshLambertMaterial, MeshPhongMaterial, Vector3 } from "three";

/** Adds lines to one of three's shaders: declarations at its top, and statements after a chunk. */
function extend(source: string, declarations: string, chunk: string, statements: string): string {
  const include = `#include <${chunk}>`;
  return `${declarations}\n${source.replace(include, `${include}\n${statements}`)}`;
}

/** Pushed back a little, so that the edges drawn on the faces stay whole. */
export const faceMaterial = new MeshPhongMaterial({
  vertexColors: true,
  shininess: 40,
  polygonOffset: true,
  polygonOffsetFactor: 1,
  polygonOffsetUnits: 1,
});

/** Attributes that give a ball's own x, y and z as affine functions on the unit sphere. */
export const BALL_AXES = ["ownX", "ownY", "ownZ"];

/** A ball is dyed through in two tones, by the signs of its own coordinates, to show its spin. */
export const ballMaterial = new MeshPhongMaterial({ shininess: 70, specular: 0x555555 });
ballMaterial.onBeforeCompile = (shader) => {
  shader.vertexShader = extend(
    shader.vertexShader,
    `attribute vec4 ${BALL_AXES.join(", ")}; varying vec3 own;`,
    "begin_vertex",
    `own = vec4(position, 1.0) * mat3x4(${BALL_AXES.join(", ")});`,
  );
  shader.fragmentShader = extend(
    shader.fragmentShader,
    "varying vec3 own;",
    "color_fragment",
    `vec3 side = clamp(own / max(fwidth(own), 1e-4), -1.0, 1.0);
     diffuseColor.rgb *= 0.8 + 0.2 * side.x * side.y * side.z;`,
  );
};

/** Where the grid is, and how wide its squares are. */
export const groundUniforms = {
  centre: { value: new Vector3() },
  reach: { value: 1 },
  spacing: { value: 1 },
};

const groundVaryings = "varying vec3 place; varying vec2 ruled; varying float upright;";

/**
 * Half-spaces, seen from the room that they leave. They are ruled and fade out with distance, and
 * walls also with height.
 */
export const groundMaterial = new MeshLambertMaterial({
  vertexColors: true,
  side: BackSide,
  transparent: true,
  dithering: true,
  polygonOffset: true,
  polygonOffsetFactor: 2,
  polygonOffsetUnits: 2,
});
groundMaterial.onBeforeCompile = (shader) => {
  Object.assign(shader.uniforms, groundUniforms);
  shader.vertexShader = extend(
    shader.vertexShader,
    groundVaryings,
    "begin_vertex",
    `vec3 facing = abs(normal);
     place = position;
     upright = 1.0 - smoothstep(0.0, 0.3, facing.y);
     ruled = facing.y >= max(facing.x, facing.z) ? place.xz
           : facing.x > facing.z ? place.yz : place.xy;`,
  );
  shader.fragmentShader = extend(
    shader.fragmentShader,
    `${groundVaryings} uniform vec3 centre; uniform float reach, spacing;`,
    "color_fragment",
    `vec2 cell = ruled / spacing;
     vec2 pixel = fwidth(cell);
     vec2 line = (1.0 - min(abs(fract(cell - 0.5) - 0.5) / pixel, 1.0))
               * (1.0 - smoothstep(0.05, 0.3, pixel));
     diffuseColor.rgb *= 1.0 + 0.45 * max(line.x, line.y);
     vec3 away = (place - centre) / reach;
     diffuseColor.a = (1.0 - smoothstep(0.15, 1.0, length(away)))
                    * (1.0 - upright * smoothstep(-0.15, 0.1, away.y));`,
  );
};
