// The program's pages in Chromium. `.ci/report` runs it, and says in STATBLOCK and CHROMIUM where the programs are.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

/** @typedef {import("playwright-core").Locator} Locator */
/** @typedef {import("playwright-core").Page} Page */

// Unlike `import`, this follows NODE_PATH.
const { chromium } = createRequire(import.meta.url)("playwright-core");
const folder = mkdtempSync(join(tmpdir(), "statblock-report-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Opens the page that a command writes, and holds it to what every page must do.
 * @param {string[]} command
 * @param {number} width
 * @param {(page: Page) => Promise<void>} check
 * @returns {Promise<void>}
 */
async function visit(command, width, check) {
  const file = join(folder, "page.html");
  execFileSync(process.env.STATBLOCK, [...command, "--html", file]);
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await check(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  assert.deepEqual(trouble, []);
  await page.close();
}

/**
 * Writes a case, and gives the command that runs it.
 * @param {string} rules
 * @param {string} scenario
 * @returns {string[]}
 */
function runOf(rules, scenario) {
  const file = join(folder, "case.md");
  writeFileSync(file, `## Case\n~~~toml\n${rules}\n~~~\n~~~scenario\n${scenario}\n~~~\n`);
  return ["run", file];
}

/**
 * What a row's explanation says at each of the times.
 * @param {Page} page
 * @param {string} entity
 * @param {string} name
 * @param {number[]} times
 * @returns {Promise<string[]>}
 */
async function explanations(page, entity, name, times) {
  const row = page.locator(`[data-name=${entity}] [data-name=${name}]`);
  await row.locator("button").click();
  const texts = [];
  for (const time of times) {
    await page.locator(".sb-scrub").fill(String(time));
    texts.push(await row.locator(".sb-why").textContent());
  }
  return texts;
}

/**
 * @param {Page} page
 * @returns {Promise<string[][]>}
 */
function statusTable(page) {
  const rows = page.locator(".sb-exposure tbody tr");
  return rows.evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.innerText)));
}

/**
 * Where on the screen a mark lies within a box: 0 is the left or top edge, and 1 the other.
 * @param {Locator} mark
 * @param {Locator} frame
 * @returns {Promise<Record<"left" | "right" | "bottom", number>>}
 */
async function placeIn(mark, frame) {
  const [{ x, y, width, height }, outer] = [await mark.boundingBox(), await frame.boundingBox()];
  const [left, right] = [x, x + width].map((edge) => (edge - outer.x) / outer.width);
  return { left, right, bottom: (y + height - outer.y) / outer.height };
}

/**
 * @param {number} actual
 * @param {number} expected
 * @returns {void}
 */
function assertNear(actual, expected) {
  assert.ok(Math.abs(actual - expected) < 0.015, `${actual} is not ${expected}`);
}

for (const width of [360, 1366]) {
  test(`numbers and explanations follow the cursor, ${width} pixels wide`, () =>
    visit(["run", "examples/gym.scenario"], width, async (page) => {
      const speed = page.locator("[data-name=hero] [data-name=MoveSpeed]");
      const stance = page.locator("[data-name=goblin] [data-name=Stance]");
      const box = await speed.locator(".sb-plot").boundingBox();
      await speed.locator(".sb-plot").click({ position: { x: (box.width * 5) / 30 - 2, y: 5 } });
      assert.equal(await page.locator(".sb-now").textContent(), "5s", "the pointer snaps to the change");
      await speed.locator("button").click();
      assert.match(await speed.locator(".sb-why").textContent(), /^MoveSpeed = 0.4\n[^]*does not count: weaker/);
      assert.match(await page.locator(".sb-current").first().textContent(), /magnitude=0.4/);

      await page.locator(".sb-scrub").fill("26.5");
      assert.equal(await stance.locator("button").textContent(), "50");
      assert.match(await speed.locator(".sb-why").textContent(), /^MoveSpeed = 1\n/);

      await page.getByText("apply hero Haste", { exact: true }).click();
      assert.equal(await speed.locator("button").textContent(), "0.65");

      const [waiting, moving] = await explanations(page, "goblin", "Stance", [23, 25]);
      assert.match(waiting, /^Stance = 0 of 100\n {2}not moving: \+20 a second is delayed until 24s\n {2}last changed at 22s/);
      assert.match(moving, /^Stance = 20 of 100\n {2}moving \+20 a second\n {2}last jumped at 22s, from 60 to 0/);
    }));

  test(`a sweep keeps its colours and marks 50%, ${width} pixels wide`, () => {
    const sweep = ["--seeds", "3", "--sweep", "kits.Witch.base.MaxHealth=20,40"];
    return visit(["sim", "examples/balance.scenario", ...sweep], width, async (page) => {
      await page.getByText("As a table").first().click();
      assert.match(await page.locator("table").first().innerText(), /20\s+100.0%/);

      const plot = page.locator(".sim-plot").first();
      assert.equal(await plot.locator(".sim-guide").textContent(), "50%");
      assertNear((await placeIn(plot.locator(".sim-guide"), plot)).bottom, 0.5);

      const keys = await page.locator("figure").evaluateAll((figures) =>
        figures.flatMap((figure) =>
          [...figure.querySelectorAll(".sim-key")].map((key, position) => ({
            name: key.textContent,
            colour: getComputedStyle(key, "::before").borderTopColor,
            line: getComputedStyle(figure.querySelectorAll("g")[position].querySelector("path") ?? key).stroke,
          })),
        ),
      );
      const count = (describe) => new Set(keys.map(describe)).size;
      const names = count((key) => key.name);
      assert.ok(names < keys.length, "some names are in several charts");
      assert.equal(count((key) => `${key.name} ${key.colour}`), names, "a name has one colour");
      assert.equal(count((key) => key.colour), names, "a colour has one name");
      assert.deepEqual(keys.filter((key) => ![key.colour, "none"].includes(key.line)), []);
    });
  });
}

test("a pool's last change is that of its value, and the dead are not timed", () =>
  visit(["run", "examples/survival.scenario"], 1366, async (page) => {
    const [food] = await explanations(page, "ben", "Food", [30_000]);
    assert.match(food, /^Food = 0 of 100\n {2}not moving\n {2}last changed at 6h53m20s, when it stopped moving\n/);
    assert.match(food, /last jumped at 1h20m, from 76 to 100\n {2}at that moment:\n {4}> apply ben Meal/);
    assert.deepEqual(await explanations(page, "ben", "Stamina", [30_000]), [
      "Stamina = 100 of 100\n  not moving\n  unchanged since 0s",
    ]);
    assert.deepEqual((await statusTable(page)).filter(([status]) => status.endsWith("Chilled")), [
      ["Status.Debuff.Chilled", "ada", "area Night", "9h20m", "100%"],
      ["Status.Debuff.Chilled", "ben", "area Night", "7h43m20s", "100%"],
    ]);
  }));

test("whoever is slowed longest comes first, with each source", () => {
  const scenario = `use adventure
    spawn grub Goblin \n spawn snot Goblin \n spawn hero Cleric
    stand grub Mud \n stand snot Mud \n stand hero Mud
    at 3 stand snot none
    at 4 kill grub \n stand hero none \n enter hero FrostCloud
    at 5 leave hero FrostCloud
    at 10`;
  return visit(runOf("", scenario), 360, async (page) => {
    assert.deepEqual((await statusTable(page)).map((cells) => cells.slice(1)), [
      ["hero", "surface Mud: 4s\narea FrostCloud: 1s", "5s", "50%"],
      ["grub", "surface Mud", "4s", "100%"],
      ["snot", "surface Mud", "3s", "30%"],
    ]);
  });
});

test("a hit shows its steps on a click, and markup in a name stays text", () => {
  const name = "<img src=x></template>'&amp;";
  const rules = `vitals.Health = 100
    attributes.A = 1
    damage.types.Blunt.mitigation = "amount - 10"
    effects.Rage.modifiers = [{ of = "damage", increase = 0.5 }]
    effects.Guard.hooks = [{ on = "mitigated", multiply = 0.5 }]
    effects."${name}" = { status = "Status.Odd", duration = 9, absorb = 5, modifiers = [{ attribute = "A", add = 1 }] }`;
  const scenario = `spawn ogre \n spawn hero \n apply ogre Rage \n apply hero Guard
    at 1 apply hero "${name}"
    at 2 damage hero 40 Blunt from=ogre
    damage hero 12 Blunt
    at 3`;
  return visit(runOf(rules, scenario), 360, async (page) => {
    const [hit, steps] = [page.getByRole("button", { name: "hero takes 20 Blunt" }), page.locator(".sb-log .sb-why")];
    await hit.click();
    assert.deepEqual((await steps.textContent()).split("\n"), [
      "40  Blunt requested",
      "60  Blunt after the source's modifiers",
      "50  Blunt after mitigation",
      "25  after the mitigated hook of Guard",
      `20  Blunt after the shield of ${name}`,
      "20  Blunt lost from Health",
    ]);
    assert.equal(await page.locator(".sb-now").textContent(), "2s");
    assert.ok((await explanations(page, "hero", "A", [1]))[0].includes(name));
    assert.equal((await statusTable(page))[0][2], `effect ${name}`);
    assert.equal(await page.locator("img").count(), 0);
    await hit.press("Enter");
    assert.equal(await steps.count(), 0);
  });
});

/** Two who lose a point of health each second, so that the one with more wins. */
const DUEL = [
  `attributes = { Life = 10, Drain = 1 }
   vitals.Health = { max = "Life", regen = "-Drain" }
   kits.Rival.base.Life = 10.5
   abilities.Wait = { cooldown = 99, target = "self" }
   kits.Rival.abilities = ["Wait"]`,
  "spawn a \n spawn b Rival",
];

test("the bars of the win rate have a line at 50%", () =>
  visit(["sim", runOf(...DUEL)[1], "--seeds", "3"], 360, async (page) => {
    const track = page.locator(".sim-bar div").first();
    assertNear((await placeIn(track.locator(".sim-guide"), track)).left, 0.5);
    const label = await placeIn(page.getByText("50%", { exact: true }), track);
    assertNear((label.left + label.right) / 2, 0.5);
  }));

test("a search shows its goal, its answer and every value tried", () => {
  const search = ["--seeds", "30", "--solve", "kits.Rival.base.Life=9.9997..10.0005:0.0002", "--wins", "b=60%"];
  return visit(["sim", runOf(...DUEL)[1], ...search], 360, async (page) => {
    const plot = page.locator(".sim-plot");
    assertNear((await placeIn(plot.getByText("goal 60%"), plot)).bottom, 0.4);
    const answer = await placeIn(plot.locator(".sim-answer"), plot);
    assertNear((answer.left + answer.right) / 2, 0.375);
    assert.deepEqual(await plot.locator(".sim-x").allTextContents(), ["9.9998", "10", "10.0002", "10.0004"]);
    assert.equal(await plot.locator("g").getAttribute("class"), "sim-1", "the second side keeps its colour");
    assert.equal(await page.locator("tbody tr").count(), 5);
  });
});

test("a ranking draws gains to the right of 0 and losses to the left", () =>
  visit(["sim", runOf(...DUEL)[1], "--seeds", "30", "--worth", "a"], 360, async (page) => {
    const bars = page.locator("figure", { hasText: "length of a fight" }).locator(".sim-bar");
    assert.deepEqual(await bars.locator("span").allTextContents(), ["Life 10 → 11", "Drain 1 → 1.1"]);
    assert.deepEqual(await bars.locator("b").allTextContents(), ["+0.50s", "-0.91s"]);
    const track = bars.locator("div").first();
    const zero = (await placeIn(track.locator(".sim-guide"), track)).left;
    const [gain, loss] = [await placeIn(bars.locator("i").first(), track), await placeIn(bars.locator("i").last(), track)];
    assertNear(gain.left, zero);
    assertNear(loss.right, zero);
    assertNear((gain.right - zero) / (zero - loss.left), 0.55);
  }));
