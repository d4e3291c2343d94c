import { readFile } from "node:fs/promises";

import { expect, type Page } from "@playwright/test";

import { editor, open, RUNAWAY, settled, shown, test, write } from "./page.js";

/** Each wait is within the runner's own limits, and together they take many minutes. */
const WAITS = Array.from({ length: 500 }, (_, at) => `at ${(at + 1) / 1000}`);
const ENDLESS = ["spawn hero", "apply hero Flood", ...WAITS].join("\n");

test("editing a rule changes the number, and its explanation stays open", async ({ page }) => {
  await open(page);
  await page.getByRole("button", { name: "Timeline" }).click();
  await page.locator(".sb-scrub").fill("1.5");
  await expect(shown(page, "hero", "MoveSpeed")).toHaveText("0.6");
  await expect(shown(page, "goblin", "MoveSpeed")).toHaveText("1");
  await shown(page, "hero", "MoveSpeed").click();
  await expect(page.locator(".sb-why")).toContainText(/0\.6 +Slow, held by surface Mud/);

  await editor(page, "rules").getByText("magnitude = 0.6").click();
  for (const key of ["End", "ArrowLeft", "ArrowLeft", "ArrowLeft", "Backspace", "2"]) await page.keyboard.press(key);
  await expect(shown(page, "hero", "MoveSpeed")).toHaveText("0.2");
  await expect(page.locator(".sb-why")).toContainText(/0\.2 +Slow, held by surface Mud/);
});

test("mistakes are underlined where they are", async ({ page }) => {
  await open(page, "thorns");
  await write(page, "rules", 'attributes.Power = 1\neffects."😀" = { modifiers = [{ attribute = "Powr", add = 1 }] }');
  await expect(page.locator("#rules .cm-lintRange-error")).toHaveText('"Powr"');
  await expect(page.locator("#rules .problems")).toContainText(
    "Line 2 unknown attribute `Powr`; did you mean `Power`?",
  );
  await expect(page.locator("#report")).toHaveClass("outdated");

  await write(page, "rules", "attributes.Power = 1");
  await write(page, "scenario", "spawn hero\nexpect hero.Powr == 2");
  await expect(page.locator("#rules .verdict")).toHaveText("No problems");
  await expect(page.locator("#scenario .cm-lintRange-error")).toContainText("Powr");
  await expect(page.locator(".sb-failure")).toContainText("Powr");

  await write(page, "scenario", "spwan hero");
  await expect(page.locator("#scenario .cm-lintRange-error")).toHaveText("spwan");

  await write(page, "scenario", 'use "mine.toml"');
  await expect(page.locator("#scenario .problems")).toContainText("the playground has no files");
  await write(page, "scenario", "use adventure");
  await write(page, "rules", "attributes.JumpPower.delete = true");
  await expect(page.locator("#rules .problems")).toContainText(/adventure.toml:\d+: unknown .*JumpPower/);
});

test("names and keys are completed", async ({ page }) => {
  await open(page, "duel");
  const completions: ["rules" | "scenario", string, string, string][] = [
    ["scenario", "use adventure\nspawn hero\napply hero ", "Pois", "Poisoned"],
    ["scenario", "use adventure\nspawn hero\nexpect hero.", "MoveS", "MoveSpeed"],
    ["rules", "[effects.Glow]\n", "dura", "duration"],
    ["rules", "[surfaces.", "Hot", "HotPlate"],
    ["rules", '[effects.Glow]\nmodifiers = [\n  { attribute = "Armour", ', "mul", "multiply"],
    ["rules", 'effects.Glow.modifiers = [{ add = 1 }, { attribute = "', "Jump", "JumpPower"],
    ["rules", 'effects.Glow.magnitude = "2 * source.', "AttackP", "AttackPower"],
    ["rules", 'effects.Glow.modifiers = [{ attribute = "Armour", add = "2 * ', "magn", "magnitude"],
  ];
  for (const [name, before, typed, whole] of completions) {
    await write(page, name, before);
    await page.keyboard.type(typed);
    await page.getByRole("option", { name: whole, exact: true }).click();
    await expect(editor(page, name).locator(".cm-line").last()).toHaveText(before.split("\n").at(-1) + whole);
  }
});

test("a trigger is offered what sets it off, and a closing quote is not doubled", async ({ page }) => {
  await open(page, "duel");
  // The editor closes each bracket and quote as it is typed.
  const completions: ["rules" | "scenario", string, string, string][] = [
    ["scenario", "use adventure\nspawn hero\n", 'print hero.max("Hea', 'print hero.max("Health")'],
    ["rules", "[[effects.Glow.triggers]]\n", 'on = "dam', 'on = "damaged"'],
  ];
  for (const [name, before, typed, line] of completions) {
    await write(page, name, before);
    await page.keyboard.type(typed);
    await expect(page.getByRole("option", { selected: true }).filter({ hasText: /Health|damaged/ })).toBeVisible();
    await expect(page.getByRole("option", { name: "Damage", exact: true })).toHaveCount(0);
    await page.getByRole("listbox").getByRole("option").first().click();
    await expect(editor(page, name).locator(".cm-line").last()).toHaveText(line);
  }
});

test("a scenario that runs away is stopped by the button, by time and by the next edit", async ({ page }) => {
  const state = page.locator("#run-state");
  const runAgain = async (): Promise<void> => {
    await editor(page, "scenario").press("Enter");
    await expect(state).toHaveText("Running…");
  };
  await open(page, "thorns");
  await write(page, "rules", `vitals.Stamina = 100\n${RUNAWAY}`);
  await write(page, "scenario", ENDLESS);
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(state).toContainText("Stopped.");

  await runAgain();
  await expect(state).toContainText("Stopped after 10 s");

  await runAgain();
  await write(page, "scenario", "spawn hero\nmodify hero Stamina -7");
  await expect(shown(page, "hero", "Stamina")).toHaveText("93");
});

test("typing", async ({ page }) => {
  await open(page, "thorns");
  await test.step("the list of problems leaves the line that is being typed in sight", async () => {
    await write(page, "rules", `${"#\n".repeat(60)}[attributes]\nA = "x"\nB = "y"\nC = "z"`);
    await expect(page.locator("#rules .problems li")).toHaveCount(3);
    await expect(page.locator("#rules .cm-activeLine")).toBeInViewport({ ratio: 0.9 });
  });

  await test.step("a reload right after typing keeps the last key", async () => {
    await settled(page);
    await editor(page, "rules").press("ControlOrMeta+a");
    // Without timers, the address never gets the edit.
    await page.evaluate(() => {
      new MutationObserver(() => location.reload()).observe(document.body, { attributeFilter: ["aria-busy"] });
      window.setTimeout = (() => 0) as never;
    });
    await Promise.all([page.waitForEvent("load"), page.keyboard.insertText("vitals.Health = 7")]);
    await expect(editor(page, "rules")).toHaveText("vitals.Health = 7");
    await page.waitForURL(/#v1\./);

    await page.getByRole("button", { name: "Reset" }).click();
    await expect(editor(page, "rules")).toContainText("Thorns");
    await page.reload();
    await expect(editor(page, "rules")).toContainText("Thorns");
  });
});

async function download(page: Page, name: "rules" | "scenario"): Promise<string> {
  const started = page.waitForEvent("download");
  await page.locator(`#${name}`).getByRole("button", { name: "Download" }).click();
  return readFile(await (await started).path(), "utf8");
}

test("the downloads of the opening page run as they are on a blank page", async ({ page }) => {
  await open(page);
  await page.getByRole("button", { name: "Timeline" }).click();
  const rules = await download(page, "rules");
  const blocks = [...(await download(page, "scenario")).matchAll(/^```(\w+)\n(.*?)^```/gms)];
  expect(blocks.map((block) => block[1])).toEqual(["toml", "scenario"]);

  await page.locator("#examples").selectOption("blank");
  await expect(editor(page, "rules")).toContainText("Your rules go here");
  await write(page, "rules", rules);
  await write(page, "scenario", "spawn hero Cleric\nenter hero FrostCloud");
  await expect(shown(page, "hero", "MoveSpeed")).toHaveText("0.4");

  await write(page, "rules", blocks[0]![2]!);
  await write(page, "scenario", blocks[1]![2]!);
  await expect(page.locator(".sb-now")).toHaveText("12s");
  await expect(page.locator(".verdict")).toHaveText(["No problems", "No problems"]);

  // Without a pack, the text is kept as it was typed.
  await write(page, "scenario", "spawn hero");
  await write(page, "rules", "vitals.Health = 7  # mine");
  expect(await download(page, "rules")).toBe("vitals.Health = 7  # mine");
  await write(page, "rules", "vitals.Health =");
  await settled(page);
  await page.locator("#download-rules").click();
  await expect(page.locator("#notice")).toContainText("Fix the errors first");
});
