// The program's pages in Chromium. `.ci/report` runs it, and says in STATBLOCK and CHROMIUM where the programs are.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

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
    }));

  test(`the charts of a sweep fit, ${width} pixels wide`, () => {
    const sweep = ["--seeds", "3", "--sweep", "kits.Witch.base.MaxHealth=20,40"];
    return visit(["sim", "examples/balance.scenario", ...sweep], width, async (page) => {
      await page.getByText("As a table").first().click();
      assert.match(await page.locator("table").first().innerText(), /20\s+100.0%/);
    });
  });
}

test("markup in a name stays text when it is explained", () => {
  const [file, name] = [join(folder, "markup.md"), "<img src=x></template>"];
  const rules = `effects."${name}" = { status = "Status.Odd", duration = 9, modifiers = [{ attribute = "A", add = 1 }] }`;
  const scenario = `spawn a\nat 1 apply a "${name}"\nat 2`;
  writeFileSync(file, `## Markup\n~~~toml\nattributes.A = 1\n${rules}\n~~~\n~~~scenario\n${scenario}\n~~~\n`);
  return visit(["run", file], 800, async (page) => {
    await page.locator("[data-name=A] button").click();
    assert.ok((await page.locator(".sb-why").textContent()).includes(name));
    assert.equal(await page.locator("img").count(), 0);
  });
});
