import { expect } from "@playwright/test";

import { editor, open, RUNAWAY, settled, test, write } from "./page.js";
import { action, enter, hero, speed, statuses, vital, walkTo, watchFlashes } from "./room.js";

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
  await action(page, "Put on").click();
  await walkTo(page, ".Mud");
  await flashed("Immune");
  await expect(page.locator("#hero-card .pace")).toHaveText("Speed 1 = 1; Slow (Mud) is stopped by TrailBoots");
  await walkTo(page, ".crate .skin");
  await expect(action(page, "Pick up")).toBeVisible();
  await page.keyboard.press("e");
  await expect(speed(page, "hero")).toHaveText("0.5");
  await expect(statuses(page, "hero")).toContainText("Encumbered");
  await page.keyboard.press("e");
  await expect(speed(page, "hero")).toHaveText("1");

  // Beside the crate, the boots still come off.
  await expect(action(page, "Crate")).toContainText("Pick up");
  await expect(action(page, "Boots")).toContainText("Take off");
  await page.keyboard.press("q");
  await expect(action(page, "Boots")).toContainText("Put on");

  // Away from the crate, E works on the boots too.
  await page.keyboard.press("q");
  await expect(action(page, "Boots")).toContainText("Take off");
  await walkTo(page, ".Mud");
  await expect(action(page, "Crate")).not.toContainText("Pick up");
  await page.keyboard.press("e");
  await expect(action(page, "Boots")).toContainText("Put on");
});

test("the cloud slows, the plate burns, and a dodge costs stamina", async ({ page }) => {
  await enter(page, false);
  const flashed = await watchFlashes(page);
  await write(page, "rules", "attributes.StaminaRegen.base = 0\nattributes.MoveSpeed.base = 2");
  await expect(speed(page, "hero")).toHaveText("2");
  await walkTo(page, ".FrostCloud .paint");
  await expect(page.locator("#hero-card .pace")).toContainText("1.2 = 2 × 0.6 Slow (FrostCloud)");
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
  await page.keyboard.press("3");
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

test("the keys", async ({ page }) => {
  await enter(page, false);
  await test.step("a dodge dashes and shows its pose, also right after a click on a box", async () => {
    const x = async (): Promise<number> => parseFloat((await hero(page).getAttribute("transform"))!.split("(")[1]!);
    const before = await x();
    const posed = await page.evaluateHandle(() => {
      const [poses, body] = [[] as unknown[], document.querySelector("#room .hero")!];
      new MutationObserver(() => poses.push(body.getAttribute("data-pose"))).observe(body, { attributes: true });
      return poses;
    });
    await page.keyboard.press("Space");
    await expect.poll(() => posed.jsonValue()).toContain("dodging");
    await expect.poll(x).toBeGreaterThan(before + 60);
    await expect(page.getByLabel("Goblin chases")).not.toBeChecked();

    // Someone who comes by Tab means the box.
    await page.getByRole("button", { name: "Restart" }).focus();
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.press("Space");
    await expect(page.getByLabel("Goblin chases")).toBeChecked();
  });

  await test.step("the page says who has the keys, and Escape gives them to the gym", async () => {
    const keys = expect(page.locator("#keys"));
    await keys.toHaveText("The gym has the keys", { useInnerText: true });
    await write(page, "rules", "# Mud");
    await keys.toHaveText("Esc gives the keys to the gym", { useInnerText: true });
    await page.keyboard.press("Escape");
    await keys.toHaveText("The gym has the keys", { useInnerText: true });
    await page.keyboard.press("1");
    await expect(page.locator("#tooltip")).toContainText("Strike");
    await expect(editor(page, "rules")).toHaveText("# Mud");
  });
});

test("what the buttons and the cards say", async ({ page }) => {
  await open(page);
  await test.step("buttons follow the kit's order, and show costs, cooldowns and tooltips", async () => {
    const abilities = page.locator("#actions button:nth-child(n + 3)");
    await expect(editor(page, "rules")).toContainText("[kits.Cleric]");
    await expect(abilities).toHaveText([
      "Dodge Space 30 Stamina",
      "Strike 1 1s",
      "Frost Bolt 2 20 Stamina · 3s",
      "Mend 3 20 Stamina · 4s",
    ]);
    await action(page, "Dodge").hover();
    await expect(page.locator("#tooltip")).toHaveText("Dodge: Avoids all harm for 0.4 s.");
    await action(page, "Frost Bolt").hover();
    await expect(page.locator("#tooltip")).toHaveText("Frost Bolt: Hurts and slows. 15 damage.");

    await write(page, "rules", 'kits.Cleric.abilities = ["Strike", "Mend", "Dodge"]');
    await expect(abilities).toHaveText([/^Strike 1/, /^Mend 2/, /^Dodge /]);

    const flashed = await watchFlashes(page);
    const rules = `
    kits.Cleric.abilities = ["Zap", { ability = "Taunt" }, "Broken"]
    abilities.Zap = { costs = { Stamina = 500 }, tooltip = "Costs {costs.Stamina}." }
    abilities.Broken = { cooldown = "1 / source.Armour" }`;
    await write(page, "rules", rules);
    await expect(abilities).toHaveText(["Zap 1 500 Stamina", "Taunt 2 8s", /^Broken 3/]);
    await action(page, "Zap").click();
    await flashed("Not enough Stamina");
    await expect(page.locator("#tooltip")).toHaveText("Zap: Costs 500.");
    await action(page, "Taunt").click();
    await expect(action(page, "Taunt")).toContainText("Ready in");
  });

  await test.step("the speed line is true for every operation and bound", async () => {
    const lines: [modifiers: string[], more: string, line: string][] = [
      [["multiply = 5"], "", "3 (the maximum), from 1 × 5 Odd"],
      [["add = -4"], "", "0 (the minimum), from 1 − 4 Odd"],
      [["add = 1", "multiply = 0.5", "add_final = 0.25"], "", "1.25 = (1 + 1 Odd) × 0.5 Odd + 0.25 Odd"],
      [["increase = 0.5", "increase = -0.2"], "", "1.3 = 1 × (100% + 50% Odd − 20% Odd)"],
      [["override = 2", "add = 1"], "", "2 set by Odd"],
      [['add = 1, group = "Half"'], "groups.Half.weights = [0.5]", "1.5 = 1 + 0.5 Odd"],
      [["add = 0.4"], 'attributes.MoveSpeed.final = "floor(value)"', "1 (after its final formula), from 1 + 0.4 Odd"],
    ];
    for (const [modifiers, more, line] of lines) {
      const list = modifiers.map((modifier) => `{ attribute = "MoveSpeed", ${modifier} }`).join(", ");
      await write(page, "rules", `innate = ["Odd"]\neffects.Odd.modifiers = [${list}]\n${more}`);
      await expect(page.locator("#hero-card .pace")).toHaveText(`Speed ${line}`);
    }
  });
});

test("refusals", async ({ page }) => {
  await enter(page, false);
  await test.step("the medic mends whatever the kit, or says why not, and the downed lift nothing", async () => {
    const flashed = await watchFlashes(page);
    // The crate's weight downs whoever lifts it.
    const rules = `
    kits.Cleric.abilities = ["Taunt"]
    attributes.MoveSpeed.base = 3
    effects.Encumbered.on_apply = [{ damage = 500 }]`;
    // Being down matters more to the player than this other complaint.
    const faulty = `
    innate = ["Downed", "Faulty"]
    effects.Faulty = { period = 0.1, on_pulse = [{ heal = "1 / target.Armour" }] }`;
    await write(page, "rules", `${rules}${faulty}\nabilities.Mend.costs = { Stamina = 500 }`);
    await expect(speed(page, "hero")).toHaveText("3");
    await expect(page.locator("#gym-complaint")).toContainText("Faulty");
    await walkTo(page, ".crate .skin");
    await action(page, "Pick up").click();
    await expect(page.locator("#gym-complaint")).toHaveText(
      "You are down. The medic cannot use Mend: Not enough Stamina.",
    );
    await action(page, "Crate").click();
    await flashed("Downed");
    await expect(page.locator("#room .crate")).toHaveAttribute("data-pose", "up");

    await write(page, "rules", `${rules}\nabilities.Mend = { do = [], cooldown = 1, costs = { Stamina = 0 } }`);
    await expect(page.locator("#gym-complaint")).toHaveText("You are down. The medic's Mend did not get you up.");
    await write(page, "rules", rules);
    await expect(hero(page)).toHaveAttribute("data-pose", "up");
    await expect(page.locator("#gym-complaint")).toBeEmpty();
  });

  await test.step("the goblin says why it cannot strike", async () => {
    const flashed = await watchFlashes(page);
    await page.getByLabel("Goblin chases").check();
    await write(page, "rules", "attributes.MoveSpeed.base = 3\nabilities.Strike.costs = { Stance = 500 }");
    await settled(page);
    await walkTo(page, ".Mud");
    await flashed("Not enough Stance");
  });
});
