import assert from "node:assert/strict";
import { test } from "node:test";

import { type Entity, type HoldId, init, RefusalError, Rules, World } from "statblock-web";

await init();
const rules = Rules.pack("adventure");

function scene(): { world: World; hero: Entity; goblin: Entity } {
  const world = new World(rules);
  const [hero, goblin] = [world.spawn("Cleric"), world.spawn("Goblin")];
  world.drainEvents();
  return { world, hero, goblin };
}

test("an effect lasts for its duration, and its events carry names", () => {
  const { world, hero, goblin } = scene();
  const instance = world.apply(hero, "Slow", { source: goblin, magnitude: 0.5, duration: 2, sourceKind: "ability" });
  const slow = { effect: "Slow", status: "Status.Debuff.Slow" };
  assert.deepEqual(world.drainEvents()[0], {
    kind: "status_applied",
    time: 0,
    entity: hero,
    ...slow,
    instance,
    magnitude: 0.5,
    duration: 2,
    source: goblin,
    sourceKind: "ability",
    targetKind: "Cleric",
  });
  assert.equal(world.advance(0.5), 0);
  assert.deepEqual(world.statuses(hero), [
    {
      id: instance,
      ...slow,
      name: "Slow",
      description: "Moves slower.",
      icon: "slow",
      magnitude: 0.5,
      stacks: 1,
      source: goblin,
      sourceKind: "ability",
      remaining: 1.5,
      duration: 2,
      ability: null,
      rank: 1,
      vars: {},
      clock: null,
      shield: 0,
      hold: null,
      inactive: null,
    },
  ]);
  assert.deepEqual(
    [world.stacks(hero, "Slow"), world.total(hero, "Slow"), world.remaining(hero, "Slow")],
    [1, 0.5, 1.5],
  );
  assert.deepEqual([world.call(hero, "move_speed", 400), world.base(hero, "MoveSpeed")], [200, 1]);
  assert.deepEqual(world.cues(hero), ["Cue.Status.Debuff.Slow"]);
  world.advance(1.5);
  const ended = world.drainEvents().find((event) => event.kind === "status_removed");
  assert.deepEqual([ended?.time, ended?.cause, ended?.timeActive, world.now()], [2, "expired", 2, 2]);
  assert.equal(world.value(hero, "MoveSpeed"), 1);
});

test("an endless effect ends when it is removed or cleansed", () => {
  const { world, hero } = scene();
  const haste = world.apply(hero, "Haste", { duration: Infinity });
  world.apply(hero, "Weakened", { duration: Infinity });
  world.advance(1e6);
  assert.deepEqual(
    world.statuses(hero).map((status) => status.remaining),
    [null, null],
  );
  world.remove(haste!);
  assert.equal(world.cleanse(hero, "Status.Debuff"), 1);
  assert.deepEqual(world.statuses(hero), []);
});

test("holds come and go", () => {
  const { world, hero } = scene();
  const speed = (): number => world.value(hero, "MoveSpeed");
  world.stand(hero, "Mud");
  world.enter(hero, "FrostCloud", { magnitude: 0.4 });
  const crate = world.hold(hero, "Encumbered", { params: { weight: 2 } });
  assert.equal(speed(), 0.2);
  assert.deepEqual(
    world.holds(hero).map((hold) => `${hold.kind} ${hold.name}`),
    ["kit Cleric", "surface Mud", "area FrostCloud", "effect Encumbered"],
  );
  world.equip(hero, "TrailBoots");
  const why = world.explain(hero, "MoveSpeed");
  const mud = why.contributions.find((part) => part.heldBy === "surface Mud");
  assert.deepEqual([why.value, why.max, mud?.operation, mud?.inactive], [0.5, 3, "multiply", "immune"]);
  assert.match(why.text, /Slow, held by surface Mud/);
  world.release(crate);
  assert.deepEqual([world.unequip(hero, "TrailBoots"), speed()], [true, 0.4]);
  assert.deepEqual([world.leave(hero, "FrostCloud"), speed()], [true, 0.6]);
  assert.deepEqual([world.stepOff(hero), world.stepOff(hero), speed()], [true, false, 1]);
  world.setKit(hero, "Warrior");
  assert.deepEqual([world.kit(hero), world.vital(hero, "Health").max], ["Warrior", 150]);
});

test("a held effect takes stacks and a kind of source", () => {
  const text = `
    attributes.Armour = 30
    effects.Corrode = { stacking = "count", modifiers = [{ attribute = "Armour", add = -5 }] }`;
  const world = new World(Rules.fromToml(text));
  const knight = world.spawn();
  const hold = world.hold(knight, "Corrode", { stacks: 3, sourceKind: "area" });
  assert.equal(world.value(knight, "Armour"), 15);
  assert.equal(world.instances(knight)[0]?.sourceKind, "area");
  world.release(hold);
  world.batch([["hold", knight, "Corrode", { stacks: 2 }]]);
  assert.equal(world.value(knight, "Armour"), 20);
  // @ts-expect-error a hold lasts until it is released
  assert.throws(() => world.hold(knight, "Corrode", { duration: 1 }), /unknown option "duration"/);
});

test("a custom hold has every kind of part", () => {
  const { world, goblin } = scene();
  world.holdCustom(goblin, {
    label: "Heaume du lièvre 🐇",
    modifiers: [{ attribute: "Armour", operation: "add_final", value: 17 }],
    effects: [{ effect: "Haste", magnitude: 1.1 }],
    tags: ["Body.Player"],
    abilities: [{ ability: "Mend" }],
  });
  assert.equal(world.explain(goblin, "Armour").contributions[0]?.name, "Heaume du lièvre 🐇");
  assert.deepEqual([world.value(goblin, "Armour"), world.value(goblin, "MoveSpeed")], [17, 1.1]);
  assert.deepEqual([world.hasTag(goblin, "Body.Player"), world.abilities(goblin)], [true, ["Mend", "Strike"]]);
});

test("pools are spent, hit, healed and emptied", () => {
  const { world, hero, goblin } = scene();
  world.modify(hero, "Stamina", -40);
  assert.deepEqual(world.anchor(hero, "Stamina"), { value: 60, since: 1, rate: 10, max: 100 });
  assert.equal(world.drain(hero, "Stamina", 100), 60);
  world.fill(hero, "Stamina");
  world.set(hero, "Health", 50);
  world.equip(hero, "IronPlate", { magnitude: 100 });
  assert.deepEqual(world.damage(hero, 20, { type: "Physical", source: goblin }), {
    requested: 20,
    afterMitigation: 10,
    absorbed: 0,
    dealt: 10,
    overkill: 0,
  });
  assert.equal(world.heal(hero, 70).overkill, 10);
  assert.deepEqual(world.vitalByRole(hero, "stamina"), { value: 100, max: 100, fraction: 1 });
  world.kill(goblin, hero);
  assert.equal(world.drainEvents().find((event) => event.kind === "died")?.killer, hero);
  assert.ok(world.isDead(goblin));
  world.revive(goblin, 0.5);
  assert.equal(world.evaluate("g.Health + h.Health", { g: goblin, h: hero }), 120);
  world.despawn(goblin);
  assert.deepEqual([world.contains(goblin), world.entities(), world.entityCount()], [false, [hero], 1]);
});

test("a refusal is thrown by a method and given by attempt", () => {
  const { world, hero, goblin } = scene();
  world.activate(hero, "FrostBolt", { target: goblin });
  world.advance(1);
  const again = world.attempt(["activate", hero, "FrostBolt", { target: goblin }]);
  assert.ok(!again.ok);
  assert.deepEqual([again.refusal.kind, again.refusal.wait], ["cooldown", 2]);
  assert.deepEqual(world.whyNot(hero, "FrostBolt"), again.refusal);
  assert.deepEqual([world.charges(hero, "FrostBolt"), world.cooldown(hero, "FrostBolt")], [0, 2]);
  assert.throws(() => world.activate(hero, "FrostBolt"), RefusalError);
  assert.throws(() => world.modify(hero, "Stamina", -500), { kind: "unpaid", subject: "Stamina" });
  assert.equal(world.whyNot(hero, "Dodge"), null);
  assert.ok(world.attempt(["activate", hero, "Dodge"]).ok);
  assert.deepEqual([world.running(hero, "Dodge"), world.cancel(hero, "Dodge")], [0.4, true]);
  assert.equal(world.running(hero, "Dodge"), null);
});

test("a batch is one transaction, and a preview changes nothing", () => {
  const { world, hero } = scene();
  const before = world.stateHash();
  const commands = [
    ["equip", hero, "IronPlate"],
    ["modify", hero, "Stamina", -500],
  ] as const;
  assert.throws(() => world.batch(commands), { kind: "unpaid", index: 1 });
  const refused = world.previewBatch(commands);
  assert.equal(!refused.ok && refused.refusal.index, 1);
  const seen = world.preview(["damage", hero, 30]);
  assert.equal(seen.ok && seen.value.dealt, 30);
  assert.ok(seen.events.some((event) => event.kind === "vital_changed" && event.new === 70));
  assert.equal(world.stateHash(), before);
  const [plate, taken]: [HoldId, number] = world.batch([commands[0], ["drain", hero, "Stamina", 5]]);
  assert.deepEqual([world.holds(hero)[1]?.id, taken], [plate, 5]);
});

test("tags, events, clocks and time scales reach the rules", () => {
  const world = new World(
    Rules.fromToml(`
      tags = ["Wet", "Event.Trap"]
      clocks = ["Turn"]
      innate = ["Listening"]
      vitals.Health = 100
      effects.Listening.triggers = [{ on = "Event.Trap", do = [{ damage = "event.magnitude" }] }]
      effects.Ward = { duration = 2, clock = "Turn", absorb = { amount = 8 } }
      effects.Brief.duration = 4
      abilities.Rest = { weight = 0.5, do = [{ heal = 1 }] }
      kits.Idler.abilities = ["Rest"]
    `),
  );
  const body = world.spawn("Idler");
  world.tag(body, "Wet");
  assert.deepEqual(world.tags(body), [{ tag: "Wet", count: 1 }]);
  assert.deepEqual([world.untag(body, "Wet"), world.untag(body, "Wet")], [true, false]);
  world.apply(body, "Ward");
  world.emit(body, "Event.Trap", { magnitude: 3 });
  world.tick(body, "Turn");
  const ward = world.instances(body).find((instance) => instance.effect === "Ward");
  assert.deepEqual([world.shield(body, "Ward"), ward?.remaining, ward?.clock], [5, 1, "Turn"]);
  world.apply(body, "Brief");
  world.setTimeScale(body, 2);
  world.advance(1);
  assert.deepEqual([world.timeScale(body), world.remaining(body, "Brief")], [2, 2]);
  assert.deepEqual([world.score(body, "Rest"), world.bestAbility(body)], [0.5, { ability: "Rest", score: 0.5 }]);
});

test("a bulk effect reaches those that opted in, until it is stopped", () => {
  const world = new World(
    Rules.fromToml(`
      vitals.Health = 100
      effects.Smog = { duration = 10, period = 1, on_pulse = [{ vital = "Health", add = -1 }] }
    `),
  );
  const [inside, outside] = [world.spawn(), world.spawn()];
  world.setBulk(inside, true);
  const run = world.applyBulk("Smog");
  world.advance(3);
  world.stopBulk(run!);
  world.applyBulk("Smog", { targets: [outside] });
  world.advance(2);
  assert.deepEqual([world.vital(inside, "Health").value, world.vital(outside, "Health").value], [97, 98]);
});

test("a seed decides the rolls, and only the chosen events are kept", () => {
  const dice = Rules.fromToml(`vitals.Health = 1e9\neffects.Die.on_apply = [{ damage = "roll(1, 1000000)" }]`);
  const roll = (world: World): unknown => {
    world.setRecordedEvents(["damaged"]);
    world.apply(world.spawn(), "Die");
    return world.drainEvents().map((event) => event.kind === "damaged" && event.dealt);
  };
  const reseeded = new World(dice);
  reseeded.reseed(7n);
  const seven = roll(new World(dice, { seed: 7 }));
  assert.match(JSON.stringify(seven), /^\[[\d.]+\]$/);
  assert.deepEqual(roll(reseeded), seven);
  assert.notDeepEqual(roll(new World(dice, { seed: 2n ** 64n - 1n })), seven);
});
