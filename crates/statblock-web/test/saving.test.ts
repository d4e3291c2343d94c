import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { init, Rules, SaveError, World } from "statblock-web";

await init();
const rules = Rules.pack("adventure");

function fixture(name: string): Buffer {
  return readFileSync(`${process.env.STATBLOCK_REPOSITORY}/crates/statblock/tests/fixtures/v1/${name}`);
}

test("a save, a snapshot and a clone each go on as the original does", () => {
  const world = new World(rules);
  const hero = world.spawn();
  world.apply(hero, "Poisoned");
  const [loaded, clone, snapshot] = [new World(rules), world.clone(), world.snapshot()];
  assert.deepEqual(loaded.load(world.save()), []);
  world.advance(3);
  const hash = world.stateHash();
  assert.notEqual(clone.stateHash(), hash);
  world.restore(snapshot);
  for (const each of [world, loaded, clone]) {
    each.advance(3);
    assert.deepEqual([each.stateHash(), each.vital(hero, "Health").value], [hash, 91]);
  }
  assert.equal(world.snapshot(snapshot), snapshot);
  world.advance(1);
  world.restore(snapshot);
  assert.equal(world.now(), 3);
});

test("a save from the Rust library opens, with the state that its JSON twin states", () => {
  const world = new World(Rules.fromToml(fixture("rules.toml").toString()));
  const twin = JSON.parse(fixture("world.json").toString()).contents;
  world.load(fixture("world.save"));
  assert.deepEqual([world.now(), world.entityCount()], [twin.now / 1e9, twin.entities.length]);
  assert.throws(() => world.load(fixture("world.json")), { kind: "wrong_format", message: /JSON/ });
});

test("a group arrives with its labels and sources, and a snapshot saves its own moment", () => {
  const world = new World(rules);
  const [hero, pet] = [world.spawn(), world.spawn()];
  world.apply(pet, "Haste", { source: hero });
  world.setLabel(pet, "Rex");
  const [snapshot, before] = [world.snapshot(), world.save()];
  const { handles, changes } = world.importGroup(world.exportGroup([pet, hero]));
  const [newHero, newPet] = [handles.get(hero), handles.get(pet)];
  assert.ok(newPet !== undefined && newHero !== hero);
  assert.deepEqual([world.statuses(newPet)[0]?.source, world.label(newPet), changes], [newHero, "Rex", []]);
  assert.deepEqual(snapshot.save(), before);
  assert.throws(() => world.importGroup(before), { name: "SaveError", kind: "wrong_format" });
});

test("a damaged save is refused and changes nothing", () => {
  const world = new World(rules);
  world.spawn();
  const save = world.save();
  assert.throws(() => world.load(save.subarray(0, -1)), { name: "SaveError", kind: "truncated" });
  assert.throws(() => world.import(save), SaveError);
  assert.deepEqual(world.save(), save);
});

test("an entity travels, and a large world crosses whole", () => {
  const [home, away] = [new World(rules), new World(rules)];
  const crowd = Array.from({ length: 20_000 }, () => home.spawn("Goblin"));
  home.apply(crowd[7], "Haste");
  away.load(home.save());
  assert.deepEqual(away.entities(), crowd);
  assert.equal(away.value(away.import(home.export(crowd[7])).entity, "MoveSpeed"), 1.3);
});

test("a reload keeps the undrained events, and names what it dropped", () => {
  const world = new World(Rules.fromToml(`attributes.Power = 10\neffects.Glow.status = "Status.Glow"`));
  const hero = world.spawn();
  world.apply(hero, "Glow");
  const next = Rules.fromToml("attributes = { Agility = 1, Power = 12 }");
  assert.ok(world.reload(next).some((change) => change.old === "Glow" && change.new === null));
  assert.equal(world.rules, next);
  const told = world.drainEvents().flatMap((event) => {
    if (event.kind === "attribute_changed") return `${event.attribute} ${event.new}`;
    return "effect" in event && event.kind !== "total_changed" ? `${event.kind} ${event.effect}` : [];
  });
  assert.deepEqual(told, ["status_applied Glow", "Power 12", "status_removed Glow"]);
});

test("a projectile keeps its user's power through a copy and a despawn", () => {
  const world = new World(
    Rules.fromToml(`
      attributes.Power = 7
      vitals.Health = 100
      abilities.Arrow.on_hit = [{ damage = "source.Power" }]
      kits.Archer.abilities = ["Arrow"]
    `),
  );
  const [archer, target] = [world.spawn("Archer"), world.spawn()];
  const arrow = structuredClone(world.activate(archer, "Arrow"));
  world.despawn(archer);
  world.reportHit(arrow, target);
  assert.deepEqual([arrow.ability, arrow.user, world.vital(target, "Health").value], ["Arrow", archer, 93]);
});

test("a recording grows with what is played", () => {
  const record = (spawns: number): number => {
    const world = new World(rules);
    world.startRecording({ everyStep: true });
    for (let left = spawns; left > 0; left--) world.spawn();
    return world.stopRecording()!.length;
  };
  assert.ok(record(10) >= record(0) + 10 * 8);
  assert.equal(new World(rules).stopRecording(), null);
});
