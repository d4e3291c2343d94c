// The package as a bundler's development server gets it. Such a server may move this code away from
// `statblock.wasm`, as Vite 6 and 7 do, so here the module travels inside the code.

import { init as initFrom, isRunning, type ModuleSource } from "../bridge.js";

export * from "../index.js";

export async function init(source?: ModuleSource): Promise<void> {
  if (!isRunning()) await initFrom(source ?? (await embeddedModule()));
}

async function embeddedModule(): Promise<Uint8Array> {
  const { base64 } = await import("./embedded.js");
  return Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
}
