import { test as base, expect, type Locator, type Page } from "@playwright/test";

type EditorName = "rules" | "scenario";

/** Every test also fails on an exception, on a logged error, and on a request to any other host. */
export const test = base.extend({
  context: async ({ context, baseURL }, use) => {
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => request.url().startsWith(`${baseURL}/`) || faults.push(request.url()));
    await use(context);
    expect(faults).toEqual([]);
  },
});

/** Waits until the page has answered the last change. */
export async function settled(page: Page): Promise<void> {
  await page.locator('body[aria-busy="false"]').waitFor();
}

export async function open(page: Page, hash = ""): Promise<void> {
  await page.goto(`/#${hash}`);
  await settled(page);
}

export function editor(page: Page, name: EditorName): Locator {
  return page.getByRole("textbox", { name });
}

export async function write(page: Page, name: EditorName, text: string): Promise<void> {
  await editor(page, name).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** The number that the timeline shows at its cursor. */
export function shown(page: Page, entity: string, row: string): Locator {
  return page.locator(`.sb-entity[data-name="${entity}"] .sb-row[data-name="${row}"] .sb-value`).first();
}

/** Eats at a vital a billion times a second. */
export const RUNAWAY = `
[effects.Flood]
period = 0.000000001
on_pulse = [{ vital = "Stamina", add = -0.000000001 }]
`;
