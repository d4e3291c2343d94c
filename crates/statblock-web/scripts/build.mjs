// Fills `dist` with all that the package ships.

import { execSync } from "node:child_process";
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { shrink } from "./shrink.mjs";
import { buildWasm } from "./wasm.mjs";

process.chdir(join(import.meta.dirname, ".."));
// `shrink` needs the names of functions, and then drops the names.
process.env.CARGO_PROFILE_WEB_STRIP = "debuginfo";
const [wasm] = buildWasm("statblock-web");
rmSync("dist", { recursive: true, force: true });
// Editors read the comments from the declarations, so a browser need not download the comments too.
execSync("tsc --emitDeclarationOnly", { stdio: "inherit" });
execSync("tsc --declaration false --stripInternal false --removeComments", { stdio: "inherit" });
const shrunk = Buffer.from(shrink(wasm));
writeFileSync("dist/statblock.wasm", shrunk);
writeFileSync("dist/development/embedded.js", `export const base64 = "${shrunk.toString("base64")}";\n`);
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(join("../..", licence), join("dist", licence));
