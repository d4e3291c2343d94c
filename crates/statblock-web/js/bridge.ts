// The one instance of the WebAssembly module, and calls into it. `src/abi.rs` is the other end.

import { Reader, Writer } from "./codec.js";
import { exceptionOf, type Fault } from "./errors.js";

interface Exports {
  memory: WebAssembly.Memory;
  start(): void;
  request(length: number): number;
  call(): number;
  ask(context: number): number;
  quick_read(world: number, read: number, index: number, generation: number, id: number): number;
}

/** @internal */
export type Answer = { ok: true; value: unknown } | { ok: false; value: Fault };

/** Runs the calculation of this name, and gives its number or why there is none. It must not throw. */
export type Calculator = (name: string, input: unknown, ask: (...request: unknown[]) => unknown) => number | string;

/** What `init` can make the module from: its address, its bytes, a response with them, or the compiled module. */
export type ModuleSource = string | URL | Uint8Array | ArrayBuffer | Response | WebAssembly.Module;

const ZERO = "0".charCodeAt(0);

const writer = new Writer();
let loading: Promise<void> | undefined;
let wasm: Exports | undefined;
let reader: Reader | undefined;
let calculator: Calculator | undefined;
let crash: unknown;
let panicMessage: string | undefined;

/**
 * Loads the WebAssembly module. Await it once before anything else; later calls do nothing.
 * By default the module is `statblock.wasm` beside this package's code.
 */
export function init(source?: ModuleSource): Promise<void> {
  loading ??= instantiate(source ?? new URL("./statblock.wasm", import.meta.url)).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

/**
 * Gives a fault as a value, for the callers that expect refusals.
 * @internal
 */
export function tryCall(request: unknown[], calculations?: Calculator): Answer {
  if (!wasm) throw unavailable();
  const exports = wasm;
  const bytes = writer.encode(request);
  const outer = calculator;
  calculator = calculations;
  try {
    put(exports, bytes);
    return answerAt(exports, exports.call());
  } catch (error) {
    throw stopped(error);
  } finally {
    calculator = outer;
  }
}

/** A read of one number. NaN says that it needs a request. */
export function quickRead(world: number, read: number, entity: string, id: number, calculations?: Calculator): number {
  const split = entity.indexOf("v");
  const index = digits(entity, 1, split);
  const generation = digits(entity, split + 1, entity.length);
  if (!wasm || entity[0] !== "e" || index >>> 0 !== index || generation >>> 0 !== generation) return NaN;
  const outer = calculator;
  calculator = calculations;
  try {
    return wasm.quick_read(world, read, index, generation, id);
  } catch (error) {
    throw stopped(error);
  } finally {
    calculator = outer;
  }
}

/** The number in a part of the text, or NaN. It makes no string. */
function digits(text: string, start: number, end: number): number {
  let number = start < end ? 0 : NaN;
  for (let at = start; at < end; at++) {
    const digit = text.charCodeAt(at) - ZERO;
    number = digit >= 0 && digit <= 9 ? 10 * number + digit : NaN;
  }
  return number;
}

/** Rust cannot unwind here, so whatever it was changing is half changed. */
function stopped(error: unknown): Error {
  wasm = undefined;
  crash = error;
  return unavailable();
}

export function call<T>(request: unknown[], calculations?: Calculator): T {
  return unwrap(tryCall(request, calculations));
}

/** @internal */
export function unwrap<T>(answer: Answer): T {
  if (answer.ok) return answer.value as T;
  throw exceptionOf(answer.value);
}

export function isRunning(): boolean {
  return wasm !== undefined;
}

function unavailable(): Error {
  if (!crash) return new Error("statblock is not loaded yet: `await init()` first");
  // Running out of memory aborts without a panic.
  const reason = panicMessage ? `: it ${panicMessage}` : ", most likely for lack of memory";
  return new Error(`statblock has stopped${reason}`, { cause: crash });
}

function memoryOf(exports: Exports): Reader {
  // Growing the memory empties the views of it.
  if (!reader?.bytes.length) reader = new Reader(exports.memory.buffer);
  return reader;
}

function put(exports: Exports, bytes: Uint8Array): void {
  const address = exports.request(bytes.length) >>> 0;
  memoryOf(exports).bytes.set(bytes, address);
}

function answerAt(exports: Exports, address: number): Answer {
  const memory = memoryOf(exports);
  memory.at = address >>> 0;
  return { ok: memory.next(), value: memory.next() } as Answer;
}

function calculate(address: number, context: number): void {
  const exports = wasm!;
  const [name, input] = answerAt(exports, address).value as [string, unknown];
  let isOpen = true;
  const result = calculator?.(name, input, (...request) => {
    if (!isOpen) throw new TypeError("a calculation's context cannot be used after it has returned");
    put(exports, writer.encode(request));
    return unwrap(answerAt(exports, exports.ask(context)));
  });
  isOpen = false;
  put(exports, writer.encode(result));
}

function panicked(address: number, length: number): void {
  panicMessage = new TextDecoder().decode(new Uint8Array(wasm!.memory.buffer, address >>> 0, length));
}

async function instantiate(source: ModuleSource): Promise<void> {
  const module = source instanceof WebAssembly.Module ? source : await WebAssembly.compile(await bytesOf(source));
  const instance = await WebAssembly.instantiate(module, { host: { calculate, panicked } });
  wasm = instance.exports as unknown as Exports;
  wasm.start();
}

async function bytesOf(source: ModuleSource): Promise<BufferSource> {
  const isAddress = typeof source === "string" || source instanceof URL;
  const files = nodeFiles();
  if (isAddress && files && !/^(https?|data|blob):/.test(String(source))) {
    return files.readFile(String(source).startsWith("file:") ? new URL(source) : source);
  }
  const found = isAddress ? await fetch(source) : source;
  if (!(found instanceof Response)) return found as BufferSource;
  // A development server answers an unknown address with its front page.
  if (!found.ok || found.headers.get("content-type")?.startsWith("text/html")) {
    throw new Error(`statblock.wasm is not at ${found.url} (status ${found.status}); give its address to \`init\``);
  }
  return found.arrayBuffer();
}

interface NodeFiles {
  readFile(path: string | URL): Promise<BufferSource>;
}

/** Not an `import`, which a bundler for browsers would try to resolve. */
function nodeFiles(): NodeFiles | undefined {
  const { process } = globalThis as { process?: { getBuiltinModule?(name: string): NodeFiles } };
  return process?.getBuiltinModule?.("node:fs/promises");
}
