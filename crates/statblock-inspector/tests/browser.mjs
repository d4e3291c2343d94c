// The page in Chromium, against running games. `.ci/inspector` runs it, and says in BUILT and CHROMIUM where the
// programs are. With PICTURE set to a path, it also takes the manual's picture.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("node:child_process").ChildProcess} Game */

/** Milliseconds after which a game is ended, whatever has become of its test. */
const LIFETIME = 240_000;

// Unlike `import`, this follows NODE_PATH.
const { chromium } = createRequire(import.meta.url)("playwright-core");
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
after(() => browser.close());

/**
 * Starts a game, opens the address that it prints, and holds the page to what it must always do.
 * @param {string[]} command
 * @param {(page: Page, game: Game) => Promise<void>} check
 * @returns {Promise<void>}
 */
async function attach([program, ...flags], check) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  page.setDefaultTimeout(60_000);
  const options = { stdio: ["pipe", "ignore", "pipe"], timeout: LIFETIME, killSignal: "SIGKILL" };
  const game = spawn(join(process.env.BUILT, program), flags, options);
  const trouble = [];
  try {
    const [line] = await once(createInterface(game.stderr), "line");
    const address = line.replace("statblock inspector: ", "");
    page.on("pageerror", (error) => trouble.push(error));
    page.on("console", (message) => /ERR_(CONNECTION|EMPTY)/.test(message.text()) || trouble.push(message.text()));
    page.on("request", (request) => request.url().startsWith(address) || trouble.push(request.url()));
    await page.goto(address);
    await check(page, game);
    await page.setViewportSize({ width: 360, height: 760 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.deepEqual(trouble, []);
  } catch (error) {
    console.error(trouble, await page.locator("body").innerText());
    throw error;
  } finally {
    game.kill("SIGKILL");
    await page.close();
  }
}

/**
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} text
 * @returns {import("playwright-core").Locator}
 */
function find(page, selector, text) {
  return page.locator(selector, { hasText: text }).first();
}

/**
 * @param {Page} page
 * @param {string} name
 * @returns {Promise<void>}
 */
async function select(page, name) {
  await find(page, "#entities button", name).click();
  await find(page, "#title", name).waitFor();
}

/**
 * @param {Page} page
 * @param {string} verb
 * @param {Record<string, string>} fields By their labels.
 * @param {string | RegExp} outcome
 * @returns {Promise<void>}
 */
async function command(page, verb, fields, outcome) {
  await page.getByLabel("Command", { exact: true }).selectOption({ label: verb });
  for (const [label, value] of Object.entries(fields)) {
    const field = page.locator("#commands").getByLabel(label, { exact: true });
    await (["Source", "Target"].includes(label) ? field.selectOption({ label: value }) : field.fill(value));
  }
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await find(page, "#outcome", outcome).waitFor();
}

test("the fight of the action RPG is shown, explained and changed", () =>
  attach(["arpg", "--inspect"], async (page, game) => {
    await find(page, "#state", "Live").waitFor();
    await select(page, "Knight #1");
    await find(page, "#attributes button", "Armour").click();
    await find(
      page,
      "#why",
      /Armour = 35.*base25kit Knight.*add10Valour, held by area Banner, from Pennant #5/,
    ).waitFor();

    await page.getByLabel("This entity only").check();
    await find(page, "#events button", /Knight #1 takes .* from Ogre #2 \(Maul\)/).click();
    await find(page, "#why", /requested75Physical.*mitigation55.56Physical.*In the rules.*on_end/s).waitFor();
    assert.equal(await page.locator("#events button", { hasText: /^[\d.]+s(Ogre|Mage)/ }).count(), 0);
    if (process.env.PICTURE) await page.screenshot({ path: process.env.PICTURE });

    // Once the fight is over, only commands change the world.
    await find(page, "#entities button", "Ogre #2dead").waitFor();
    await select(page, "Mage #0");
    await find(page, "#abilities button", /Raise[\d.]+s/).click();
    await find(page, "#why", /next charge in[\d.]+s of 60.00s/).waitFor();
    await command(page, "Reset cooldown", { Ability: "Raise" }, "Done.");
    await find(page, "#why", /^Raisecharges1(?!next)/).waitFor();

    await select(page, "Training dummy #3");
    await command(page, "Damage", { Amount: "30", Type: "Fire", Source: "Mage #0" }, "Done: 30.");
    await find(page, "#hits button", "−30 from Mage #0").click();
    await find(page, "#why", "Damage = 30").waitFor();
    await find(page, "#events button", "takes 30 Fire").waitFor();
    await find(page, "#pools button", "Health70 / 100").click();
    await find(page, "#why button", "MaxHealth").click();
    await command(page, "Set base", { Attribute: "MaxHealth", Value: "250" }, "Done.");
    await find(page, "#why", /MaxHealth = 250base100permanent150/).waitFor();

    await command(page, "Apply effect", { Effect: "Valor" }, "did you mean `Valour`?");
    await command(page, "Apply effect", { Effect: "Valour", Magnitude: "7" }, "Done.");
    await find(page, "#effects button", "Valour 7").click();
    await find(page, "#why", /magnitude7.*stacking = { mode = "strongest" }/s).waitFor();
    await command(page, "Use ability", { Ability: "Cleave", Target: "Ogre #2" }, "not_granted");
    await find(page, "#refusals", /activate Cleave.*nothing grants/).waitFor();
    assert.equal(await page.locator("#events button", { hasText: "takes 30 Fire" }).count(), 1);

    // A debugger stops every thread, the server's included.
    game.kill("SIGSTOP");
    await find(page, "#state", "Paused").waitFor();
    assert.ok(await page.locator("#run").isDisabled());
    game.kill("SIGCONT");
    await find(page, "#state", "Live").waitFor();
    game.kill("SIGKILL");
    await find(page, "#state", "has quit").waitFor();
    assert.match(await page.locator("#entity").textContent(), /Mana/, "the last values stay");
  }));

test("a crowd is paged and searched, read-only, through a pause and a reload, and its names stay text", () =>
  attach(["examples/crowd"], async (page, game) => {
    const player = "<img src=x onerror=alert(1)>";
    await find(page, "#title", player).waitFor();
    await find(page, "#access", "Read-only").waitFor();
    assert.ok(await page.locator("#commands").isHidden());
    await find(page, "#effects button", "<b>Slow</b>").waitFor();
    await find(page, "#attributes button", "Speed").click();
    await find(page, "#why", `Speed = 2base4multiply0.5<b>Slow</b>, from ${player} #0`).waitFor();
    assert.equal(await page.locator("main img").count(), 0);

    game.stdin.write("pause\n");
    await find(page, "#state", "Paused").waitFor();
    game.stdin.write("resume\nreload\n");
    await find(page, "#access", "Rules reloaded").waitFor();
    await find(page, "#why", /Speed = 5.*In the rules.*= 10/s).waitFor();

    await find(page, "#pages", "1 of 2,000 · 100,000 found").waitFor();
    await page.getByLabel("Next page").click();
    await find(page, "#entities button:first-child", "Rat #50").waitFor();
    await page.getByLabel("Search entities").pressSequentially("king");
    await find(page, "#pages", "1 of 1 · 1 found").waitFor();
    await find(page, "#entities", "King of the rats #99999").waitFor();
    await page.getByLabel("Search entities").fill("onerror");
    await find(page, "#entities", player).waitFor();
    const searches = [];
    page.on("request", (request) => request.postData()?.includes("onerror") && searches.push(request));

    game.stdin.write("despawn\n");
    await find(page, "#entities", player).waitFor({ state: "detached" });
    assert.equal(searches.length, 0, "a large world is searched again only on a click");
    await page.getByText("Refresh the list").click();
    await find(page, "#entities", "No entities found.").waitFor();
    await find(page, "#entity", "has despawned").waitFor();
    await find(page, "#title", player).waitFor();
    game.stdin.write("quit\n");
    await find(page, "#state", "has quit").waitFor();
  }));
