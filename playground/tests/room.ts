import { expect, type Locator, type Page } from "@playwright/test";

import { open } from "./page.js";

type Who = "hero" | "goblin";

export const speed = (page: Page, who: Who): Locator => page.locator(`#${who}-card .speed`);
export const statuses = (page: Page, who: Who): Locator => page.locator(`#${who}-card .statuses`);
export const vital = (page: Page, who: Who, name: string): Locator =>
  page.locator(`#${who}-card [data-vital=${name}] output`);
export const hero = (page: Page): Locator => page.locator("#room .hero");

export async function enter(page: Page, isChased: boolean): Promise<void> {
  await open(page);
  await expect(speed(page, "hero")).toHaveText("1");
  await page.getByLabel("Goblin chases").setChecked(isChased);
}

/** Clicks the middle of something in the room. The hero walks there and stops, however slow the frames are. */
export async function walkTo(page: Page, selector: string): Promise<void> {
  await page.locator(`#room ${selector}`).first().click({ force: true });
}

/** Collects the flashes, which are too brief to wait for. */
export async function watchFlashes(page: Page): Promise<(text: string) => Promise<void>> {
  const seen = await page.evaluateHandle(() => {
    const texts: string[] = [];
    const note = (): number => texts.push(...[...document.querySelectorAll(".flash")].map((it) => it.textContent));
    new MutationObserver(note).observe(document.querySelector("#room")!, { childList: true, subtree: true });
    return texts;
  });
  return (text) => expect.poll(() => seen.jsonValue()).toContain(text);
}

export function action(page: Page, name: string): Locator {
  return page.locator("#actions").getByRole("button", { name });
}
