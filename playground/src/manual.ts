import { find } from "./dom.js";

/** The address of a page of the manual, or of its root for "". A site that was built without a manual has none. */
export function manualAddress(page: string): string | undefined {
  const root = find<HTMLMetaElement>('meta[name="manual"]').content;
  return root === "" ? undefined : root.replace(/\/?$/, "/") + page;
}
