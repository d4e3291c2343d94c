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
  expect(ids.toSorted()).toEqual(["gym", "blank", "duel", ...packs, ...recipes].toSorted());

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

test("the manual is linked only where the site says that it has one", async ({ page }) => {
  await open(page, "thorns");
  await expect(page.getByRole("link")).toHaveCount(0);
  const built = readFileSync(join(repository, "playground/dist/index.html"), "utf8");
  const body = built.replace('name="manual" content=""', 'name="manual" content="../"');
  await page.route("/", (route) => route.fulfill({ body, contentType: "text/html" }));
  await page.reload();
  await expect(page.getByRole("link", { name: "Manual" })).toHaveAttribute("href", "../");
  await expect(page.getByRole("link", { name: "cookbook" })).toHaveAttribute(
    "href",
    "../docs/cookbook/combat.html#thorns",
  );
});
