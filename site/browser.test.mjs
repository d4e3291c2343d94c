// The built site in Chromium. `.ci/site` runs it, and says in CHROMIUM where the browser is.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, test } from "node:test";

import { pages } from "./contents.mjs";
import { read, repository } from "./markdown.mjs";

const fromPlayground = createRequire(join(repository, "playground/package.json"));
const { chromium, expect: expectSoon } = fromPlayground("@playwright/test");
const expect = expectSoon.configure({ timeout: 30_000 });

// Serving the folder above puts the site under a path, as most hosts do.
const server = await fromPlayground("esbuild").context({ logLevel: "silent" });
const { port } = await server.serve({ servedir: join(repository, "target"), host: "127.0.0.1", port: 0 });
const site = `http://127.0.0.1:${port}/site/`;
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
after(async () => {
  await browser.close();
  await server.dispose();
});

test("a search leads to a recipe, which opens in the playground, which links back", async () => {
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("response", (response) => response.status() >= 400 && problems.push(`not found: ${response.url()}`));
  page.on("request", (request) => request.url().startsWith(site) || problems.push(`outside: ${request.url()}`));

  await page.goto(site);
  await page.getByRole("button", { name: "Search" }).click();
  await page.getByRole("searchbox").pressSequentially("thorns");
  await page
    .locator("#mdbook-searchresults")
    .getByRole("link", { name: /» Thorns$/ })
    .click();
  await page.locator("#thorns + p").getByRole("link", { name: "Open in the playground" }).click();

  await expect(page.locator("#examples")).toHaveValue("thorns");
  await expect(page.locator(".sb-report")).toBeVisible();
  await page.getByRole("link", { name: "cookbook" }).click();
  await expect(page).toHaveURL(`${site}docs/cookbook/combat.html#thorns`);
  await expect(page.locator("#thorns")).toBeInViewport();
  assert.deepEqual(problems, []);
});

test("every recipe has a link to the playground under its own anchor", () => {
  const recipePages = pages.filter((page) => page.startsWith("docs/cookbook/") && !page.endsWith("README.md"));
  assert.notEqual(recipePages.length, 0);
  for (const page of recipePages) {
    const sections = read(`target/site/${page.replace(/md$/, "html")}`).split('<h2 id="');
    for (const section of sections.filter((html) => html.includes("language-scenario"))) {
      const anchor = section.slice(0, section.indexOf('"'));
      assert.ok(section.includes(`href="../../playground/#${anchor}"`), `${page}#${anchor}`);
    }
  }
});
