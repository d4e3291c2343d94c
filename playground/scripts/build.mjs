// Fills `dist` with the whole site.

import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { build } from "esbuild";

import { buildWasm } from "../../crates/statblock-web/scripts/wasm.mjs";
import { examples } from "./examples.mjs";

process.chdir(join(import.meta.dirname, ".."));
const [library, engine] = buildWasm("statblock-web", "statblock-playground");
rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: [
    "src/icon.svg",
    "src/style.css",
    "src/main.ts",
    { in: "src/engine/worker.ts", out: "engine-worker" },
    { in: "src/gym/worker.ts", out: "gym-worker" },
  ],
  loader: { ".svg": "copy" },
  define: { EXAMPLES: JSON.stringify(examples()) },
  outdir: "dist",
  bundle: true,
  format: "esm",
  minify: true,
  logLevel: "warning",
});
const manual = (process.env.MANUAL_URL ?? "").replaceAll("&", "&amp;").replaceAll('"', "&quot;");
const page = readFileSync("src/index.html", "utf8");
writeFileSync(
  "dist/index.html",
  page.replace('name="manual" content=""', () => `name="manual" content="${manual}"`),
);
writeFileSync("dist/statblock.wasm", library);
writeFileSync("dist/engine.wasm", engine);
