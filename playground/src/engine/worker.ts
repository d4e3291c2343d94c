import { serve } from "../thread.js";
import type { Engine } from "./api.js";

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  answer(): number;
  answer_length(): number;
}

let wasm: Exports;

async function load(): Promise<void> {
  const response = await fetch(new URL("engine.wasm", import.meta.url));
  if (!response.ok) throw new Error(`engine.wasm did not load (status ${response.status})`);
  wasm = (await WebAssembly.instantiate(await response.arrayBuffer())).instance.exports as unknown as Exports;
}

function ask(method: keyof Engine, request: object): unknown {
  // JSON would escape half a surrogate pair, and Rust would refuse that.
  const json = JSON.stringify({ ...request, method }, (_, value: unknown) =>
    typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value,
  );
  const bytes = new TextEncoder().encode(json);
  const at = wasm.reserve(bytes.length) >>> 0;
  new Uint8Array(wasm.memory.buffer).set(bytes, at);
  const answer = wasm.answer() >>> 0;
  return JSON.parse(new TextDecoder().decode(new Uint8Array(wasm.memory.buffer, answer, wasm.answer_length())));
}

const methods = ["check", "run", "complete"] as const;
serve(load(), Object.fromEntries(methods.map((method) => [method, ask.bind(null, method)])));
