import { expect, type Locator, type Page } from "@playwright/test";

import { open, RUNAWAY, test, write } from "./page.js";

type Who = "hero" | "goblin";

const speed = (page: Page, who: Who): Locator => page.locator(`#${who}-card .speed`);
const statuses = (page: Page, who: Who): Locator => page.locator(`#${who}-card .statuses`);
const vital = (page: Page, who: Who, name: string): Locator => page.locator(`#${who}-card [data-vital=${name}] output`);
const hero = (page: Page): Locator => page.locator("#room .hero");

async function enter(page: Page, isChased: boolean): Promise<void> {
  await open(page);
  await expect(speed(page, "hero")).toHaveText("1");
  await page.getByLabel("Goblin chases").setChecked(isChased);
}

/** Clicks the middle of something in the room. The hero walks there and stops, however slow the frames are. */
async function walkTo(page: Page, selector: string): Promise<void> {
  await page.locator(`#room ${selector}`).first().click({ force: true });
}

/** Collects the flashes, which are too brief to wait for. */
async function watchFlashes(page: Page): Promise<(text: string) => Promise<void>> {
  const seen = await page.evaluateHandle(() => {
    const texts: string[] = [];
    const note = (): number => texts.push(...[...document.querySelectorAll(".flash")].map((it) => it.textContent));
    new MutationObserver(note).observe(document.querySelector("#room")!, { childList: true, subtree: true });
    return texts;
  });
  return (text) => expect.poll(() => seen.jsonValue()).toContain(text);
}

test("the same mud slows both bodies, and an edit changes it under their feet", async ({ page }) => {
  await enter(page, false);
  await expect(async () => {
    await page.keyboard.press("d", { delay: 80 });
    expect(await speed(page, "hero").textContent()).toBe("0.6");
  }).toPass({ intervals: [50] });
  await expect(speed(page, "goblin")).toHaveText("1");
  await page.getByLabel("Goblin chases").check();
  await expect(speed(page, "goblin")).toHaveText("0.6");
  await page.getByLabel("Goblin chases").uncheck();
  await expect(statuses(page, "goblin")).toContainText("Slow");
  await expect(page.locator('#room .tell[data-effect="Slow"]')).toHaveCount(2);

  await write(page, "rules", 'surfaces.Mud.effects = [{ effect = "Slow", magnitude = 0.25 }]');
  for (const who of ["hero", "goblin"] as const) await expect(speed(page, who)).toHaveText("0.25");

  // Typing is no walking, and rules with errors leave the game as it was.
  const place = await hero(page).getAttribute("transform");
  await page.keyboard.type("wwww", { delay: 50 });
  await expect(page.locator("#gym-complaint")).toContainText("last good ones");
  await expect(hero(page)).toHaveAttribute("transform", place!);
  await expect(speed(page, "hero")).toHaveText("0.25");
});

test("the boots keep the mud off, but not the weight of the crate", async ({ page }) => {
  await enter(page, false);
  const flashed = await watchFlashes(page);
  await walkTo(page, ".boots path");
  await page.getByRole("button", { name: "Put on boots" }).click();
  await walkTo(page, ".Mud");
  await flashed("Immune");
  await expect(page.locator("#hero-card .pace")).toHaveText("Speed1= 1 (Slow: immune)");
  await walkTo(page, ".crate .skin");
  await expect(page.getByRole("button", { name: "Pick up crate" })).toBeVisible();
  await page.keyboard.press("e");
  await expect(speed(page, "hero")).toHaveText("0.5");
  await expect(statuses(page, "hero")).toContainText("Encumbered");
  await page.keyboard.press("e");
  await expect(speed(page, "hero")).toHaveText("1");
});

test("the cloud slows, the plate burns, and a dodge costs stamina", async ({ page }) => {
  await enter(page, false);
  const flashed = await watchFlashes(page);
  await write(page, "rules", "attributes.StaminaRegen.base = 0\nattributes.MoveSpeed.base = 2");
  await expect(speed(page, "hero")).toHaveText("2");
  await walkTo(page, ".FrostCloud .paint");
  await expect(page.locator("#hero-card .pace")).toContainText("1.2= 2 × 0.6 Slow");
  await walkTo(page, ".HotPlate");
  await expect(statuses(page, "hero")).toContainText("Burning");
  await flashed("−5");
  await page.keyboard.press("Space");
  await expect(vital(page, "hero", "Stamina")).toHaveText("70");
});

test("a body slides on ice, and stops on the floor", async ({ page }) => {
  await enter(page, false);
  const farthest = await page.evaluateHandle(() => {
    const [seen, body] = [{ top: Infinity }, document.querySelector("#room .hero")!];
    const note = (): number =>
      (seen.top = Math.min(seen.top, parseFloat(body.getAttribute("transform")!.split(" ")[1])));
    new MutationObserver(note).observe(body, { attributes: true });
    return seen;
  });
  const top = async (): Promise<number> => (await farthest.jsonValue()).top;
  // The crate lies at a height of 205, and the middle of the ice at 82.
  await walkTo(page, ".crate .skin");
  await expect.poll(top).toBeLessThan(220);
  await page.waitForTimeout(500);
  expect(await top()).toBeGreaterThan(185);
  await walkTo(page, ".Ice");
  await expect.poll(top).toBeLessThan(65);
});

test("the hero strikes, is downed and is mended", async ({ page }) => {
  await enter(page, true);
  const flashed = await watchFlashes(page);
  await write(page, "rules", "kits.Goblin.base = { MoveSpeed = 3, AttackPower = 0, MaxHealth = 50 }");
  await expect(speed(page, "goblin")).toHaveText("3");
  await page.getByRole("button", { name: "Strike" }).click();
  await flashed("Too far");
  await page.keyboard.press("2");
  await expect(statuses(page, "goblin")).toContainText(/Slow [0-3]\.\ds/);
  const health = Number(await vital(page, "goblin", "Health").textContent());
  await page.keyboard.press("w");
  await expect(async () => {
    await page.keyboard.press("1");
    await expect(vital(page, "goblin", "Health")).toHaveText(String(health - 10), { timeout: 500 });
  }).toPass();

  await write(page, "rules", "abilities.Strike.do = [{ damage = 500 }]\nattributes.MoveSpeed.base = 1");
  // The medic takes under a second, which the usual polling can miss.
  await page.waitForFunction(() => document.querySelector('#room .hero[data-pose="down"]'));
  await flashed("+20");
  await expect(hero(page)).toHaveAttribute("data-pose", "up");
  await expect(vital(page, "hero", "Health")).toHaveText("20");
});

test("rules that run away or lack a kit halt the gym, and better ones start it again", async ({ page }) => {
  await enter(page, false);
  const halts: [string, RegExp][] = [
    [`innate = ["Flood"]\n${RUNAWAY}`, /ran away/],
    ["kits.Goblin.delete = true", /needs the kit Goblin/],
  ];
  for (const [rules, message] of halts) {
    await write(page, "rules", rules);
    await expect(page.locator("#gym-halt")).toBeVisible();
    await expect(page.locator("#gym-halt")).toHaveText(message);
    await write(page, "rules", "attributes.MoveSpeed.base = 2");
    await expect(page.locator("#gym-halt")).toBeHidden();
    await expect(speed(page, "hero")).toHaveText("2");
  }
  await write(page, "rules", "surfaces.Mud.delete = true");
  await walkTo(page, ".Mud");
  await expect(page.locator("#gym-complaint")).toContainText("unknown surface `Mud`");
});
