// As the `scene` example, for WebAssembly: node scene.mjs MODULE [write FILE | resume FILE]
import { readFileSync, writeFileSync } from "node:fs";

/**
 * @typedef {object} Scene
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} save_buffer
 * @property {() => number} save_length
 * @property {() => bigint} play
 * @property {() => bigint} format_hash
 */

const [path, verb, file] = process.argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(path));
const scene = /** @type {Scene} */ (instance.exports);

/** @param {number} length */
function saveBuffer(length) {
  // First, because growing the memory replaces its buffer.
  const start = scene.save_buffer(length);
  return new Uint8Array(scene.memory.buffer, start, length);
}

if (verb === "resume") {
  const save = readFileSync(file);
  saveBuffer(save.length).set(save);
}
const behaviour = scene.play();
if (verb === "write") {
  writeFileSync(file, saveBuffer(scene.save_length()));
}
/** @param {bigint} hash */
const hex = (hash) => BigInt.asUintN(64, hash).toString(16).padStart(16, "0");
console.log(`behaviour ${hex(behaviour)}\nformat ${hex(scene.format_hash())}`);
