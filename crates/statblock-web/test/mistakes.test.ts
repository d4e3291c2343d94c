import assert from "node:assert/strict";
import { test } from "node:test";

import { init, Rules, RulesError, UnknownNameError, World } from "statblock-web";

await init();

test("rules say where they are wrong", () => {
  const layers = [{ pack: "adventure" }, { files: { "mod.toml": "[effects.Slow]\nmagnitdue = 2" } }];
  const { rules, diagnostics } = Rules.check(layers);
  const [{ severity, file, line, column, help }] = diagnostics;
  assert.deepEqual([rules, severity, file, line, column], [null, "error", "mod.toml", 2, 1]);
  assert.equal(help, "did you mean `magnitude`?");
  assert.throws(() => Rules.fromLayers(layers), { name: "RulesError", message: /mod.toml:2:1/, diagnostics });
  assert.throws(() => Rules.pack("adventrue"), /did you mean `adventure`/);
});

test("a warning has the code that silences it", () => {
  const codes = (text: string) => Rules.check([{ files: { "rules.toml": text } }]).diagnostics.map(({ code }) => code);
  assert.deepEqual(codes("vitals.Mana = 0"), ["empty-vital"]);
  assert.deepEqual(codes("vitals.Mana = 0 # allow: empty-vital"), []);
});

test("rules describe themselves", () => {
  const rules = Rules.pack("adventure");
  assert.deepEqual([rules.names("surfaces"), rules.role("health")], [["HotPlate", "Ice", "Mud"], "Health"]);
  assert.deepEqual([rules.effectLabel("Slow").icon, rules.abilityLabel("FrostBolt").name], ["slow", "Frost Bolt"]);
  assert.equal(Rules.fromToml(rules.toToml()).fingerprint(), rules.fingerprint());
  assert.notEqual(Rules.pack("squad").fingerprint(), rules.fingerprint());
});

test("a CSV table loads beside TOML, and a mistake in it names the cell", () => {
  const load = (table: string) =>
    Rules.fromLayers([{ files: { "a.toml": "attributes.Power = 1", "kits.csv": table } }]);
  const world = new World(load("Kit,Power\nOgre,3"));
  assert.equal(world.value(world.spawn("Ogre"), "Power"), 3);
  assert.throws(() => load("Kit,Power\nOgre,3 +"), /kits\.csv:B2/);
});

test("the deepest rules fit the module's stack", () => {
  const nested = (depth: number): string => `attributes.A = "${"abs(".repeat(depth)}1${")".repeat(depth)}"`;
  const world = new World(Rules.fromToml(nested(120)));
  assert.equal(world.value(world.spawn(), "A"), 1);
  assert.throws(() => Rules.fromToml(nested(1500)), RulesError);
  assert.throws(() => Rules.fromToml(`a = ${"[".repeat(100_000)}`), RulesError);
});

test("what the types forbid is named at run time too, and changes nothing", () => {
  const world = new World(Rules.pack("adventure"));
  const hero = world.spawn();
  const mud = world.stand(hero, "Mud");
  const before = world.stateHash();
  const circle: Record<string, unknown> = {};
  circle.params = circle;
  const mistakes: [() => unknown, RegExp][] = [
    // @ts-expect-error a hold is no entity
    [() => world.value(mud, "MoveSpeed"), /`entity` must be an entity, not "h/],
    // @ts-expect-error no such option
    [() => world.apply(hero, "Slow", { magnitdue: 1 }), /unknown option "magnitdue"; the options are .*magnitude/],
    // @ts-expect-error a string is no number
    [() => world.damage(hero, "5"), /`amount` must be a number, not "5"/],
    // @ts-expect-error the span is missing
    [() => world.advance(), /`seconds` must be a number of seconds, at least 0, not nothing/],
    // @ts-expect-error no such command
    [() => world.attempt(["aply", hero, "Slow"]), /unknown command "aply"/],
    // @ts-expect-error a name is no ruleset
    [() => new World("adventure"), /expected Rules/],
    // @ts-expect-error a Map is no plain object
    [() => world.hold(hero, "Encumbered", { params: new Map([["weight", 2]]) }), /not a Map/],
    [() => world.advance(-1), /at least 0, not -1/],
    [() => world.advance(NaN), /not NaN/],
    [() => world.apply(hero, "Slow", { stacks: 1.5 }), /whole number/],
    [() => world.apply(hero, "Slow", circle), /nested too deep/],
  ];
  for (const [mistake, message] of mistakes) assert.throws(mistake, { name: "TypeError", message });
  assert.throws(() => world.damage(hero, NaN), { name: "RefusalError", kind: "invalid" });
  assert.throws(() => world.apply(hero, "Slwo"), { suggestion: "Slow" });
  assert.throws(() => world.attempt(["apply", hero, "\ud800"]), UnknownNameError);
  assert.equal(world.stateHash(), before);
});

test("a freed object is refused, and never stands for its successor", () => {
  const rules = Rules.pack("adventure");
  const [first, kept] = [new World(rules), new World(rules)];
  first.free();
  const second = new World(rules);
  first.free();
  rules.free();
  assert.throws(() => first.spawn(), /World cannot be used after `free`/);
  assert.deepEqual([second.entityCount(), kept.value(kept.spawn(), "MoveSpeed")], [0, 1]);
});

test("forgotten worlds give their memory back", async () => {
  const world = new World(Rules.pack("adventure"));
  for (let left = 5000; left > 0; left--) world.spawn();
  const copyAndForget = async (): Promise<number> => {
    for (let left = 50; left > 0; left--) world.clone();
    globalThis.gc!();
    await new Promise((later) => setTimeout(later, 20));
    return process.memoryUsage().rss;
  };
  const start = process.memoryUsage().rss;
  const oneRound = (await copyAndForget()) - start;
  let end = 0;
  for (let left = 10; left > 0; left--) end = await copyAndForget();
  assert.ok(end - start < 5 * oneRound, `${end - start} bytes after 11 rounds of ${oneRound}`);
});
