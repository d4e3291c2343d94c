/** The bytes of `statblock.wasm`. `scripts/build.mjs` writes this module. */
export const base64: string;
