// What the generated calls of the transcript print to. crates/statblock-transcript describes the output.

import assert from "node:assert/strict";

import { RefusalError, type Rules, World } from "statblock-web";
import type { Activation, BulkId, CustomHold, Entity, HoldId, InstanceId } from "statblock-web";

export class Stage {
  world!: World;
  hero!: Entity;
  boss!: Entity;
  instance!: InstanceId;
  hold!: HoldId;
  bulkRun!: BulkId;
  activation!: Activation;
  printed = "";
  #isMuted = false;

  readonly customHold: CustomHold = {
    label: 'Yew "bow"',
    modifiers: [{ attribute: "SomeAttribute", operation: "increase", value: 0.25 }],
    effects: [{ effect: "Aura", magnitude: 1.5, stacks: 2 }],
    tags: ["Mood.Calm"],
    abilities: [{ ability: "Spare", params: { some_param: 3 } }],
  };

  constructor(readonly rules: Rules) {}

  mute(): void {
    this.#isMuted = true;
  }

  unmute(): void {
    this.#isMuted = false;
  }

  line(title: string): void {
    if (!this.#isMuted) this.printed += `\n${title}`;
  }

  text(words: string): void {
    if (!this.#isMuted) this.printed += ` ${words}`;
  }

  number(number: number | null): void {
    this.text(number !== null && Number.isFinite(number) ? String(Math.floor(number * 1e6 + 0.5)) : "-");
  }

  flag(flag: boolean): void {
    assert.equal(typeof flag, "boolean");
    this.number(Number(flag));
  }

  handle(handle: string | null): void {
    this.text(handle === null ? "-" : (bitsOf(handle) ?? `no handle: ${handle}`));
  }

  id(name: string | null): void {
    this.text(name ?? "-");
  }

  /** As the C interface writes it. */
  json(answer: unknown): void {
    this.text(
      JSON.stringify(answer, (_, value: unknown) => {
        if (value instanceof Uint8Array) return Buffer.from(value).toString("hex");
        if (typeof value === "number" && !Number.isFinite(value)) return String(value);
        return (typeof value === "string" && bitsOf(value)) || value;
      }),
    );
  }

  same<T>(byId: T, byName: T): void {
    assert.equal(byId, byName);
  }

  attempt(call: () => void): void {
    try {
      call();
    } catch (error) {
      if (!(error instanceof RefusalError)) throw error;
      this.text(error.message);
    }
  }

  begin(title: string): void {
    this.line(title);
    this.world = new World(this.rules);
    this.world.startRecording();
  }

  finish(): void {
    const checksum = this.world.stopRecording()!.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
    this.line("recording");
    this.number(checksum >>> 0);
    this.world.free();
  }

  askAnchor(): void {
    const { value, since, rate, max } = this.world.anchor(this.hero, "SomeVital")!;
    for (const number of [value, since, rate, max]) this.number(number);
  }

  askExplain(): void {
    const { base, value, contributions } = this.world.explain(this.hero, "SomeAttribute");
    for (const number of [base, value, contributions[0].value]) this.number(number);
  }

  askCanActivate(): void {
    for (const ability of ["Channel", "Spare"]) {
      this.text(this.world.whyNot(this.hero, ability, { target: this.boss })?.message ?? "-");
    }
  }

  askScore(): void {
    this.number(this.world.score(this.hero, "Spare", { target: this.boss }));
  }

  askBestAbility(): void {
    this.id(this.world.bestAbility(this.hero, this.boss)?.ability ?? null);
  }

  askDrainActivations(): void {
    for (const { time, activation, target } of this.world.drainActivations()) {
      this.number(time);
      this.id(activation.ability);
      this.handle(target);
    }
  }
}

function bitsOf(handle: string): string | undefined {
  const parts = /^[eihb](\d+)v(\d+)$/.exec(handle);
  return parts ? String((BigInt(parts[2]) << 32n) | BigInt(parts[1])) : undefined;
}
