// Plain values to bytes and back. The format is described at the other end, in `src/codec.rs`.

const NULL = 0;
const FALSE = 1;
const TRUE = 2;
const NUMBER = 3;
const TEXT = 4;
const BYTES = 5;
const LIST = 6;
const OBJECT = 7;

/** No argument nests half as deep, so this only stops an object that contains itself. */
const DEEPEST = 16;
/** Up to this length, a loop over ASCII beats a call to the text codecs. */
const SHORT_TEXT = 32;
const START_BYTES = 1024;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export class Writer {
  #bytes = new Uint8Array(START_BYTES);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  /** The bytes last until the next call. */
  encode(value: unknown): Uint8Array {
    this.#length = 0;
    if (this.#bytes.length > START_BYTES * 64) this.#resize(START_BYTES);
    this.#value(value, 0);
    return this.#bytes.subarray(0, this.#length);
  }

  #value(value: unknown, depth: number): void {
    if (typeof value === "string") this.#text(value);
    else if (typeof value === "number") this.#number(value);
    else if (value === null || value === undefined) this.#tag(NULL, 0);
    else if (typeof value === "boolean") this.#tag(value ? TRUE : FALSE, 0);
    else if (typeof value === "bigint") this.#text(String(value));
    else if (typeof value !== "object") throw new TypeError(`an argument cannot be a ${typeof value}`);
    else if (depth > DEEPEST) throw new TypeError("an argument is nested too deep");
    else if (Array.isArray(value)) {
      this.#head(LIST, value.length, 0);
      for (const item of value) this.#value(item, depth + 1);
    } else if (ArrayBuffer.isView(value)) {
      this.#run(BYTES, new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    } else if (value instanceof ArrayBuffer) this.#run(BYTES, new Uint8Array(value));
    else if (Symbol.iterator in value) throw new TypeError("give an array or a plain object, not a Map or a Set");
    else {
      const members = Object.entries(value);
      this.#head(OBJECT, members.length, 0);
      for (const [key, member] of members) {
        this.#text(key);
        this.#value(member, depth + 1);
      }
    }
  }

  #number(number: number): void {
    this.#tag(NUMBER, 8);
    this.#view.setFloat64(this.#length, number, true);
    this.#length += 8;
  }

  #text(text: string): void {
    const start = this.#length;
    if (text.length <= SHORT_TEXT) {
      this.#head(TEXT, text.length, text.length);
      let all = 0;
      for (let at = 0; at < text.length; at++) all |= this.#bytes[this.#length++] = text.charCodeAt(at);
      if (all < 0x80) return;
    }
    this.#length = start;
    this.#run(TEXT, encoder.encode(text));
  }

  #run(tag: number, bytes: Uint8Array): void {
    this.#head(tag, bytes.length, bytes.length);
    this.#bytes.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  #head(tag: number, length: number, room: number): void {
    this.#tag(tag, 4 + room);
    this.#view.setUint32(this.#length, length, true);
    this.#length += 4;
  }

  /** Also makes room for what follows the tag. */
  #tag(tag: number, room: number): void {
    const needed = this.#length + 1 + room;
    if (needed > this.#bytes.length) this.#resize(Math.max(needed, 2 * this.#bytes.length));
    this.#bytes[this.#length++] = tag;
  }

  #resize(size: number): void {
    const bytes = new Uint8Array(size);
    bytes.set(this.#bytes.subarray(0, this.#length));
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer);
  }
}

/** Reads values in place, from a module's memory. */
export class Reader {
  readonly bytes: Uint8Array;
  readonly #view: DataView;
  at = 0;

  constructor(buffer: ArrayBuffer) {
    this.bytes = new Uint8Array(buffer);
    this.#view = new DataView(buffer);
  }

  next(): unknown {
    const tag = this.bytes[this.at++];
    if (tag === NULL) return null;
    if (tag === FALSE || tag === TRUE) return tag === TRUE;
    if (tag === NUMBER) return this.#view.getFloat64((this.at += 8) - 8, true);
    const length = this.#view.getUint32((this.at += 4) - 4, true);
    if (tag === TEXT) return this.#text(this.at, (this.at += length));
    if (tag === BYTES) return this.bytes.slice(this.at, (this.at += length));
    if (tag === LIST) {
      const items: unknown[] = [];
      while (items.length < length) items.push(this.next());
      return items;
    }
    const object: Record<string, unknown> = {};
    for (let left = length; left > 0; left--) {
      const key = this.next() as string;
      const value = this.next();
      // A key can be the user's own, and assigning this one would set the prototype.
      if (key === "__proto__") Object.defineProperty(object, key, { value, enumerable: true, configurable: true });
      else object[key] = value;
    }
    return object;
  }

  #text(start: number, end: number): string {
    let text = "";
    let at = start;
    if (end - start <= SHORT_TEXT) {
      for (; at < end && this.bytes[at]! < 0x80; at++) text += String.fromCharCode(this.bytes[at]!);
    }
    return at === end ? text : decoder.decode(this.bytes.subarray(start, end));
  }
}
