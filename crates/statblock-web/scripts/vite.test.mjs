// A page and its worker call `init()` under each Vite, in Chromium. `test.mjs` runs this inside a project that has
// the package installed.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

const GAME = `
import { init, Rules, World } from "statblock-web";

export async function speedInMud() {
  await init();
  const world = new World(Rules.pack("adventure"));
  const hero = world.spawn("Cleric");
  world.stand(hero, "Mud");
  return world.value(hero, "MoveSpeed");
}`;

const WORKER = `
import { speedInMud } from "./game.js";

speedInMud().catch(String).then((result) => postMessage(result));`;

const PAGE = `<!doctype html>
<script type="module">
  import { speedInMud } from "./game.js";

  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  const inWorker = new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
  Promise.all([speedInMud().catch(String), inWorker]).then((results) => {
    document.body.appendChild(document.createElement("output")).textContent = results.join(" and ");
  });
</script>`;

/** Far above the package's code, and far below that code with the module embedded. */
const MOST_SCRIPT_BYTES = 100_000;

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
after(() => browser.close());

/**
 * Writes the game into a folder of its own, and gives Vite's settings for that folder.
 * @param {string} name
 */
function newGame(name) {
  const root = join(process.cwd(), name);
  mkdirSync(root);
  writeFileSync(join(root, "game.js"), GAME);
  writeFileSync(join(root, "worker.js"), WORKER);
  writeFileSync(join(root, "index.html"), PAGE);
  const address = { host: "127.0.0.1", port: 0 };
  return { root, logLevel: "warn", server: address, preview: address };
}

/** @param {{ resolvedUrls: { local: string[] }, close(): Promise<void> }} server */
async function assertPlays(server) {
  const page = await browser.newPage();
  try {
    await page.goto(server.resolvedUrls.local[0]);
    assert.equal(await page.textContent("output", { timeout: 120_000 }), "0.6 and 0.6");
  } finally {
    await page.close();
    await server.close();
  }
}

for (const version of ["vite6", "vite7", "vite8"]) {
  test(`init() works under the development server of ${version}`, async () => {
    // Vite sets this variable when it starts, and a later start would inherit the value.
    delete process.env.NODE_ENV;
    const vite = await import(version);
    const server = await vite.createServer(newGame(`${version}-served`));
    await assertPlays(await server.listen());
  });

  test(`init() works in a build of ${version}, which embeds no module`, async () => {
    delete process.env.NODE_ENV;
    const vite = await import(version);
    const settings = newGame(`${version}-built`);
    await vite.build(settings);
    await assertPlays(await vite.preview(settings));

    const assets = join(settings.root, "dist/assets");
    const files = readdirSync(assets);
    assert.equal(files.filter((name) => name.endsWith(".wasm")).length, 1);
    for (const script of files.filter((name) => name.endsWith(".js"))) {
      assert.ok(statSync(join(assets, script)).size < MOST_SCRIPT_BYTES, script);
    }
  });
}
