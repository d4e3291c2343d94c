import assert from "node:assert/strict";
import { test } from "node:test";

import { type Calculation, type CalculationContext, type Entity, init, Rules, World } from "statblock-web";

await init();
const TEXT = `
  attributes.Cover = 10
  vitals.Health = 100
  calculations.Falloff.native = true
  effects.Blast = { params = { radius = 1 }, on_apply = [{ damage = 60, calculation = "Falloff" }] }
`;

function scene(calculation: Calculation): [World, Entity] {
  const world = new World(Rules.fromToml(TEXT));
  world.register("Falloff", calculation);
  return [world, world.spawn()];
}

test("a calculation reads its context, also in a clone and under new rules", () => {
  const [world, hero] = scene(({ input, origin, hitData, target, effect, param, world: before }) => {
    assert.deepEqual([effect, hitData?.part, before.vital(target, "Health").max], ["Blast", 4, 100]);
    return (input * param("radius")!) / origin![0] - before.value(target, "Cover");
  });
  const clone = world.clone();
  world.reload(Rules.fromToml(`attributes.Aim = 1\neffects.Air.duration = 1\n${TEXT}`));
  for (const each of [world, clone]) {
    const hitData = { position: [0, 0, 0], normal: [0, 1, 0], part: 4 } as const;
    each.apply(hero, "Blast", { origin: [4, 0, 0], hitData, params: { radius: 2 } });
    assert.equal(each.vital(hero, "Health").value, 80);
  }
});

test("a calculation that misbehaves refuses the command and leaves the world whole", () => {
  const faults: [Calculation, RegExp][] = [
    [() => assert.fail("no line of sight"), /no line of sight/],
    [() => NaN, /not finite/],
    [() => "5" as never, /gave string, not a number/],
    [(context) => context.world.value(context.target, "Covr"), /did you mean `Cover`/],
    [() => world.heal(hero, 1).dealt, /only through its context/],
    [() => (world.free(), 1), /only through its context/],
  ];
  const [world, hero] = scene(() => 0);
  const before = world.stateHash();
  for (const [calculation, message] of faults) {
    world.register("Falloff", calculation);
    assert.throws(() => world.apply(hero, "Blast"), { kind: "calculation_failed", message });
    assert.equal(world.stateHash(), before);
  }
});

test("a context ends with its calculation", () => {
  let kept: CalculationContext | undefined;
  const [world, hero] = scene((context) => (kept = context).input);
  world.apply(hero, "Blast");
  assert.throws(() => kept?.captured("Cover"), /after it has returned/);
});
