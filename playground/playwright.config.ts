import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { defineConfig } from "@playwright/test";

const PORT = process.env.PORT ?? "8173";

/** The one on the path, or else Playwright's own. */
function chromium(): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find((path) => existsSync(path));
}

export default defineConfig({
  testDir: "tests",
  // The gym plays in real time, and a second browser would slow it down.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    baseURL: `http://127.0.0.1:${PORT}`,
    viewport: { width: 1280, height: 720 },
    reducedMotion: "reduce",
    launchOptions: { executablePath: chromium(), args: ["--disable-gpu"] },
  },
  webServer: { command: "node scripts/serve.mjs", env: { PORT }, url: `http://127.0.0.1:${PORT}` },
});
