/** How much the picture may cost. */
export interface Quality {
  antialias: boolean;
  shadowMapSize: number;
  maxPixelRatio: number;
}

const WITH_GPU: Quality = { antialias: true, shadowMapSize: 2048, maxPixelRatio: 2 };
/** A virtual machine or a remote desktop has the processor draw every sample. */
const IN_SOFTWARE: Quality = { antialias: false, shadowMapSize: 512, maxPixelRatio: 1 };

/** Undefined if the browser has no WebGL 2. */
export function probeGraphics(): Quality | undefined {
  const context = document.createElement("canvas").getContext("webgl2");
  if (!context) return undefined;
  const info = context.getExtension("WEBGL_debug_renderer_info");
  const renderer = info ? context.getParameter(info.UNMASKED_RENDERER_WEBGL) : "";
  context.getExtension("WEBGL_lose_context")?.loseContext();
  return /swiftshader|llvmpipe|basic render/i.test(renderer) ? IN_SOFTWARE : WITH_GPU;
}
