import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

const TARGET = "wasm32-unknown-unknown";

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
  const env = { ...process.env, CARGO_ENCODED_RUSTFLAGS: "-Ctarget-feature=+simd128" };
  const { status, error } = spawnSync("cargo", ["build", ...flags], { cwd: root, env, stdio: "inherit" });
  if (status !== 0) {
    const reason = error ? `cargo did not start (${error.message})` : "the WebAssembly did not build";
    console.error(`error: ${reason}. It needs Rust 1.94 or later, and \`rustup target add ${TARGET}\`.`);
    process.exit(1);
  }
  return crates.map((crate) => readFileSync(resolve(out, TARGET, "web", `${crate.replaceAll("-", "_")}.wasm`)));
}
