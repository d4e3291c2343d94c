import assert from "node:assert/strict";
import { test } from "node:test";

import { type Entity, init, Rules, UnknownNameError, World } from "statblock-web";

await init();

test("an id outlasts a reload that moves its definition, and is foreign once that is gone", () => {
  const rules = Rules.fromToml("attributes.Power = 3");
  const [world, power] = [new World(rules), rules.attribute("Power")];
  const hero = world.spawn();
  const more = Rules.fromToml("attributes = { Armour = 1, Power = 4 }");
  world.reload(more);
  assert.deepEqual([world.value(hero, power), more.attribute("Power")], [4, power]);
  world.reload(Rules.fromToml("attributes.Armour = 1"));
  assert.throws(() => world.value(hero, power), { name: "RefusalError", kind: "foreign" });
  assert.throws(() => more.attribute("Powre"), UnknownNameError);
});

test("a read by id names its mistakes as one by name does", () => {
  const rules = Rules.pack("adventure");
  const [world, speed] = [new World(rules), rules.attribute("MoveSpeed")];
  const [hero, gone] = [world.spawn(), world.spawn()];
  world.despawn(gone);
  assert.throws(() => world.value(gone, speed), { name: "RefusalError", kind: "stale" });
  // @ts-expect-error an effect is no attribute
  assert.throws(() => world.value(hero, rules.effect("Slow")), /`attribute` must be a name or an id of its kind/);
  // @ts-expect-error a fraction is no id
  assert.throws(() => world.value(hero, speed + 0.5), TypeError);
  const beyond = hero.replace(/\d+/, (index) => String(Number(index) + 2 ** 32));
  for (const wrong of [hero.replace("e", "h"), `${hero} `, beyond, "ev", "e1"]) {
    assert.throws(() => world.value(wrong as Entity, speed), /`entity` must be an entity/);
  }
});

test("a calculation sees its hit, and cannot read its world by id", () => {
  const rules = Rules.fromToml(`
    tags = ["Hit.Critical"]
    vitals.Health = 100
    damage.params.bonus = 0
    calculations.Peek.native = true
    effects.Zap.on_apply = [{ damage = 1, calculation = "Peek", tags = ["Hit.Critical"], params = { bonus = 4 } }]
  `);
  const [world, zap] = [new World(rules), rules.effect("Zap")];
  const hero = world.spawn();
  world.register("Peek", ({ hitHasTag, hitParam }) => (hitHasTag("Hit") ? hitParam("bonus")! : 0));
  world.apply(hero, zap);
  assert.equal(world.vital(hero, rules.vital("Health")).value, 96);
  world.register("Peek", () => world.stacks(hero, zap));
  assert.throws(() => world.apply(hero, zap), /only through its context/);
});

test("a calculation sees the hit that its trigger answers", () => {
  const world = new World(
    Rules.fromToml(`
      tags = ["Hit.Critical"]
      vitals.Health = 100
      damage.params.bonus = 0
      calculations.Peek.native = true
      effects.Zap.on_apply = [{ damage = 10, tags = ["Hit.Critical"], params = { bonus = 4 } }]
      effects.Mend = { duration = 5, triggers = [{ on = "damaged", do = [{ heal = 1, calculation = "Peek" }] }] }
    `),
  );
  const hero = world.spawn();
  world.register("Peek", (it) => (it.eventHasTag("Hit") && !it.hitHasTag("Hit") ? it.eventParam("bonus")! : 0));
  world.apply(hero, "Mend");
  world.apply(hero, "Zap");
  assert.equal(world.vital(hero, "Health").value, 94);
});

test("loot is read back, stored and given to another", () => {
  const world = new World(Rules.pack("adventure"));
  const [hero, heir] = [world.spawn(), world.spawn()];
  const modifiers = [{ attribute: "Armour", operation: "add", value: 17 }] as const;
  const helm = world.customHold(world.holdCustom(hero, { label: "Helm", modifiers, effects: [{ effect: "Haste" }] }));
  const { hold, changes } = world.loadCustomHold(world.saveCustomHold(helm));
  assert.deepEqual([hold, changes], [helm, []]);
  world.holdCustom(heir, hold);
  assert.deepEqual([world.value(heir, "Armour"), world.stacks(heir, "Haste")], [17, 1]);
});

test("any key of a game's data stays a key", () => {
  const rules = Rules.fromToml("effects.Slow = { duration = 1, data.own = { __proto__ = { range = inf } } }");
  assert.deepEqual(Object.entries(rules.data(rules.effect("Slow"), "own")!), [["__proto__", { range: Infinity }]]);
});
