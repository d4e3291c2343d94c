// Tests the package as a user gets it: packed, installed in an empty project, and compiled against its own types.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const home = join(import.meta.dirname, "..");
const repository = join(home, "../..");
const project = mkdtempSync(join(tmpdir(), "statblock-web-"));

/**
 * @param {string} cwd
 * @param {string} program
 * @param {string[]} args
 */
function run(cwd, program, ...args) {
  execFileSync(program, args, { cwd, stdio: "inherit", env: { ...process.env, STATBLOCK_REPOSITORY: repository } });
}

/**
 * @param {string} ending
 * @returns {string[]}
 */
function filesEnding(ending) {
  return readdirSync(project).filter((name) => name.endsWith(ending));
}

/** Each example of the manual becomes a test that passes unless it throws. */
function writeExamples() {
  const manual = readFileSync(join(repository, "docs/javascript.md"), "utf8");
  const examples = [...manual.matchAll(/^```ts\n(.*?)^```/gms)];
  if (examples.length === 0) throw new Error("the manual has no examples");
  examples.forEach(([, code], index) => {
    // A comment such as `// 0.6` after a logged value is a promise.
    const checked = code.replace(/console\.log\((.*)\); \/\/ (.*)/g, "assert.deepEqual($1, $2);");
    writeFileSync(join(project, `manual-${index + 1}.test.ts`), `import assert from "node:assert/strict";\n${checked}`);
  });
}

/** The transcript's calls in TypeScript, and what Rust prints for them. */
function writeTranscript() {
  const cargo = ["run", "--quiet", "--locked", "--package"];
  run(repository, "cargo", ...cargo, "statblock-bindgen", "--", "--transcripts", project);
  writeFileSync(
    join(project, "transcript.txt"),
    execFileSync("cargo", [...cargo, "statblock-transcript"], { cwd: repository }),
  );
}

try {
  run(home, "npm", "pack", "--silent", "--pack-destination", project);
  writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));
  run(project, "npm", "install", "--offline", "--no-audit", "--no-fund", `./${filesEnding(".tgz")[0]}`);
  cpSync(join(home, "test"), project, { recursive: true });
  writeExamples();
  writeTranscript();
  const typeRoots = join(home, "node_modules/@types");
  const flags = ["--strict", "--target", "es2022", "--module", "nodenext", "--types", "node", "--typeRoots", typeRoots];
  run(project, "tsc", ...flags, ...filesEnding(".ts"));
  run(project, process.execPath, "--test", "--test-reporter", "spec", join(home, "scripts/vite.test.mjs"));
  run(project, process.execPath, "--expose-gc", "--test", "--test-reporter", "spec", ...filesEnding(".test.js"));
} finally {
  rmSync(project, { recursive: true });
}
