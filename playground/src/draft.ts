// Compressing edits into the address takes a moment. This copy is written at once, so that a reload loses no key.

import { contentsFrom, type EditorContents } from "./link.js";

const KEY = `statblock-draft:${location.pathname}`;

export function keepDraft(contents: EditorContents | null): void {
  try {
    // First, so that a draft that is too large leaves no older one behind.
    sessionStorage.removeItem(KEY);
    if (contents) sessionStorage.setItem(KEY, JSON.stringify(contents));
  } catch {
    // The browser has storage turned off or full. The address still gets the edits.
  }
}

/** Only a reload takes the draft: a link that is followed means what its address says. */
export function reloadedDraft(): EditorContents | undefined {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  try {
    const draft = navigation?.type === "reload" ? sessionStorage.getItem(KEY) : null;
    return draft === null ? undefined : contentsFrom(JSON.parse(draft));
  } catch {
    return undefined;
  }
}
