import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { init, Rules } from "statblock-web";

/** The ceiling that docs/javascript.md states. */
const MOST_GZIPPED_BYTES = 700_000;

const wasm = new URL(import.meta.resolve("statblock-web/statblock.wasm"));

test("the module and its code fit the stated download", (context) => {
  const code = readdirSync(new URL(".", wasm)).filter((name) => /\.(js|wasm)$/.test(name));
  const bytes = code.reduce((sum, name) => sum + gzipSync(readFileSync(new URL(name, wasm)), { level: 9 }).length, 0);
  context.diagnostic(`${bytes} bytes gzipped`);
  assert.ok(code.includes("statblock.wasm") && code.includes("index.js"));
  assert.ok(bytes <= MOST_GZIPPED_BYTES, `${bytes} bytes gzipped`);
});

test("loading says what is missing, and can be tried again", async (context) => {
  assert.throws(() => Rules.pack("adventure"), /`await init\(\)` first/);
  const server = createServer((request, response) => {
    if (request.url === "/statblock.wasm") response.end(readFileSync(wasm));
    else response.setHeader("content-type", "text/html").end("<!doctype html>");
  });
  context.after(() => server.close());
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  await assert.rejects(init(`${origin}/elsewhere.wasm`), /statblock.wasm is not at http.*elsewhere/);
  await assert.rejects(init("missing.wasm"), /ENOENT/);
  await init(`${origin}/statblock.wasm`);
  assert.deepEqual(Rules.packs(), ["adventure", "squad", "survival"]);
});
