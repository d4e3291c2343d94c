import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { open, settled, test } from "./page.js";

const repository = join(import.meta.dirname, "../..");

test("the menu has every pack and recipe, and each plays", async ({ page }) => {
  const cookbook = readFileSync(join(repository, "docs/cookbook/README.md"), "utf8");
  const recipes = [...cookbook.matchAll(/\(\w+\.md#(.*?)\)/g)].map((link) => link[1]);
  const packs = readdirSync(join(repository, "crates/statblock/packs")).map((file) => file.replace(".toml", ""));
  await open(page, "duel");
  const ids = await page.locator("option").evaluateAll((options) => options.map((it) => it.getAttribute("value")!));
  expect(ids.toSorted()).toEqual(["gym", "duel", ...packs, ...recipes].toSorted());

  for (const id of ids) {
    await page.locator("#examples").selectOption(id);
    await page.waitForURL(`/#${id}`);
    if (id === "gym") await page.getByRole("button", { name: "Timeline" }).click();
    await page.locator(".sb-report").waitFor();
    await settled(page);
    const problems = await page.locator(".problems li, .sb-failure").allTextContents();
    // A recipe leaves names and icons to the game, and is rightly warned of that.
    expect
      .soft(
        problems.filter((problem) => !problem.includes("has no tell")),
        id,
      )
      .toEqual([]);
  }
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

  test("nothing is wider than the screen, and a touch moves the hero", async ({ page }) => {
    const width = (): Promise<number> => page.evaluate(() => document.documentElement.scrollWidth);
    await open(page);
    await expect(page.getByRole("button", { name: "Dodge" })).toBeInViewport({ ratio: 1 });
    await page.locator("#room .Mud").tap();
    await expect(page.locator("#hero-card .speed")).toHaveText("0.6");
    expect(await width()).toBe(360);
    await page.getByRole("button", { name: "Timeline" }).tap();
    await expect(page.locator(".sb-row").first()).toBeVisible();
    expect(await width()).toBe(360);
  });
});
