import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

const TARGET = "wasm32-unknown-unknown";
// The module never prints a panic, so it needs no file names and lines. That option is unstable; hence the bootstrap.
const SMALL = ["--cfg=statblock_small", "-Ctarget-feature=+simd128", "-Zlocation-detail=none"];

/**
 * Builds crates of the workspace for the web, and gives their modules.
 * @param {string[]} crates
 * @returns {Uint8Array[]}
 */
export function buildWasm(...crates) {
  const root = resolve(import.meta.dirname, "../../..");
  const out = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
  const flags = ["--locked", "--profile", "web", "--target", TARGET, "--target-dir", out];
  flags.push(...crates.flatMap((crate) => ["-p", crate]));
  const env = { ...process.env, RUSTC_BOOTSTRAP: "1", CARGO_ENCODED_RUSTFLAGS: SMALL.join("\x1f") };
  const { status, error } = spawnSync("cargo", ["build", ...flags], { cwd: root, env, stdio: "inherit" });
  if (status !== 0) {
    const reason = error ? `cargo did not start (${error.message})` : "the WebAssembly did not build";
    console.error(`error: ${reason}. It needs Rust 1.94 or later, and \`rustup target add ${TARGET}\`.`);
    process.exit(1);
  }
  return crates.map((crate) => readFileSync(resolve(out, TARGET, "web", `${crate.replaceAll("-", "_")}.wasm`)));
}

/**
 * Drops the custom sections, such as the names of functions. The linker puts them last.
 * @param {Uint8Array} module
 * @returns {Uint8Array}
 */
export function withoutNames(module) {
  let at = 8;
  while (at < module.length && module[at] !== 0) {
    let size = 0;
    for (let shift = 0, byte = 128; byte >= 128; shift += 7) {
      byte = module[++at];
      size |= (byte & 127) << shift;
    }
    at += 1 + size;
  }
  return module.subarray(0, at);
}
