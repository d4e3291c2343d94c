import assert from "node:assert/strict";
import { test } from "node:test";

import { init, Rules } from "statblock-web";

test("a panic is an error with its message, and so is every later call", async (context) => {
  // No input makes the library panic, so the module is asked for a buffer that is larger than Rust allows.
  const { instantiate } = WebAssembly;
  context.mock.method(WebAssembly, "instantiate", async (module: WebAssembly.Module, imports: WebAssembly.Imports) => {
    const { exports } = await instantiate(module, imports);
    const request = exports.request as (length: number) => number;
    return { exports: { ...exports, request: () => request(2 ** 31) } };
  });
  await init();
  const expected = { name: "Error", message: /^statblock has stopped: it panicked at .*capacity overflow/s };
  assert.throws(() => Rules.packs(), expected);
  assert.throws(() => Rules.pack("adventure"), expected);
});
