import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { init, Rules } from "statblock-web";

import { play } from "./calls.js";
import { Stage } from "./stage.js";

await init();

test("the transcript reads as it does in Rust", () => {
  const rules = readFileSync(`${process.env.STATBLOCK_REPOSITORY}/crates/statblock-transcript/rules.toml`, "utf8");
  const stage = new Stage(Rules.fromToml(rules));
  play(stage);
  assert.deepEqual(`${stage.printed}\n`.split("\n"), readFileSync("transcript.txt", "utf8").split("\n"));
});
